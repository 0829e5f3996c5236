package engine

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/layago/laya-go/internal/rig"
	"github.com/layago/laya-go/internal/synthetic"
	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/kernels"
	"github.com/layago/laya-go/weights"
)

func packInMemory(size int, pack func([]byte) error) ([]byte, error) {
	buf := make([]byte, size)
	return buf, pack(buf)
}

func startRigged(t *testing.T, c *weights.Checkpoint, r rig.Rig) *Engine {
	e, err := New(rig.With(t.Context(), r), c, Options{Calibration: draw(1, 8, 20)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = e.Close() })
	return e
}

func TestSeededPackingComputesTheSameModelInInt8(t *testing.T) {
	shape := small()
	shape.Intermediate = 192 // so that some strips are repeats
	memory, err := synthetic.InMemory(shape, synthetic.Options{Format: kernels.F16, Period: rig.SeededRows})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = memory.Close() })
	c, err := weights.OpenFS(t.Context(), memory, weights.Options{})
	if err != nil {
		t.Fatal(err)
	}
	e, seqs := startRigged(t, c, rig.Rig{Seeded: packInMemory}), draw(2, 6, 30)
	got := run(t, e, seqs, Fast)
	memory.FillLayers()
	for i, want := range run(t, e, seqs, Exact) {
		for j, logit := range want.Logits {
			// Logits are near 1 in size, and int8 is good to a few hundredths.
			if off := math.Abs(float64(got[i].Logits[j] - logit)); !(off < 0.06) || off == 0 || got[i].Precision != Fast {
				t.Errorf("sequence %d gave %v in %v; exact gives %v", i, got[i].Logits, got[i].Precision, want.Logits)
			}
		}
	}
	if fitted := startRigged(t, c, rig.Rig{}); len(e.packed.entry.Data) != len(fitted.packed.entry.Data) {
		t.Errorf("%d packed bytes; a real packing has %d", len(e.packed.entry.Data), len(fitted.packed.entry.Data))
	}
}

func TestSeededPackingIsRefusedForOtherCheckpoints(t *testing.T) {
	c := open(t, testenv.Testdata("english"), weights.Cache{})
	_, err := New(rig.With(t.Context(), rig.Rig{Seeded: packInMemory}), c, Options{Calibration: draw(1, 8, 20)})
	if err == nil || !strings.Contains(err.Error(), "only seeded weights") {
		t.Error("got ", err)
	}
}

func TestSwitchedKernelsRunTheSamePackedModel(t *testing.T) {
	c, seqs := open(t, write(t, small(), nil), weights.Cache{}), draw(2, 3, 30)
	usual := startRigged(t, c, rig.Rig{})
	want := run(t, usual, seqs, Fast)
	for _, set := range kernels.Available() {
		got := run(t, startRigged(t, c, rig.Rig{Kernels: set}), seqs, Fast)
		// Only portable's floats differ from the others', by rounding.
		sameBits := (set.Name == "portable") == (usual.pass.workers[0].Name == "portable")
		if reflect.DeepEqual(got, want) != sameBits || math.Abs(float64(got[0].Logits[0]-want[0].Logits[0])) > 0.03 {
			t.Errorf("%s gave %v; the usual set %v", set.Name, got, want)
		}
	}
}
