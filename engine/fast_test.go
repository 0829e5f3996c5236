package engine

import (
	"context"
	"errors"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/layago/laya-go/internal/synthetic"
	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/kernels"
	"github.com/layago/laya-go/weights"
)

func asItems(results []Result) []item {
	items := make([]item, len(results))
	for i, r := range results {
		items[i].Result = r
	}
	return items
}

// expectTrustworthy holds Fast and Int16 to Exact on sequences that packing has not seen.
func expectTrustworthy(t *testing.T, e *Engine, seqs []Sequence) {
	t.Helper()
	want := run(t, e, seqs, Exact)
	expectWithinTolerance(t, want, run(t, e, seqs, Fast), 1+len(seqs)/20)
	expectWithinTolerance(t, want, run(t, e, seqs, Int16), 0)
}

func expectWithinTolerance(t *testing.T, want, got []Result, exceptions int) {
	t.Helper()
	if drift, _ := disagreement(asItems(want), asItems(got)); !(drift <= worstDrift) {
		t.Errorf("probabilities drift by %g", drift)
	}
	past := 0
	for i, r := range got {
		errors := make([]float32, len(r.Logits))
		for j := range errors {
			errors[j] = r.Logits[j] - want[i].Logits[j]
		}
		if slices.Max(errors)-slices.Min(errors) > r.Tolerance || math.IsInf(float64(r.Tolerance), 1) {
			past++
		}
	}
	if past > exceptions {
		t.Errorf("%d of %d sequences are past their tolerance, or have none, in %v", past, len(got), got[0].Precision)
	}
}

func TestFastStaysWithinItsTolerance(t *testing.T) {
	for _, name := range tinyCheckpoints {
		t.Run(name, func(t *testing.T) {
			seqs, _ := recorded(t, name)
			e := start(t, open(t, testenv.Testdata(name), weights.Cache{}), Options{Calibration: seqs[:len(seqs)*2/3]})
			if p := e.Packing(); len(p.KeptExact) > 0 || p.Tolerance <= 0 {
				t.Errorf("packed as %+v", p)
			}
			expectTrustworthy(t, e, seqs[len(seqs)*2/3:])
		})
	}
}

func TestInt16IsMuchFinerThanFastOrGivesWayToExact(t *testing.T) {
	c, seqs := open(t, write(t, small(), nil), weights.Cache{}), draw(2, 3, 20)
	for _, set := range kernels.Available() {
		e := start(t, c, Options{Kernels: set, Calibration: draw(1, 8, 20)})
		fast, finer := run(t, e, seqs, Fast), run(t, e, seqs, Int16)
		if exact := run(t, e, seqs, Exact); !set.HasWords() && !reflect.DeepEqual(finer, exact) {
			t.Errorf("%s gave %v, not %v", set.Name, finer, exact)
		} else if set.HasWords() && (finer[0].Precision != Int16 || largestError(exact, finer) > largestError(exact, fast)/10) {
			t.Errorf("%s gave %v for %v, and %v in fast", set.Name, finer, exact, fast)
		}
	}
}

// hostile packs a checkpoint whose tensors, seen as rows of their last dimension, have been altered.
func hostile(t *testing.T, alter map[string]func(m kernels.Matrix)) *Engine {
	if testing.Short() && kernels.Available()[len(kernels.Available())-1].Name == "portable" {
		t.Skip("too slow on the portable kernels")
	}
	dir, c, cols := t.TempDir(), small(), map[string]int{}
	for _, tensor := range c.Tensors() {
		cols[tensor.Name] = tensor.Shape[len(tensor.Shape)-1]
	}
	err := synthetic.Write(dir, c, synthetic.Options{Seed: 1, Alter: func(name string, values []float32) {
		if change := alter[name]; change != nil {
			change(kernels.Dense(values, len(values)/cols[name], cols[name]))
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	return start(t, open(t, dir, weights.Cache{}), Options{Calibration: draw(1, 24, 20)})
}

func scaleColumn(column int, by float32) func(kernels.Matrix) {
	return func(m kernels.Matrix) {
		for i := range m.Rows {
			m.Row(i)[column] *= by
		}
	}
}

func scaleAll(by float32) func(kernels.Matrix) {
	return func(m kernels.Matrix) {
		for i := range m.Data {
			m.Data[i] *= by
		}
	}
}

func TestHugeChannelsQuantiseWell(t *testing.T) {
	e := hostile(t, map[string]func(kernels.Matrix){
		// A channel that varies by 33,000, one that sits at 33,000, and a head that runs to thousands.
		"encoder.layers.1.mlp_norm.weight": scaleColumn(5, 33000),
		"encoder.layers.1.mlp.Wi.weight":   scaleColumn(5, 1.0/33000),
		"head.layers.0.norm2.bias":         func(m kernels.Matrix) { m.Data[9] = 33000 },
		"head.layers.0.linear1.weight":     scaleColumn(9, 1e-5),
		"head.layers.0.linear2.weight":     scaleAll(1000),
		"act_head.2.weight":                scaleAll(10),
	})
	if kept := e.Packing().KeptExact; len(kept) > 0 {
		t.Errorf("kept %v in exact", kept)
	}
	seqs := draw(2, 20, 20)
	expectTrustworthy(t, e, seqs)
	if act := run(t, e, seqs[:1], Fast)[0].Act; max(slices.Max(act), -slices.Min(act)) < 500 {
		t.Errorf("the act logits %v are tame", act)
	}
}

func TestSelfCheckKeepsInExactWhatCannotBeQuantised(t *testing.T) {
	// Two hidden channels of some 30,000 cancel each other, and no rounding of them does.
	e := hostile(t, map[string]func(kernels.Matrix){
		"head.layers.0.linear1.weight": func(m kernels.Matrix) {
			scaleAll(30000)(kernels.Dense(m.Data, 1, m.Cols))
			copy(m.Row(1), m.Row(0))
		},
		"head.layers.0.linear1.bias": func(m kernels.Matrix) { m.Data[1] = m.Data[0] },
		"head.layers.0.linear2.weight": func(m kernels.Matrix) {
			for i := range m.Rows {
				m.Row(i)[1] = -m.Row(i)[0]
			}
		},
	})
	if kept := e.Packing().KeptExact; !slices.Equal(kept, []string{"head.layers.0.linear2.weight"}) {
		t.Errorf("kept %v in exact", kept)
	}
	seqs := draw(2, 20, 20)
	expectTrustworthy(t, e, seqs)

	m := e.pass.model
	unguarded := splitPack(m, e.packed.entry.Data).linears[len(m.linears)-1]
	e.packed.plan.linears[len(m.linears)-1] = &unguarded
	if drift, _ := disagreement(asItems(run(t, e, seqs, Exact)), asItems(run(t, e, seqs, Fast))); drift < 2*worstDrift {
		t.Errorf("in int8 that layer drifts by only %g: the checkpoint is not hostile", drift)
	}
}

// Attention this sharp switches keys at the least change of a score, though each linear by itself is accurate.
func TestSelfCheckKeepsMoreInExactUntilTheAnswersAgree(t *testing.T) {
	alter := map[string]func(kernels.Matrix){
		"encoder.layers.0.attn.Wqkv.weight": scaleAll(30),
		"encoder.layers.1.attn.Wqkv.weight": scaleAll(30),
		"scorer.3.weight":                   scaleAll(10),
	}
	if p := hostile(t, alter).Packing(); !slices.Contains(p.KeptExact, "encoder.layers.0.attn.Wqkv.weight") || len(p.KeptExact) == p.Linears {
		t.Errorf("packed as %+v", p)
	}

	alter["head.layers.0.self_attn.in_proj_weight"] = scaleAll(30)
	alter["encoder.layers.0.mlp.Wo.weight"] = scaleAll(300)
	alter["encoder.layers.1.attn.Wo.weight"] = scaleAll(30)
	e, seqs := hostile(t, alter), draw(2, 6, 20)
	if p := e.Packing(); len(p.KeptExact) != p.Linears || !reflect.DeepEqual(run(t, e, seqs, Fast), run(t, e, seqs, Exact)) {
		t.Errorf("with noise amplified in every layer, packed as %+v", p)
	}
}

func TestActivationsThatPackingNeverSawVoidTheTolerance(t *testing.T) {
	const rare = 250
	e := hostile(t, map[string]func(kernels.Matrix){
		// After the norm, channel 3 is zero for every token but one.
		"encoder.embeddings.tok_embeddings.weight": func(m kernels.Matrix) {
			for i := range m.Rows {
				row := m.Row(i)
				row[3], row[4] = 0, 0
				var sum float32
				for _, v := range row {
					sum += v
				}
				row[4] = -sum
			}
			m.Row(rare)[3] = m.Row(rare)[4]
		},
		"encoder.embeddings.norm.weight": scaleColumn(3, 33000),
	})
	seqs := draw(2, 3, 20)
	seqs[1].IDs[4] = rare
	for i, r := range run(t, e, seqs, Fast) {
		if math.IsInf(float64(r.Tolerance), 1) != (i == 1) || r.Precision != Fast {
			t.Errorf("sequence %d has the tolerance %v in %v", i, r.Tolerance, r.Precision)
		}
	}
}

func TestPackedWeightsAreCachedAndNeverStale(t *testing.T) {
	dir, cache, seqs := write(t, small(), nil), weights.Cache{Dir: t.TempDir()}, draw(2, 2, 12)
	load := func(ctx context.Context, calibration uint64) (results []Result, path string, packed bool, err error) {
		last := -1
		c := open(t, dir, cache)
		defer c.Close()
		e, err := New(ctx, c, Options{Calibration: draw(calibration, 4, 12), Progress: func(done, total int) {
			if done < last || done > total {
				t.Errorf("progress went from %d to %d of %d", last, done, total)
			}
			last, packed = done, done == total
		}})
		if err != nil {
			return nil, "", false, err
		}
		defer e.Close()
		return run(t, e, seqs, Fast), e.Packing().Path, packed, nil
	}
	if _, _, _, err := load(cancelledAfter(t, 4), 1); !errors.Is(err, context.Canceled) {
		t.Fatalf("a cancelled packing gave %v", err)
	}
	want, path, packed, err := load(t.Context(), 1)
	if err != nil || !packed {
		t.Fatalf("the first load: packed %v, error %v", packed, err)
	}
	expect := func(when string, calibration uint64, same, repacks bool) {
		got, _, packed, err := load(t.Context(), calibration)
		if err != nil || packed != repacks || reflect.DeepEqual(got, want) != same {
			t.Errorf("%s: packed %v, error %v, results %v", when, packed, err, got)
		}
	}
	expect("again", 1, true, false)

	data, err := os.ReadFile(path)
	if err == nil {
		data[len(data)/2] ^= 1
		err = os.WriteFile(path, data, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	expect("with one bit damaged", 1, true, true)
	expect("with other calibration", 2, false, true)
	if err := synthetic.Write(dir, small(), synthetic.Options{Seed: 2, Format: kernels.F16}); err != nil {
		t.Fatal(err)
	}
	expect("with other weights", 1, false, true)
}

func TestEverySetAnswersFromWeightsPackedForItElsewhere(t *testing.T) {
	c, seqs := open(t, write(t, small(), nil), weights.Cache{Dir: t.TempDir()}), draw(2, 3, 20)
	o := Options{Calibration: draw(1, 8, 20)}
	packer := start(t, c, o)
	want := run(t, packer, seqs, Fast)
	o.Progress = func(int, int) { t.Errorf("%s packed for itself", o.Kernels.Name) }
	for _, o.Kernels = range kernels.Available() {
		if key, err := packer.PackFor(t.Context(), o.Kernels.Layout()); err != nil || !strings.HasSuffix(key.Variant, o.Kernels.Layout().String()) {
			t.Fatal(key, err)
		}
		got := run(t, start(t, c, o), seqs, Fast)
		if off := largestError(want, got); off > float64(want[0].Tolerance) || o.Kernels.Name != "portable" && off != 0 {
			t.Errorf("%s is off by %g", o.Kernels.Name, off)
		}
	}
}
