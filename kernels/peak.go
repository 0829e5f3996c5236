package kernels

import (
	"math"
	"slices"
)

const (
	peakSums    = 24 * Lanes // floats that the sums of any set fit in
	readStreams = 4
)

// A Peak is a loop of a set's own multiply instructions that touches no memory. No tile can outrun it.
type Peak struct {
	// Operations counts the multiplications and the additions of one turn.
	Operations int

	loop    func(sums, x []float32, turns int)
	factors []float32
}

// Run does that many turns.
func (p Peak) Run(turns int) { p.loop(make([]float32, peakSums), p.factors, turns) }

// PeakF32 returns the loop for the multiplications of MulWeights.
func (s *Set) PeakF32() Peak {
	return newPeak(s.peakF32, 1, func(sum float32) int { return int(sum) })
}

// PeakInt8 returns the loop for the multiplications of MulCodes.
func (s *Set) PeakInt8() Peak {
	// No sum of one turn reaches 256, so its bytes add up to it whatever its width.
	return newPeak(s.peakInt8, math.Float32frombits(0x01010101), func(sums float32) int {
		return int(math.Float32bits(sums) * 0x01010101 >> 24)
	})
}

// newPeak has the loop count its own work: on factors of one, its sums add up to the number of products.
func newPeak(loop func(sums, x []float32, turns int), one float32, products func(sum float32) int) Peak {
	p, sums := Peak{loop: loop, factors: slices.Repeat([]float32{one}, 2*Lanes)}, make([]float32, peakSums)
	loop(sums, p.factors, 1)
	for _, sum := range sums {
		p.Operations += 2 * products(sum)
	}
	return p
}

// Read reads x, whose length Strip divides, as fast as the set can. It returns the exclusive or of its bits.
func (s *Set) Read(x []float32) (bits uint32) {
	require(len(x) > 0 && len(x)%(readStreams*Lanes) == 0, "Read")
	sum := make([]float32, Lanes)
	s.read(sum, Dense(x, readStreams, len(x)/readStreams))
	for _, lane := range sum {
		bits ^= math.Float32bits(lane)
	}
	return bits
}

// portablePeakF32 has as many sums as portableTile. Swapping the factors keeps the products in the loop.
func portablePeakF32(sums, x []float32, turns int) {
	a, b, w0, w1, w2, w3 := x[0], x[1], x[2], x[3], x[4], x[5]
	var s0, s1, s2, s3, s4, s5, s6, s7 float32
	for range 4 * turns {
		s0, s1, s2, s3 = s0+a*w0, s1+a*w1, s2+a*w2, s3+a*w3
		s4, s5, s6, s7 = s4+b*w0, s5+b*w1, s6+b*w2, s7+b*w3
		a, b = b, a
	}
	copy(sums, []float32{s0, s1, s2, s3, s4, s5, s6, s7})
}

// portablePeakInt8 multiplies the quarters of a uint64, as addBlock does.
func portablePeakInt8(sums, x []float32, turns int) {
	code := func(i int) uint64 { return uint64(uint8(math.Float32bits(x[i]))) }
	const quarters = 0x0001000100010001
	a, b, w0, w1 := code(0), code(1), code(2)*quarters, code(3)*quarters
	var s0, s1, s2, s3 uint64
	for range 4 * turns {
		s0, s1, s2, s3 = s0+a*w0, s1+a*w1, s2+b*w0, s3+b*w1
		a, b = b, a
	}
	for i, s := range [...]uint64{s0, s1, s2, s3} {
		sums[2*i], sums[2*i+1] = math.Float32frombits(uint32(s)), math.Float32frombits(uint32(s>>32))
	}
}

func portableRead(sum []float32, x Matrix) {
	var bits uint32
	a, b, c, d := x.Row(0), x.Row(1), x.Row(2), x.Row(3)
	for i := range a {
		bits ^= math.Float32bits(a[i]) ^ math.Float32bits(b[i]) ^ math.Float32bits(c[i]) ^ math.Float32bits(d[i])
	}
	sum[0] = math.Float32frombits(bits)
}
