package kernels

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestPeaksCountTheProductsOfTheirInstructions(t *testing.T) {
	// Sums, then the products of one instruction in fp32 and in int8, as the instruction sets define them.
	want := map[string][3]int{
		"portable": {8, 1, 2}, // int8 has half as many sums, of four products
		"avx2":     {12, 8, 32}, "avxvnni": {12, 8, 32}, "avx512bw": {24, 16, 64}, "avx512": {24, 16, 64},
		"neon": {24, 4, 8}, "dotprod": {24, 4, 16}, "i8mm": {24, 4, 32},
	}
	eachSet(t, func(t *testing.T, s *Set, _ *rand.Rand) {
		for i, peak := range []Peak{s.PeakF32(), s.PeakInt8()} {
			if operations := 2 * 4 * want[s.Name][0] * want[s.Name][1+i]; peak.Operations != operations {
				t.Errorf("peak %d counts %d operations a turn; want %d", i, peak.Operations, operations)
			}
			once, thrice := guardedFloats(t, peakSums), guardedFloats(t, peakSums)
			peak.loop(once, peak.factors, 1)
			peak.loop(thrice, peak.factors, 3)
			for j := range once {
				if i == 0 && thrice[j] != 3*once[j] || i == 1 && math.Float32bits(thrice[j]) != 3*math.Float32bits(once[j]) {
					t.Fatalf("peak %d: three turns do not triple sum %d", i, j)
				}
			}
		}
	})
}

func TestReadTakesEveryValueOnce(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, r *rand.Rand) {
		for _, n := range []int{Strip, 7 * Strip} {
			x, want := guardedFloats(t, n), uint32(0)
			for i := range x {
				x[i] = r.Float32()
				want ^= math.Float32bits(x[i])
			}
			if got := s.Read(x); got != want {
				t.Errorf("%d values gave %x; want %x", n, got, want)
			}
		}
	})
}
