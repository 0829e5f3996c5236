package engine

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/kernels"
	"github.com/layago/laya-go/weights"
)

var tinyCheckpoints = []string{"english", "multilingual", "parallel"}

// recorded returns a tiny checkpoint's sequences, and upstream's results for them.
func recorded(t testing.TB, name string) (seqs []Sequence, want []Result) {
	file, err := os.Open(filepath.Join(testenv.Testdata(name), "sequences.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for lines := json.NewDecoder(file); lines.More(); {
		var line struct {
			Sequence
			OptionsEnd int `json:"options_end"`
			Logits     []float32
			Act        []float32
		}
		if err := lines.Decode(&line); err != nil {
			t.Fatal(err)
		}
		line.Sequence.OptionsEnd = line.OptionsEnd
		if !testing.Short() || len(line.IDs) < 64 && len(seqs) < 6 {
			seqs, want = append(seqs, line.Sequence), append(want, Result{Logits: line.Logits, Act: line.Act})
		}
	}
	if len(seqs) < 2 {
		t.Fatalf("%s has %d sequences", name, len(seqs))
	}
	return seqs, want
}

func open(t testing.TB, dir string, cache weights.Cache) *weights.Checkpoint {
	c, err := weights.Open(t.Context(), dir, weights.Options{Cache: cache})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func start(t testing.TB, c *weights.Checkpoint, o Options) *Engine {
	e, err := New(t.Context(), c, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = e.Close() })
	return e
}

func run(t testing.TB, e *Engine, seqs []Sequence, p Precision) []Result {
	results, err := e.Run(t.Context(), seqs, p)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

// largestError returns how far any logit of got is from want's.
func largestError(want, got []Result) (largest float64) {
	for i := range want {
		if len(got[i].Logits) != len(want[i].Logits) || len(got[i].Act) != len(want[i].Act) {
			return math.Inf(1)
		}
		for j, z := range want[i].Logits {
			largest = max(largest, math.Abs(float64(z-got[i].Logits[j])))
		}
		for j, z := range want[i].Act {
			largest = max(largest, math.Abs(float64(z-got[i].Act[j]))/max(1, math.Abs(float64(z))))
		}
	}
	return largest
}

// The checkpoints are made so that the order of sums moves a logit by under 2e-5.
const upstreamTolerance = 5e-5

func TestExactGivesUpstreamsLogits(t *testing.T) {
	for _, name := range tinyCheckpoints {
		seqs, want := recorded(t, name)
		for _, set := range kernels.Available() {
			t.Run(name+"/"+set.Name, func(t *testing.T) {
				e := start(t, open(t, testenv.Testdata(name), weights.Cache{}), Options{Precision: Exact, Kernels: set})
				if off := largestError(want, run(t, e, seqs, Exact)); !(off <= upstreamTolerance) {
					t.Errorf("a logit is off by %g", off)
				}
			})
		}
	}
}

func TestRecordingsCatchMistakes(t *testing.T) {
	eachBlock := func(blocks []block, change func(*block)) {
		for i := range blocks {
			change(&blocks[i])
		}
	}
	for mistake, spoil := range map[string]func(*model, []Sequence){
		"global RoPE base": func(m *model, _ []Sequence) { m.GlobalRoPEBase = m.LocalRoPEBase },
		"local RoPE base":  func(m *model, _ []Sequence) { m.LocalRoPEBase = m.GlobalRoPEBase },
		"wider window":     func(m *model, _ []Sequence) { eachBlock(m.encoder, func(b *block) { b.window++ }) },
		"narrower window":  func(m *model, _ []Sequence) { eachBlock(m.encoder, func(b *block) { b.window-- }) },
		"GELU in the head": func(m *model, _ []Sequence) { eachBlock(m.head, func(b *block) { b.activation = toGELU }) },
		"SEP for CLS":      func(_ *model, s []Sequence) { s[0].IDs[0] = s[0].IDs[len(s[0].IDs)-1] },
	} {
		seqs, want := recorded(t, "english")
		e := start(t, open(t, testenv.Testdata("english"), weights.Cache{}), Options{Precision: Exact})
		spoil(e.pass.model, seqs)
		if off := largestError(want[:1], run(t, e, seqs[:1], Exact)); off < 100*upstreamTolerance {
			t.Errorf("%s moves the logits by only %g", mistake, off)
		}
	}
}
