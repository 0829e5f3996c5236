package laya

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/layago/laya-go/internal/testenv"
)

func TestRoutingGoesByModelTaskWorkflowLangGuessTextAndDefault(t *testing.T) {
	router := must(NewRouter(RouterConfig{
		Models: map[string]string{"mine": "folder", "fallback": "other", "jev-tuned": "third"}, Default: "Fallback", MatchWorkflows: true,
		GuessLanguage: func(state any) string { return map[any]string{"1": "en"}[state] },
	}))
	request := Request{States: []any{"1"}, Model: "mine", Task: "en", Questions: questionsWithIDs(workflows["customer_service"]...), Lang: "en", LangGuess: "de"}
	for _, step := range []struct {
		change        func()
		model, reason string
	}{
		{func() {}, "mine", `model is "mine"`},
		{func() { request.Model = "jev-tuned" }, "jev-tuned", `model is "jev-tuned"`},
		{func() { request.Model = "jev-latest" }, "english", `task is "en"`},
		{func() { request.Model = "auto" }, "english", `task is "en"`},
		{func() { request.Task = "" }, "typed-decisions", "customer_service"},
		{func() { request.Questions = nil }, "english", `lang is "en"`},
		{func() { request.Lang = "und" }, "multilingual", `lang_guess is "de"`},
		{func() { request.LangGuess = "C.UTF-8" }, "english", "guess"},
		{func() { request.States[0] = inGerman }, "multilingual", "looks like de"},
		{func() { request.States[0] = "Բարեւ" }, "multilingual", "armenian"},
		{func() { request.States[0] = inEnglish }, "english", "is English"},
		{func() { request.States[0] = "example.com" }, "fallback", "unclear"},
		{func() { request.States[0] = "12345" }, "fallback", "no letters"},
	} {
		step.change()
		if got := must(router.RouteRequest(t.Context(), request))[0]; got.Model != step.model || !strings.Contains(got.Reason, step.reason) {
			t.Errorf("%+v, want %s for %s", got, step.model, step.reason)
		}
	}
}

func TestDetectionReadsEveryValueAndNoKey(t *testing.T) {
	router := must(NewRouter(RouterConfig{}))
	log := strings.Repeat(inEnglish+" ", 120)
	got := must(router.Route(t.Context(), map[string]any{"log": log, "thread": []any{1, map[string]string{"message": inGerman}}}))
	want := `{"model": "multilingual", "repo": "convaiinnovations/laya/multilingual", "reason": "part of the text is not English: it looks like de", ` +
		`"detection": {"script": "latin", "language": "de", "is_english": false, "language_undecided": false, "non_latin_fraction": 0.0, ` +
		`"mixed_segment": "` + inGerman + `"}, "workflow": null}`
	if data := must(got.MarshalJSON()); string(data) != want {
		t.Errorf("%s, want %s", data, want)
	}
	if got := must(router.Route(t.Context(), map[string]string{inGerman: inEnglish})); got.Model != "english" {
		t.Errorf("a key decided: %+v", got)
	}
}

func questionsWithIDs(ids ...string) (questions Questions) {
	for _, id := range ids {
		questions = append(questions, Noul(id, "Is it so?"))
	}
	return questions
}

// askUpstream runs a Python program that reads JSON and prints JSON.
func askUpstream(t *testing.T, program string, input, output any) {
	command := exec.CommandContext(t.Context(), testenv.Python(t), "-c", program)
	command.Stdin, command.Stderr = bytes.NewReader(must(json.Marshal(input))), os.Stderr
	succeed(t, json.Unmarshal(must(command.Output()), output))
}

const upstreamRoutes = `
import json, sys
from laya.router import Router
routers = {match: Router(auto_task_detection=match) for match in (False, True)}
def route(case):
    try:
        given = {key: case[name] or None for key, name in dict(model="Model", task="Task", lang="Lang", lang_guess="Guess").items()}
        decision = routers[case["Match"]].route(case["State"], dict.fromkeys(case["IDs"] or []), **given)
    except ValueError:
        return "refused"
    return " ".join([decision["model"], decision["repo"], decision["workflow"] or ""])
json.dump([route(case) for case in json.load(sys.stdin)], sys.stdout)
`

func TestRoutingByNameAndCodeEqualsUpstreams(t *testing.T) {
	type routingCase struct {
		State, Model, Task, Lang, Guess string
		IDs                             []string
		Match                           bool
	}
	names := strings.Split(",english,EN, laya ,default,multi,ml,laya-multilingual,typed,Typed_Decisions,typed-decisions,decisions,laya-typed-decisions,someorg/tuned", ",")
	codes := strings.Split(",en,en\u3000,EN_us.UTF-8,eng,english,de,pt-BR,C.UTF-8,POSIX,und,zxx,mul, ,-en,enm", ",")
	var cases []routingCase
	for _, state := range []string{inEnglish, "Верните деньги"} {
		for _, a := range names {
			for _, b := range names {
				cases = append(cases, routingCase{State: state, Model: a, Task: b, Lang: "de"})
			}
		}
		for _, a := range codes {
			for _, b := range codes {
				cases = append(cases, routingCase{State: state, Lang: a, Guess: b})
			}
		}
		for _, ids := range workflows {
			for _, match := range []bool{false, true} {
				cases = append(cases, routingCase{State: state, IDs: ids, Match: match, Lang: "en"},
					routingCase{State: state, IDs: ids, Match: match, Task: "ml"}, routingCase{State: state, IDs: ids[1:], Match: match})
			}
		}
	}
	var want []string
	askUpstream(t, upstreamRoutes, cases, &want)
	for i, c := range cases {
		request := Request{States: []any{c.State}, Questions: questionsWithIDs(c.IDs...), Model: c.Model, Task: c.Task, Lang: c.Lang, LangGuess: c.Guess}
		got := "refused"
		if r, err := must(NewRouter(RouterConfig{MatchWorkflows: c.Match})).RouteRequest(t.Context(), request); !IsRefusal(err) {
			got = strings.Join([]string{must(r, err)[0].Model, r[0].Repo, r[0].Workflow}, " ")
		}
		if got != want[i] {
			t.Errorf("%+v: %q, want %q", c, got, want[i])
		}
	}
}

func TestLangGuessRoutesUnlessItNamesNoLanguageOrLangIsGiven(t *testing.T) {
	router := must(NewRouter(RouterConfig{}))
	for _, c := range []struct{ state, lang, guess, want string }{
		{inEnglish, "", "de", "multilingual"},
		{inGerman, "", "en\u3000", "english"},
		{inEnglish, "en", "de", "english"},
		{inEnglish, "", "C.UTF-8", "english"},
		{inEnglish, "", "und", "english"},
		{inEnglish, "", " ", "english"},
	} {
		if got := must(router.Route(t.Context(), c.state, WithLang(c.lang), WithLangGuess(c.guess))); got.Model != c.want {
			t.Errorf("%+v gave %+v", c, got)
		}
	}
}

func TestShortForeignTextsAndBareAddressesGoToMultilingual(t *testing.T) {
	router := must(NewRouter(RouterConfig{}))
	for _, text := range []string{
		"Licht ausschalten", "Trimite factura azi", "ｺﾝﾆﾁﾊ", "MƏN VƏ SİZ İLƏ", "LOS LAS EL DES", "Tạm biệt bạn nhé", "example.com shop.example.com", "12345",
	} {
		if got := must(router.Route(t.Context(), text)); got.Model != "multilingual" || got.Detection.IsEnglish {
			t.Errorf("%q gave %+v", text, got)
		}
	}
}
