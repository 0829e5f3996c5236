package server

import (
	"fmt"
	"testing"

	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/laya"
)

func startRouted(t *testing.T) *site {
	models := map[string]string{}
	for name, folder := range map[string]string{"english": "english", "multilingual": "multilingual", "typed-decisions": "parallel", "mine": "parallel"} {
		models[name] = testenv.Testdata(folder)
	}
	router := must(laya.NewRouter(laya.RouterConfig{Models: models}, tinyOptions...))
	t.Cleanup(func() { router.Close() })
	return start(t, router, Config{})
}

func TestOneModelAnswersToItsNameAndToAliases(t *testing.T) {
	s := start(t, tiny(), Config{})
	for _, name := range []string{"", "laya", "jev-latest", "auto", "ENGLISH", testenv.Testdata("english")} {
		s.expect(s.post(systemOnePath, plus(fmt.Sprintf(`"model": %q`, name))), 200, `"routing": {"model": "english"`, `"reason": "the server has one model"`)
	}
	s.expect(s.post(systemOnePath, plus(`"model": "gpt-6-luna"`)), 200, `there is no model \"gpt-6-luna\" here`)
	s.expect(s.post(systemOnePath, plus(`"model": "multilingual"`)), 422, "not served here")
	s.expect(s.post(systemOnePath, plus(`"task": "typed_decisions"`)), 422, "not served here")
}

func TestModelThatTheServerWasNotGivenIsRefused(t *testing.T) {
	t.Setenv("HF_HUB_OFFLINE", "1")
	routed := startRouted(t)
	for _, s := range []*site{start(t, tiny(), Config{}), routed} {
		for _, name := range []string{"someorg/tuned", testenv.Testdata("parallel"), "..", "~", `C:\model`} {
			for _, field := range []string{"model", "task"} {
				s.expect(s.post(systemOnePath, plus(fmt.Sprintf(`%q: %q`, field, name))), 422, field+": ")
			}
		}
	}
	routed.expect(routed.get("/health"), 200, `"loaded": []`)
}

func TestTaggedNameIsNotAnsweredByAnotherModel(t *testing.T) {
	one, routed := start(t, tiny(), Config{}), startRouted(t)
	one.expect(one.post(systemOnePath, plus(`"model": "laya:multilingual"`)), 422, "not served here")
	one.expect(one.post(systemOnePath, plus(`"model": "laya:latest"`)), 200, `"reason": "the server has one model"`)
	for asked, want := range map[string]string{"mine:latest": "mine", "laya:typed-decisions": "typed-decisions"} {
		routed.expect(routed.post("/v1/route", plus(fmt.Sprintf(`"model": %q`, asked))), 200, fmt.Sprintf(`{"model": %q`, want))
	}
}

func TestUnknownModelIsLoggedWhenTheResponseCannotSaySo(t *testing.T) {
	s := start(t, tiny(), Config{Strict: true})
	s.expect(s.post(systemOnePath, plus(`"model": "multilingal"`)), 200)
	s.awaitLog(`"unknown_model":true`)
}

func TestHealthGivesEachLoadedModelsRevision(t *testing.T) {
	s := start(t, tiny(), Config{})
	s.expect(s.get("/health"), 200, `"revisions": {"english": null}`)
	s = start(t, tiny(), Config{Revision: func(model string) string { return "of " + model }})
	s.expect(s.get("/health"), 200, `"revisions": {"english": "of english"}`)
}

func TestRouterPicksByNameTaskLanguageAndText(t *testing.T) {
	s := startRouted(t)
	for members, want := range map[string]string{
		`"model": "jev-latest", "state": "I was charged twice and would like my money back."`: "english",
		`"model": "convaiinnovations/laya", "state": "Верните мне деньги."`:                   "multilingual",
		`"model": "convaiinnovations/laya-multilingual"`:                                      "multilingual",
		`"model": "laya", "lang": "de"`:                                                       "english",
		`"model": "Mine"`:                                                                     "mine",
		`"task": "typed_decisions"`:                                                           "typed-decisions",
		`"lang_guess": "de"`:                                                                  "multilingual",
	} {
		s.expect(s.post("/v1/route", plus(members)), 200, fmt.Sprintf(`{"model": %q`, want))
		s.expectHeader(s.expect(s.post(systemOnePath, plus(members)), 200, fmt.Sprintf(`"routing": {"model": %q`, want)), "X-Laya-Model", want)
	}
}

func TestRouteExplainsWithoutLoadingAModel(t *testing.T) {
	s := startRouted(t)
	s.expect(s.post("/v1/route", `{"state": "Верните мне деньги.", "explain": true}`), 200, `"diagnostic": {"detection": {"script": "cyrillic"`)
	s.expect(s.get("/health"), 200, `"loaded": []`)
}

func TestEveryListedModelCanBeAskedFor(t *testing.T) {
	for want, s := range map[int]*site{2: start(t, tiny(), Config{}), 5: startRouted(t)} {
		models := s.expect(s.get("/v1/models"), 200).at("models")
		if models.Len() != want {
			t.Errorf("got %s; want %d models", models.Dumps(), want)
		}
		for _, m := range models.Items() {
			s.expect(s.post(systemOnePath, plus(`"model": `+m.Get("name").Dumps())), 200, `"routing": {"model": `)
		}
	}
}
