//go:build unix

package laya

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/layago/laya-go/internal/synthetic"
	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/weights"
)

// modelsAndCache returns a folder with a checkpoint in "base", an adapter of it in "adapter", and nothing yet in "cache".
func modelsAndCache(t *testing.T) string {
	root := t.TempDir()
	adapter := filepath.Join(root, "adapter")
	const module = "base_model.model.encoder.layers.0.attn.Wo"
	succeed(t, os.CopyFS(filepath.Join(root, "base"), os.DirFS(testenv.Testdata("multilingual"))))
	succeed(t, os.Mkdir(adapter, 0o755))
	succeed(t, os.WriteFile(filepath.Join(adapter, "adapter_config.json"), []byte(`{"r": 16, "base_model_name_or_path": "../base"}`), 0o644))
	succeed(t, os.WriteFile(filepath.Join(adapter, "rl_agent_config.json"), must(os.ReadFile(filepath.Join(root, "base", "rl_agent_config.json"))), 0o644))
	succeed(t, synthetic.WriteTensors(filepath.Join(adapter, "adapter_model.safetensors"),
		[]weights.Tensor{{Name: module + ".lora_A.weight", Shape: []int{16, 64}}, {Name: module + ".lora_B.weight", Shape: []int{64, 16}}}, synthetic.Options{}))
	return root
}

func halfZeroed(path string) []byte {
	data := must(os.ReadFile(path))
	clear(data[len(data)/2:])
	return data
}

// Each way in which a file changes under a model, and whether a mapping of it sees the change.
var fileChanges = map[string]struct {
	seen  bool
	apply func(path string) error
}{
	"emptied":      {true, func(path string) error { return os.Truncate(path, 0) }},
	"a byte short": {true, func(path string) error { return os.Truncate(path, must(os.Stat(path)).Size()-1) }},
	"copied over":  {true, func(path string) error { return os.WriteFile(path, halfZeroed(path), 0o644) }},
	"renamed over": {false, func(path string) error {
		return errors.Join(os.WriteFile(path+"~", halfZeroed(path), 0o644), os.Rename(path+"~", path))
	}},
	"removed":            {false, os.Remove},
	"copied over itself": {false, func(path string) error { return os.WriteFile(path, must(os.ReadFile(path)), 0o644) }},
}

func TestAFileThatChangesUnderAModelGivesAnErrorOrTheSameAnswers(t *testing.T) {
	template := modelsAndCache(t)
	for _, model := range []string{"base", "adapter"} { // packs each once
		load(t, filepath.Join(template, model), WithCacheDir(filepath.Join(template, model+"-cache")))
	}
	for _, c := range []struct {
		model, file string
		inUse       bool
	}{
		{"base", "base/model.safetensors", true},
		{"base", "base-cache/packed-*", true},
		{"base", "base-cache/tokenizer-*", false},
		{"adapter", "adapter-cache/merged-*", true},
		{"adapter", "adapter/adapter_model.safetensors", false},
		{"adapter", "base/model.safetensors", false},
	} {
		for name, change := range fileChanges {
			t.Run(c.model+" with "+c.file+" "+name, func(t *testing.T) {
				if testing.Short() && name != "emptied" {
					t.Skip("slow under the race detector")
				}
				root := t.TempDir()
				succeed(t, os.CopyFS(root, os.DirFS(template)))
				path := must(filepath.Glob(filepath.Join(root, c.file)))[0]
				succeed(t, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0))) // so that a coarse clock hides no write
				agent := load(t, filepath.Join(root, c.model), WithCacheDir(filepath.Join(root, c.model+"-cache")), WithThreads(1))
				want := must(agent.Predict(t.Context(), "Refund me.", ticketQuestions))
				time.Sleep(5 * time.Millisecond) // loading sets a cache entry's time, too
				succeed(t, change.apply(path))

				got, callErr := agent.Predict(t.Context(), "Refund me.", ticketQuestions)
				exported := filepath.Join(root, "exported")
				for _, err := range []error{callErr, agent.ExportFor(t.Context(), exported+"-arm", "neon"), agent.Export(exported)} {
					if fails := c.inUse && change.seen; fails != (err != nil) || fails && !strings.Contains(err.Error(), path+": a mapped file was") {
						t.Fatalf("got %v", err)
					}
				}
				if _, err := os.Stat(exported); (err == nil) != (callErr == nil) {
					t.Errorf("the export: %v", err)
				}
				if callErr == nil && !slices.Equal(got.Answers[0].Logits, want.Answers[0].Logits) {
					t.Errorf("the logits went from %v to %v", want.Answers[0].Logits, got.Answers[0].Logits)
				}
			})
		}
	}
}

func TestTouchedWeightsStayInUseAndRewrittenOnesDoNot(t *testing.T) {
	for _, precision := range []Precision{Exact, Fast} {
		root := modelsAndCache(t)
		path := filepath.Join(root, "base", "model.safetensors")
		for i, cache := range []string{"", root, root} { // the last finds the sum that the one before took
			agent := load(t, filepath.Dir(path), WithCacheDir(cache), WithPrecision(precision), WithThreads(1))
			if i != 1 {
				succeed(t, errors.Join(os.Chtimes(path, time.Time{}, time.Unix(int64(1e9+i), 0)), os.Chmod(path, 0o600)))
			}
			if _, err := agent.Predict(t.Context(), "Refund me.", ticketQuestions); err != nil {
				t.Errorf("%v, load %d: %v", precision, i, err)
			}
			if i == 2 {
				succeed(t, fileChanges["copied over"].apply(path))
				if _, err := agent.Predict(t.Context(), "Refund me.", ticketQuestions); err == nil {
					t.Errorf("%v: other contents gave an answer", precision)
				}
			}
		}
	}
}

func TestWeightsThatChangeWhilePackingGiveAnErrorAndAreNotCached(t *testing.T) {
	for _, name := range []string{"emptied", "copied over"} {
		root := modelsAndCache(t)
		path := filepath.Join(root, "base", "model.safetensors")
		succeed(t, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
		change := sync.OnceFunc(func() { succeed(t, fileChanges[name].apply(path)) })
		_, err := Load(t.Context(), filepath.Dir(path), WithCacheDir(root), WithProgress(func(Progress) { change() }))
		if packed := must(filepath.Glob(filepath.Join(root, "packed-*"))); err == nil || !strings.Contains(err.Error(), path+": a mapped file was") || packed != nil {
			t.Errorf("%s: got %v, and cached %q", name, err, packed)
		}
	}
}

// interrupting is a state that calls a function each time that it is read, the last time just before it is tokenised.
type interrupting func()

func (f interrupting) MarshalJSON() ([]byte, error) {
	f()
	return []byte(`["Refund me."]`), nil
}

// closeAside starts Close, and gives it time to free whatever it wrongly would.
func closeAside(t *testing.T, closing *sync.WaitGroup, closeIt func() error) {
	closing.Go(func() {
		if err := closeIt(); err != nil {
			t.Error(err)
		}
	})
	time.Sleep(20 * time.Millisecond)
}

func TestCloseWhileTokenisingEndsTheCallOrLetsItFinish(t *testing.T) {
	dir := testenv.Testdata("multilingual")
	for name, open := range map[string]func() (Decider, func() error){
		"agent": func() (Decider, func() error) {
			agent := load(t, dir, WithPrecision(Exact))
			return agent, agent.Close
		},
		"router": func() (Decider, func() error) {
			router := must(NewRouter(RouterConfig{Models: map[string]string{"english": dir, "multilingual": dir}}, WithPrecision(Exact)))
			return router, router.Close
		},
	} {
		for at, interrupted := 1, true; interrupted; at++ {
			var closing sync.WaitGroup
			decider, closeIt := open()
			reads := 0
			state := interrupting(func() {
				if reads++; reads == at {
					closeAside(t, &closing, closeIt)
				}
			})
			for result, err := range PredictStream(t.Context(), decider, slices.Values([]any{state}), ticketQuestions) {
				if !errors.Is(err, ErrClosed) && (err != nil || len(result.Answers) != len(ticketQuestions)) {
					t.Errorf("%s, closed at read %d: %v", name, at, err)
				}
			}
			closing.Wait()
			succeed(t, closeIt())
			interrupted = reads >= at
		}
	}
}

func TestCloseDuringAStreamGivesErrClosedForTheRest(t *testing.T) {
	agent, seen := loadTiny(t, Exact), 0
	for _, err := range PredictStream(t.Context(), agent, slices.Values(slices.Repeat([]string{"Refund me."}, 3*streamAhead)), ticketQuestions) {
		if seen++; seen == 1 {
			succeed(t, errors.Join(err, agent.Close()))
		} else if !errors.Is(err, ErrClosed) && (err != nil || seen > 1+streamAhead) {
			t.Fatalf("item %d: %v", seen, err)
		}
	}
	if seen != 3*streamAhead {
		t.Errorf("%d outcomes", seen)
	}
}

func TestClosingARouterWhileItMergesOrPacksGivesErrClosed(t *testing.T) {
	for _, stage := range []string{"merging", "packing"} {
		var closing sync.WaitGroup
		var router *Router
		root := modelsAndCache(t)
		interrupt := sync.OnceFunc(func() { closeAside(t, &closing, router.Close) })
		router = must(NewRouter(RouterConfig{Models: map[string]string{"mine": filepath.Join(root, "adapter")}},
			WithCacheDir(root), WithProgress(func(Progress) { interrupt() })))
		if stage == "merging" { // which reports no progress, and is the first thing that the load does
			closing.Go(interrupt)
		}
		if _, err := router.Predict(t.Context(), "x", ticketQuestions, WithModel("mine")); !errors.Is(err, ErrClosed) {
			t.Errorf("%s: %v", stage, err)
		}
		closing.Wait()
	}
}

func TestCloseDuringAnExportLeavesAllOfItOrNothing(t *testing.T) {
	agent, dir := loadTiny(t, Fast), filepath.Join(t.TempDir(), "exported")
	done := make(chan error, 1)
	go func() { done <- agent.Export(dir) }()
	for _, err := os.Stat(dir); err != nil && len(done) == 0; _, err = os.Stat(dir) {
		time.Sleep(100 * time.Microsecond)
	}
	succeed(t, errors.Join(agent.Close(), <-done))
	if packing := load(t, dir, WithCacheDir("")).Info().Packing; !strings.HasPrefix(packing.Path, dir) {
		t.Errorf("the packed weights are in %q", packing.Path)
	}
}
