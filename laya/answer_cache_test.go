package laya

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/schema"
)

func TestCacheComputesOnlyNewStatesAndStaysBounded(t *testing.T) {
	cache := NewAnswerCache(3)
	agent := load(t, testenv.Testdata("english"), WithPrecision(Exact), WithHooks(cache.Hooks()))
	want := must(loadTiny(t, Exact).PredictBatch(t.Context(), []any{"a", "b", "c"}, ticketQuestions))
	want[1].Cached = true

	for range 2 { // neither a fresh result nor a cached one shares memory with the cache
		must(agent.Predict(t.Context(), "b", ticketQuestions)).Answers[0].Probabilities[0] = 9
	}
	if got := must(agent.PredictBatch(t.Context(), []any{"a", "b", "c"}, ticketQuestions)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v; want %+v", got, want)
	}
	spy := script(agent, undecided)
	must(agent.PredictBatch(t.Context(), []any{"c", "d", "a"}, ticketQuestions))
	if len(spy.calls) != 1 || len(spy.calls[0].sequences) != len(ticketQuestions) || cache.Len() != 3 {
		t.Errorf("the engine had %d calls, and the cache holds %d", len(spy.calls), cache.Len())
	}
}

func TestRefusalThroughTheCacheNamesTheCallersState(t *testing.T) {
	agent, options := loadTiny(t, Exact), []CallOption{WithCallHooks(NewAnswerCache(9).Hooks()), WithoutTruncation()}
	must(agent.Predict(t.Context(), "a", ticketQuestions, options...))
	if _, err := agent.PredictBatch(t.Context(), []any{"a", longText}, ticketQuestions, options...); err == nil || !strings.HasPrefix(err.Error(), "states[1]: ") {
		t.Fatal(err)
	}
}

func TestRequestsThatDifferInTypesOrderOrBudgetsShareNoResult(t *testing.T) {
	hooks := WithHooks(NewAnswerCache(100).Hooks())
	agent, other := load(t, testenv.Testdata("english"), WithPrecision(Exact), hooks), load(t, testenv.Testdata("parallel"), WithPrecision(Exact), hooks)
	base := Questions{Choice("q", "?", "1", "2")}
	numbers, reordered := base.Clone(), base.Clone()
	numbers[0].Options = []schema.Option{{Label: "1", Literal: true}, {Label: "2", Literal: true}}
	reordered[0].Order = []int{1, 0}
	rewrite := Hooks{Start: func(_ context.Context, c *Call) error { c.Request.States[0] = "rewritten"; return nil }}
	requests := func() (all []Request) {
		for _, q := range []Questions{base, numbers, reordered, {Choice("q", "?", "2", "1")}} {
			all = append(all, NewRequest([]any{"[1]"}, q))
		}
		for _, option := range []CallOption{
			WithMaxLen(99), WithHeadMaxLen(99), WithMinConfidence(0), WithMinConfidence(0.5), WithLang("de"), WithoutTruncation(),
			WithWindows(Windows{}), WithWindows(Windows{Size: 9}), WithTournament(Tournament{}), WithCallHooks(rewrite),
		} {
			all = append(all, NewRequest([]any{"[1]"}, base, option))
		}
		return append(all, NewRequest([]any{json.RawMessage("[1]")}, base))
	}
	for _, d := range []Decider{agent, other} {
		for _, again := range []bool{false, true} {
			for i, r := range requests() {
				result := must(d.Do(t.Context(), r))[0]
				if quoted := strings.Contains(string(must(result.MarshalJSON())), `"choice": "`); result.Cached != again || quoted == r.Questions[0].Options[0].Literal {
					t.Errorf("request %d, again %v: %+v", i, again, result)
				}
			}
		}
	}
}

func TestClearedCacheComputesAgain(t *testing.T) {
	agent, cache := loadTiny(t, Exact), NewAnswerCache(9)
	cached := func() bool {
		return must(agent.Predict(t.Context(), "a", ticketQuestions, WithCallHooks(cache.Hooks()))).Cached
	}
	if cached() || !cached() {
		t.Fatal("want a fresh result, and then a cached one")
	}
	if cache.Clear(); cache.Len() != 0 || cached() {
		t.Error("a result outlived Clear")
	}
}

func TestCacheNeverAnswersForAModelThatWasReplaced(t *testing.T) {
	router, _ := tinyRouter(t, RouterConfig{}, NewAnswerCache(9).Hooks())
	ask := func() Result { return must(router.Predict(t.Context(), inEnglish, routedQuestions)) }
	ask()
	succeed(t, router.Register("english", testenv.Testdata("parallel")))
	if got := ask(); got.Cached || got.Routing.Repo != testenv.Testdata("parallel") || !ask().Cached {
		t.Errorf("%+v by %+v", got, got.Routing)
	}
}
