package laya

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/layago/laya-go/engine"
	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/internal/testenv"
)

// TestMain gives the tests a cache of their own, in which each model is packed once.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "laya-test")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	if err := os.Setenv("LAYA_CACHE", dir); err != nil {
		panic(err)
	}
	m.Run()
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func load(t testing.TB, dir string, options ...Option) *Agent {
	t.Helper()
	agent, err := Load(t.Context(), dir, options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := agent.Close(); err != nil {
			t.Error(err)
		}
	})
	return agent
}

func loadTiny(t testing.TB, p Precision) *Agent {
	return load(t, testenv.Testdata("english"), WithPrecision(p))
}

// tinyWith is the tiny English checkpoint with the first occurrence of a text replaced in one file.
func tinyWith(t *testing.T, file, old, replacement string) fstest.MapFS {
	files := fstest.MapFS{}
	for _, name := range []string{"model.safetensors", "rl_agent_config.json", "encoder/config.json", "tokenizer/tokenizer.json", "tokenizer/tokenizer_config.json"} {
		files[name] = &fstest.MapFile{Data: must(os.ReadFile(testenv.Testdata("english", filepath.FromSlash(name))))}
	}
	if !bytes.Contains(files[file].Data, []byte(old)) {
		t.Fatalf("%s has no %s", file, old)
	}
	files[file].Data = bytes.Replace(files[file].Data, []byte(old), []byte(replacement), 1)
	return files
}

func readLines(t testing.TB, path string) [][]byte {
	lines := slices.Collect(bytes.Lines(must(os.ReadFile(path))))
	if len(lines) == 0 {
		t.Fatalf("%s is empty", path)
	}
	return lines
}

// mismatch names the first place where two values differ in keys, order or type, or in a number by more than 0.0005.
func mismatch(path string, got, want pyjson.Value) string {
	keys := func(v pyjson.Value) (keys []string) {
		for key := range v.Members() {
			keys = append(keys, key)
		}
		return keys
	}
	a, _ := got.AsFloat()
	b, _ := want.AsFloat()
	switch sameKind := got.Kind() == want.Kind(); {
	case sameKind && got.Kind() == pyjson.Object && slices.Equal(keys(got), keys(want)):
		for key, v := range got.Members() {
			// Options that read alike tie in the parallel layout, and rounding errors pick among them.
			if p := want.Get("probabilities"); key == "choice" && v.Kind() == want.Get(key).Kind() && p.Get(v.Text()).Dumps() == p.Get(want.Get(key).Text()).Dumps() {
				continue
			}
			if m := mismatch(path+"."+key, v, want.Get(key)); m != "" {
				return m
			}
		}
		return ""
	case sameKind && got.Kind() == pyjson.Array && got.Len() == want.Len():
		for i, v := range got.Items() {
			if m := mismatch(fmt.Sprintf("%s[%d]", path, i), v, want.Items()[i]); m != "" {
				return m
			}
		}
		return ""
	case sameKind && got.Kind() == pyjson.Float && math.Abs(a-b) <= 0.0005, got.Dumps() == want.Dumps():
		return ""
	}
	return fmt.Sprintf("%s is %s; want %s", path, got.Dumps(), want.Dumps())
}

// scripted puts a function in the place of an agent's engine, and records the calls.
type scripted struct {
	runner
	output func(engine.Sequence, Precision) engine.Result
	calls  []call
}

type call struct {
	precision Precision
	sequences []engine.Sequence
}

func script(agent *Agent, output func(engine.Sequence, Precision) engine.Result) *scripted {
	s := &scripted{runner: agent.engine, output: output}
	agent.engine = s
	return s
}

func (s *scripted) Run(_ context.Context, sequences []engine.Sequence, p Precision) (results []engine.Result, _ error) {
	s.calls = append(s.calls, call{p, sequences})
	for _, sequence := range sequences {
		results = append(results, s.output(sequence, p))
	}
	return results, nil
}

func output(p Precision, tolerance float32, logits ...float32) engine.Result {
	return engine.Result{Logits: logits, Act: []float32{0, 0}, Precision: p, Tolerance: tolerance}
}

func undecided(s engine.Sequence, p Precision) engine.Result {
	return output(p, 0, make([]float32, len(s.Markers))...)
}

var ticketQuestions = Questions{
	Choice("team", "Which team should handle this?", "billing", "support", "sales"),
	Score("urgency", "How urgent is this?", "can wait", "soon", "critical"),
	Noul("human", "Does this need a human agent?"),
}

func concurrently[In, Out any](items []In, work func(In) Out) []Out {
	results := make([]Out, len(items))
	var group sync.WaitGroup
	for i, item := range items {
		group.Go(func() { results[i] = work(item) })
	}
	group.Wait()
	return results
}
