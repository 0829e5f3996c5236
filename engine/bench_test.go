package engine

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/layago/laya-go/internal/synthetic"
	"github.com/layago/laya-go/weights"
)

// BenchmarkMultilingualByLength times one sequence in Fast, on seeded weights and so with no re-checks.
func BenchmarkMultilingualByLength(b *testing.B) {
	c := open(b, write(b, synthetic.Multilingual(), nil), weights.Cache{})
	e := start(b, c, Options{Calibration: draw(1, 16, 40)})
	if kept := e.Packing().KeptExact; len(kept) > 0 {
		b.Fatal("kept in exact: ", kept)
	}
	for _, tokens := range []int{16, 64, 256, 1024, 2048, 4096, MaxTokens} {
		b.Run(fmt.Sprint(tokens), func(b *testing.B) {
			s := Sequence{Markers: []int{1, 3, 5}}
			for len(s.IDs) < tokens {
				s.IDs = append(s.IDs, int32(len(s.IDs)*7919%c.Config.Vocabulary))
			}
			for b.Loop() {
				run(b, e, []Sequence{s}, Fast)
			}
			b.ReportMetric(float64(b.N*tokens)/b.Elapsed().Seconds(), "tokens/s")
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.HeapAlloc)/1e6, "heap-MB")
		})
	}
}
