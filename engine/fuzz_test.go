package engine

import (
	"bytes"
	"math"
	"testing"
)

// FuzzPackedWeights overwrites some of the packed bytes, as if their checksum had been mended. Whatever they hold,
// a pass must stay within its memory, and must not vouch for logits that are not numbers.
func FuzzPackedWeights(f *testing.F) {
	e := startSmall(f, Options{Threads: 1})
	m, original, seqs := e.pass.model, bytes.Clone(e.packed.entry.Data), draw(2, 1, 8)
	for _, at := range []uint32{0, 4, 64, 4096, 20_000} {
		f.Add(at, []byte("\x00\x00\xc0\x7f"))
		f.Add(at, []byte("\xff\xff\x7f\x7f\x00\x00\x80\xff\x01\x00\x00\x00"))
	}
	f.Fuzz(func(t *testing.T, at uint32, patch []byte) {
		data := bytes.Clone(original)
		copy(data[at%uint32(len(data)):], patch)
		e.packed.plan = splitPack(m, data).plan(m, e.packed.plan.common)
		results, err := e.Run(t.Context(), seqs, Fast)
		if err != nil {
			t.Fatal(err)
		}
		if r := results[0]; !allFinite(r.Logits) && !math.IsInf(float64(r.Tolerance), 1) {
			t.Errorf("vouched for %+v", r)
		}
	})
}
