package synthetic

import (
	"math"
	"testing"

	"github.com/layago/laya-go/kernels"
	"github.com/layago/laya-go/weights"
)

func TestWeightsDependOnTheSeedAloneAndKeepTheScale(t *testing.T) {
	write := func(o Options) (digest string, rms float64) {
		dir := t.TempDir()
		o.Format = kernels.F16
		if err := Write(dir, Tiny(), o); err != nil {
			t.Fatal(err)
		}
		c, err := weights.Open(t.Context(), dir, weights.Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer c.Close()
		tensor, _ := c.Tensor("encoder.layers.0.attn.Wqkv.weight", 384, 128)
		values := make([]float32, tensor.Len())
		kernels.Widen(values, tensor.Data, tensor.Format)
		for _, x := range values {
			rms += float64(x*x) / 384
		}
		digest, _ = c.Digest()
		return digest, math.Sqrt(rms)
	}
	first, rowNorm := write(Options{Seed: 1})
	same, _ := write(Options{Seed: 1, Alter: func(string, []float32) {}})
	other, _ := write(Options{Seed: 2})
	if first != same || first == other || math.Abs(rowNorm-1) > 0.02 {
		t.Errorf("digests %s, %s and %s; rows of norm %g", first, same, other, rowNorm)
	}
}
