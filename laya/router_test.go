package laya

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/layago/laya-go/internal/testenv"
)

const (
	inEnglish = "I was charged twice for my order."
	inGerman  = "Meine Karte funktioniert nicht mehr."
)

var routedQuestions = Questions{Choice("team", "Which team?", "billing", "support")}

// tinyRouter has the tiny checkpoints under the three built-in names, and returns its loads and evictions so far.
func tinyRouter(t *testing.T, config RouterConfig, hooks ...Hooks) (router *Router, events func() string) {
	var mu sync.Mutex
	var seen []string
	note := func(sign string) func(context.Context, ModelEvent) {
		return func(_ context.Context, e ModelEvent) {
			mu.Lock()
			defer mu.Unlock()
			seen = append(seen, strings.TrimSuffix(sign+e.Model+":"+e.Reason, ":"))
		}
	}
	config.Models = map[string]string{
		"english": testenv.Testdata("english"), "multilingual": testenv.Testdata("multilingual"), "typed": testenv.Testdata("parallel"),
	}
	router = must(NewRouter(config, WithPrecision(Exact), WithThreads(1), WithHooks(Hooks{Load: note("+"), Evict: note("-")}), WithHooks(hooks...)))
	t.Cleanup(func() { succeed(t, router.Close()) })
	return router, func() string {
		mu.Lock()
		defer mu.Unlock()
		return strings.Join(seen, " ")
	}
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectEvents(t *testing.T, events func() string, want string) {
	t.Helper()
	if got := events(); got != want {
		t.Errorf("events %q, want %q", got, want)
	}
}

func TestARoutedBatchKeepsItsOrderAndEachModelsOwnAnswers(t *testing.T) {
	router, events := tinyRouter(t, RouterConfig{MaxLoaded: 1})
	states := []any{inEnglish, inGerman, "Where is my new card?", "请给我退款", inEnglish + " Again."}
	results := must(router.PredictBatch(t.Context(), states, routedQuestions))
	for i, name := range []string{"english", "multilingual", "english", "multilingual", "english"} {
		want := must(load(t, testenv.Testdata(name), WithPrecision(Exact)).Predict(t.Context(), states[i], routedQuestions))
		got := results[i]
		if got.Routing.Model != name || got.Routing.Repo != testenv.Testdata(name) || !reflect.DeepEqual(got.Answers, want.Answers) {
			t.Errorf("state %d: %+v by %+v, want %+v by %s", i, got.Answers, got.Routing, want.Answers, name)
		}
	}
	expectEvents(t, events, "+english +multilingual -english:capacity")
}

func TestARoutedRefusalNamesTheStatesPlaceInTheWholeBatch(t *testing.T) {
	router, _ := tinyRouter(t, RouterConfig{})
	_, err := router.PredictBatch(t.Context(), []any{inEnglish, inEnglish, strings.Repeat(inGerman, 500)}, routedQuestions, WithoutTruncation())
	if refusal, ok := errors.AsType[*InputError](err); !ok || refusal.Path != "states[2]" {
		t.Errorf("error %v", err)
	}
}

func TestConcurrentFirstCallsLoadOnce(t *testing.T) {
	router, events := tinyRouter(t, RouterConfig{})
	succeed(t, errors.Join(concurrently(make([]int, 8), func(int) error {
		_, err := router.Predict(t.Context(), inEnglish, routedQuestions)
		return err
	})...))
	expectEvents(t, events, "+english")
}

func TestCallsSucceedWhileModelsCrowdEachOtherOut(t *testing.T) {
	router, _ := tinyRouter(t, RouterConfig{MaxLoaded: 1, IdleTimeout: 1})
	succeed(t, errors.Join(concurrently(slices.Repeat(router.Models(), 3), func(name string) (err error) {
		for i := 0; i < 3 && err == nil; i++ {
			_, err = router.Predict(t.Context(), inEnglish, routedQuestions, WithModel(name))
		}
		return err
	})...))
}

func TestAlternatingLanguagesDoNotReload(t *testing.T) {
	router, events := tinyRouter(t, RouterConfig{})
	for _, state := range slices.Repeat([]string{inEnglish, inGerman}, 3) {
		must(router.Predict(t.Context(), state, routedQuestions))
	}
	expectEvents(t, events, "+english +multilingual")
}

func TestPreloadingMakesRoomForWhatIsAlreadyLoaded(t *testing.T) {
	router, events := tinyRouter(t, RouterConfig{MaxLoaded: 1})
	succeed(t, router.Preload(t.Context(), "en"))
	succeed(t, router.Preload(t.Context(), "multilingual"))
	succeed(t, router.Preload(t.Context()))
	expectEvents(t, events, "+english +multilingual +typed-decisions")
	succeed(t, router.Unload("english"))
	if got := router.Loaded(); !slices.Equal(got, []string{"multilingual", "typed-decisions"}) {
		t.Errorf("loaded: %v", got)
	}
}

func TestNothingInARequestOpensAnUnregisteredModel(t *testing.T) {
	router, events := tinyRouter(t, RouterConfig{})
	folder := testenv.Testdata("english")
	for name, option := range map[string]CallOption{
		"model": WithModel(folder), "task": WithTask(folder), "blank": WithModel(" "),
		"hook": WithCallHooks(Hooks{Route: func(_ context.Context, _ any, r *Routing) error { r.Model = folder; return nil }}),
	} {
		if _, err := router.Predict(t.Context(), inEnglish, routedQuestions, option); !IsRefusal(err) || !strings.Contains(err.Error(), "english, multilingual") {
			t.Errorf("%s: %v", name, err)
		}
	}
	expectEvents(t, events, "")
}

func TestARouteHookCanPickAnotherModelOrRefuse(t *testing.T) {
	refused := errors.New("refused")
	router, events := tinyRouter(t, RouterConfig{}, Hooks{Route: func(_ context.Context, state any, r *Routing) error {
		if state == inGerman {
			return refused
		}
		r.Model, r.Repo = "Typed", testenv.Testdata("english")
		return nil
	}})
	if _, err := router.PredictBatch(t.Context(), []any{inEnglish, inGerman}, routedQuestions); !errors.Is(err, refused) {
		t.Errorf("error %v", err)
	}
	got := must(router.Predict(t.Context(), inEnglish, routedQuestions)).Routing
	if got.Model != "typed-decisions" || got.Repo != testenv.Testdata("parallel") || !strings.Contains(got.Reason, "hook") {
		t.Errorf("%+v", got)
	}
	expectEvents(t, events, "+typed-decisions")
}

func TestALoadHookMayCallTheRouter(t *testing.T) {
	var router *Router
	var warmed Result
	router, _ = tinyRouter(t, RouterConfig{}, Hooks{Load: func(ctx context.Context, e ModelEvent) {
		warmed = must(router.Predict(ctx, inGerman, routedQuestions, WithModel(e.Model)))
	}})
	succeed(t, router.Preload(t.Context(), "english"))
	if len(warmed.Answers) != 1 {
		t.Errorf("%+v", warmed)
	}
}

func TestAModelThatFailedToLoadIsNamedAndTriedAgain(t *testing.T) {
	router, _ := tinyRouter(t, RouterConfig{})
	dir := filepath.Join(t.TempDir(), "late")
	succeed(t, router.Register("Mine", dir))
	if _, err := router.Predict(t.Context(), inEnglish, routedQuestions, WithModel("mine")); err == nil || IsRefusal(err) || !strings.Contains(err.Error(), `"mine"`) {
		t.Errorf("error %v", err)
	}
	succeed(t, os.CopyFS(dir, os.DirFS(testenv.Testdata("english"))))
	must(router.Predict(t.Context(), inEnglish, routedQuestions, WithModel("mine")))
	succeed(t, router.Close())
}

func TestNamesShareACheckpointUntilTheLastLetsGo(t *testing.T) {
	router, events := tinyRouter(t, RouterConfig{})
	succeed(t, router.Register("mine", testenv.Testdata("english")))
	succeed(t, router.Preload(t.Context(), "english", "mine"))
	succeed(t, router.Register("english", testenv.Testdata("parallel")))
	expectEvents(t, events, "+english")
	succeed(t, router.Unregister("mine"))
	expectEvents(t, events, "+english -english:unload")
	if router.Unregister("english") == nil || router.Unregister("mine") == nil {
		t.Error("a built-in or an unknown model was unregistered")
	}
}

func TestCloseFreesLoadedModelsButNotAttachedOnes(t *testing.T) {
	router, events := tinyRouter(t, RouterConfig{})
	agent := loadTiny(t, Exact)
	succeed(t, router.Attach("multilingual", agent))
	must(router.PredictBatch(t.Context(), []any{inEnglish, inGerman}, routedQuestions))
	succeed(t, router.Close())
	expectEvents(t, events, "+english -english:close")
	for _, state := range []string{inEnglish, inGerman} {
		if _, err := router.Predict(t.Context(), state, routedQuestions); !errors.Is(err, ErrClosed) {
			t.Errorf("error %v", err)
		}
	}
	must(agent.Predict(t.Context(), inGerman, routedQuestions))
}

func TestABadRouterConfigIsRefusedByName(t *testing.T) {
	for want, config := range map[string]RouterConfig{
		`"nope"`:    {Default: "nope"},
		"MaxLoaded": {MaxLoaded: -1},
		`"a/b"`:     {Models: map[string]string{"a/b": "x"}},
		`"Auto"`:    {Models: map[string]string{"Auto": "x"}},
		"a folder":  {Models: map[string]string{"mine": ""}},
		"twice":     {Models: map[string]string{"en": "x", "english": "y"}},
	} {
		if _, err := NewRouter(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: error %v, want %s", config, err, want)
		}
	}
}
