package kernels

import "math"

// agreesWith runs every kernel of both sets on one small input. It catches a hypervisor or an emulator that
// advertises instructions which it gets wrong.
func (s *Set) agreesWith(reference *Set) bool {
	got, want := s.probe(), reference.probe()
	if s.tileInt16 != nil {
		got, want = append(got, s.probeWords()...), append(want, reference.probeWords()...)
	}
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= 1e-4*(1+math.Abs(float64(want[i])))) {
			return false
		}
	}
	return true
}

// probeInputs returns a matrix, and bytes that are a moderate number in every format.
func probeInputs() (input Matrix, stored []byte) {
	input, stored = Dense(make([]float32, Strip*Strip), Strip, Strip), make([]byte, 4*Lanes*Lanes)
	for i := range input.Data {
		input.Data[i] = float32(i*37%101-50) / 32
	}
	for i := range stored {
		stored[i] = byte(0x38 + i*5%7)
	}
	return input, stored
}

func (s *Set) probeWords() []float32 {
	input, stored := probeInputs()
	a, results := Dense(make([]float32, WordCols(Strip)), 1, WordCols(Strip)), Dense(make([]float32, 3*Lanes), 3, Lanes)
	s.Words(a.Data, input.Row(0))
	for f := F32; f <= BF16; f++ {
		w := Weights{Data: stored, Format: f, Rows: Lanes, Cols: Strip, Stride: 3}
		s.MulWords(results.Slice(int(f), int(f)+1), a, w, nil, make([]float32, 2*Lanes*a.Cols))
	}
	return results.Data
}

func (s *Set) probe() []float32 {
	input, stored := probeInputs()
	const operations = 6
	results, scratch := Dense(make([]float32, operations*TileRows*Strip), operations*TileRows, Strip), make([]float32, WeightScratch)
	result := func(i int) Matrix { return results.Slice(i*TileRows, (i+1)*TileRows) }
	a, b := input.Slice(0, TileRows), input.Slice(TileRows, 2*TileRows)

	for f := F32; f <= BF16; f++ {
		w := Weights{Data: stored, Format: f, Rows: Lanes, Cols: Lanes, Stride: Lanes}
		s.MulWeights(result(0).Columns(int(f)*Lanes, Lanes), a.Columns(0, Lanes), w, nil, scratch)
	}
	s.Norm(result(1), a, b.Row(0), b.Row(1), 1e-5)
	s.Add(result(2), a, b)
	s.Softmax(result(2), 0.5)
	s.GELUGate(result(3), a, b)
	s.Max(result(4), a, b)
	s.RoPE(result(4), b)

	codes, strip := NewCodes(TileRows, Strip), make([]byte, StripBytes(Strip))
	for i := range TileRows {
		s.Quantize(codes, i, a.Row(i), b.Row(0), b.Row(1), nil, scratch)
	}
	s.QuantizeStrip(strip, input, b.Row(1), b.Row(2), nil)
	s.MulCodes(result(5), codes, strip, nil)
	return results.Data
}
