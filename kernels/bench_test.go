package kernels

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func benchmarkSets(b *testing.B, name string, operations int, prepare func(s *Set) func()) {
	for _, s := range Available() {
		b.Run(name+"/"+s.Name, func(b *testing.B) {
			run := prepare(s)
			if run == nil {
				b.Skip("this set has no such kernel")
			}
			for b.Loop() {
				run()
			}
			b.ReportMetric(float64(operations)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "Gop/s")
		})
	}
}

func noise(rows, cols int) Matrix {
	m := padded(rows, cols)
	for i := range m.Data {
		m.Data[i] = float32(rand.NormFloat64())
	}
	return m
}

// cycle hands out copies of a strip from more memory than any cache holds, each with the one after it.
func cycle(strip []byte) func() (this, next []byte) {
	strips, at := (128<<20)/len(strip), 0
	memory := asBytes(Floats(strips * len(strip) / 4))
	for i := range strips {
		copy(memory[i*len(strip):], strip)
	}
	return func() (this, next []byte) {
		this, at = memory[at*len(strip):][:len(strip)], (at+1)%strips
		return this, memory[at*len(strip):][:len(strip)]
	}
}

func BenchmarkProducts(b *testing.B) {
	for _, shape := range [][2]int{{50, 1024}, {50, 2624}, {132, 1024}, {132, 2624}} {
		rows, cols := shape[0], shape[1]
		a, w, c, scratch := noise(rows, cols), noise(Strip, cols), noise(rows, Strip), Floats(WeightScratch)
		benchmarkSets(b, fmt.Sprintf("F16/%dx%d", rows, cols), 2*rows*cols*Strip, func(s *Set) func() {
			stored := store(b, Dense(w.Data, Strip, cols), F16)
			strips := cycle(stored.Data)
			return func() {
				var next []byte
				stored.Data, next = strips()
				s.MulWeights(c, a, stored, next, scratch)
			}
		})
		benchmarkSets(b, fmt.Sprintf("Int16/%dx%d", rows, cols), 2*rows*cols*Strip, func(s *Set) func() {
			if s.tileInt16 == nil {
				return nil
			}
			stored, words, scratch := store(b, Dense(w.Data, Strip, cols), F16), padded(rows, WordCols(cols)), Floats(WordScratch)
			for i := range rows {
				s.Words(words.Row(i), a.Row(i))
			}
			strips := cycle(stored.Data)
			return func() {
				var next []byte
				stored.Data, next = strips()
				s.MulWords(c, words, stored, next, scratch)
			}
		})
		benchmarkSets(b, fmt.Sprintf("Int8/%dx%d", rows, cols), 2*rows*cols*Strip, func(s *Set) func() {
			codes, strip := NewCodes(rows, cols), make([]byte, StripBytes(cols))
			for i := range rows {
				s.Quantize(codes, i, a.Row(i), w.Row(0), w.Row(1), nil, scratch)
			}
			s.QuantizeStrip(strip, w, w.Row(1), c.Row(0), nil)
			strips := cycle(strip)
			return func() {
				this, next := strips()
				s.MulCodes(c, codes, this, next)
			}
		})
	}
}

// Here an operation is one value.
func BenchmarkRows(b *testing.B) {
	const cols = 1024
	dst, x, y, codes, scratch := noise(1, cols), noise(1, cols), noise(1, cols), NewCodes(1, cols), Floats(QuantizeScratch(cols))
	benchmarkSets(b, "Norm", cols, func(s *Set) func() { return func() { s.Norm(dst, x, y.Row(0), y.Row(0), 1e-5) } })
	benchmarkSets(b, "Softmax", cols, func(s *Set) func() { return func() { s.Softmax(dst, 1) } })
	benchmarkSets(b, "GELUGate", cols, func(s *Set) func() { return func() { s.GELUGate(dst, x, y) } })
	benchmarkSets(b, "Quantize", cols, func(s *Set) func() {
		return func() { s.Quantize(codes, 0, x.Row(0), y.Row(0), y.Row(0), nil, scratch) }
	})
}
