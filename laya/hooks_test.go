package laya

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/schema"
)

func tracing(name string, trace *[]string) Hooks {
	note := func(event string) { *trace = append(*trace, name+" "+event) }
	return Hooks{
		Start: func(context.Context, *Call) error { note("start"); return nil },
		Answer: func(ctx context.Context, c *Call, next Decider) ([]Result, error) {
			note("answer")
			return next.Do(ctx, c.Request)
		},
		End:   func(context.Context, *Call) error { note("end"); return nil },
		Error: func(context.Context, *Call, error) { note("error") },
		Load:  func(context.Context, ModelEvent) { note("load") },
	}
}

type spamVerdict struct{ Spam bool }

func TestEveryWayOfCallingRunsTheSameHooksOnce(t *testing.T) {
	var trace []string
	agent := load(t, testenv.Testdata("english"), WithPrecision(Exact), WithHooks(tracing("own", &trace)))
	if !slices.Equal(trace, []string{"own load"}) {
		t.Errorf("loading gave %q", trace)
	}
	ctx, extra, s := t.Context(), WithCallHooks(tracing("call", &trace)), must(schema.For[spamVerdict]())
	for name, call := range map[string]func(){
		"Predict":        func() { must(agent.Predict(ctx, "a", ticketQuestions, extra)) },
		"PredictBatch":   func() { must(agent.PredictBatch(ctx, []any{"a", "b"}, ticketQuestions, extra)) },
		"Decide":         func() { must(agent.Decide(ctx, "a", s, extra)) },
		"DecideBatch":    func() { must(agent.DecideBatch(ctx, []any{"a", "b"}, s, extra)) },
		"Decide[T]":      func() { must(Decide[spamVerdict](ctx, agent, "a", extra)) },
		"DecideBatch[T]": func() { must(DecideBatch[spamVerdict](ctx, agent, []string{"a", "b"}, extra)) },
		"windows":        func() { must(agent.Decide(ctx, longText, s, extra, WithWindows(Windows{}))) },
		"tournament": func() {
			must(agent.Predict(ctx, "a", ticketQuestions, extra, WithTournament(Tournament{GroupSize: 2})))
		},
		"DecisionStream": func() {
			for d, err := range DecisionStream(ctx, agent, slices.Values([]string{"a"}), s, extra) {
				must(d, err)
			}
		},
		"DecideStream": func() {
			for v, err := range DecideStream[spamVerdict](ctx, agent, slices.Values([]string{"a"}), extra) {
				must(v, err)
			}
		},
	} {
		trace = nil
		call()
		if want := []string{"own start", "call start", "call answer", "own answer", "own end", "call end"}; !slices.Equal(trace, want) {
			t.Errorf("%s gave %q", name, trace)
		}
	}
}

func TestStartHookReshapesACopyOfTheRequest(t *testing.T) {
	agent := loadTiny(t, Exact)
	states, questions := []any{"secret"}, Questions{Choice("q", "Which?", "a", "b")}
	got := must(agent.PredictBatch(t.Context(), states, questions, WithCallHooks(Hooks{Start: func(_ context.Context, c *Call) error {
		c.Request.States[0], c.Request.Questions[0].Options[0].Label = "redacted", "z"
		return nil
	}})))
	want := must(agent.Predict(t.Context(), "redacted", Questions{Choice("q", "Which?", "z", "b")}))
	if !reflect.DeepEqual(got[0], want) || states[0] != "secret" || questions[0].Options[0].Label != "a" {
		t.Fatalf("got %+v, leaving %v and %v", got, states, questions)
	}
}

func TestHooksThatRefuseOrBreakTheContractFailTheCallAndFireError(t *testing.T) {
	agent, refusal := loadTiny(t, Exact), errors.New("not today")
	for want, hooks := range map[string]Hooks{
		"not today":      {Start: func(context.Context, *Call) error { return refusal }},
		"today":          {End: func(context.Context, *Call) error { return refusal }},
		"1 states into":  {Start: func(_ context.Context, c *Call) error { c.Request.States = nil; return nil }},
		"are blank":      {Start: func(_ context.Context, c *Call) error { c.Request.Questions[0].Instructions = ""; return nil }},
		"gave 0 results": {Answer: func(context.Context, *Call, Decider) ([]Result, error) { return nil, nil }},
		"left 0 results": {End: func(_ context.Context, c *Call) error { c.Results = nil; return nil }},
		"id \"\" is blank": {Answer: func(ctx context.Context, c *Call, next Decider) ([]Result, error) {
			return next.Do(ctx, NewRequest(c.Request.States, Questions{{}}))
		}},
	} {
		var seen []error
		hooks.Error = func(_ context.Context, _ *Call, err error) { seen = append(seen, err) }
		_, err := agent.Predict(t.Context(), "x", ticketQuestions, WithCallHooks(hooks))
		if err == nil || !strings.Contains(err.Error(), want) || !slices.Equal(seen, []error{err}) {
			t.Errorf("got %v, and the hook saw %v; want %q", err, seen, want)
		}
	}
}

func TestAnswerFromAHookIsHeldToTheMinimumConfidence(t *testing.T) {
	canned := WithCallHooks(Hooks{Answer: func(_ context.Context, c *Call, _ Decider) ([]Result, error) {
		return []Result{{Answers: []Answer{{Question: c.Request.Questions[0], Index: 1, AnswerConfidence: 0.7}}}}, nil
	}})
	agent := loadTiny(t, Exact)
	sure, err := Decide[spamVerdict](t.Context(), agent, "x", canned, WithMinConfidence(0.6))
	_, unsure := Decide[spamVerdict](t.Context(), agent, "x", canned, WithMinConfidence(0.8))
	if _, abstained := errors.AsType[*AbstainedError](unsure); err != nil || !sure.Spam || !abstained {
		t.Fatal(sure, err, unsure)
	}
}

func TestAgentRefusesAnyModelButItself(t *testing.T) {
	agent := loadTiny(t, Exact)
	must(agent.Predict(t.Context(), "x", ticketQuestions, WithModel(testenv.Testdata("english")), WithLang("de")))
	for _, option := range []CallOption{WithModel("multilingual"), WithTask("typed_decisions")} {
		if _, err := agent.Predict(t.Context(), "x", ticketQuestions, option); !IsRefusal(err) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAgentAnswersToItsOtherNamesAndToThoseOfNoCheckpoint(t *testing.T) {
	agent := load(t, testenv.Testdata("multilingual"), WithPrecision(Exact))
	agent.info.Model = "convaiinnovations/laya/multilingual"
	for _, name := range []string{"jev-latest", "Laya", "auto", "laya-rl-agent", "multilingual", "ml"} {
		must(agent.Predict(t.Context(), "x", ticketQuestions, WithModel(name)))
	}
	for _, options := range [][]CallOption{{WithModel("english")}, {WithModel("someorg/tuned")}, {WithModel("jev-latest"), WithTask("typed")}} {
		if _, err := agent.Predict(t.Context(), "x", ticketQuestions, options...); !IsRefusal(err) {
			t.Errorf("got %v", err)
		}
	}
}

func TestLogsHoldCountsAndNoneOfTheUsersText(t *testing.T) {
	var log bytes.Buffer
	agent := load(t, testenv.Testdata("english"), WithPrecision(Exact), WithHooks(LogHooks(slog.New(slog.NewTextHandler(&log, nil)))))
	must(agent.Predict(t.Context(), "secret state", Questions{Choice("secret id", "secret?", "secret a", "secret b")}, WithMinConfidence(1)))
	if _, err := agent.Predict(t.Context(), "secret", Questions{Choice("secret", "?", "secret", "secret")}); err == nil {
		t.Error("repeated labels were accepted")
	}
	for _, want := range []string{"loaded a model", "states=1 questions=1", "abstained=1", "level=WARN"} {
		if text := log.String(); !strings.Contains(text, want) || strings.Contains(text, "secret") {
			t.Fatalf("want %q and no secret in %s", want, text)
		}
	}
}

func TestThresholdOfZeroClearsAnEarlierAbstention(t *testing.T) {
	stale := WithCallHooks(Hooks{Answer: func(_ context.Context, c *Call, _ Decider) ([]Result, error) {
		return []Result{{Answers: []Answer{{Question: c.Request.Questions[0], Gated: true, Threshold: 0.9, LowConfidence: true}}}}, nil
	}})
	text := string(must(must(loadTiny(t, Exact).Predict(t.Context(), "x", ticketQuestions[2:], stale, WithMinConfidence(0))).MarshalJSON()))
	if !strings.Contains(text, `"abstention": "passed"`) || strings.Contains(text, "low_confidence") {
		t.Error(text)
	}
}
