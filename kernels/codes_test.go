package kernels

import (
	"math/rand/v2"
	"testing"
)

func TestAnyRangeOfCodesMultipliesAsInTheWhole(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, r *rand.Rand) {
		const cols = 2 * Strip
		for _, rows := range []int{1, 2, 2*TileRows + 2} {
			p := multiplyInt8(t, s, r, random(t, r, rows, cols), random(t, r, Strip, cols), filled(cols, 0), filled(cols, 1), filled(Strip, 1))
			for first := range rows {
				for _, n := range []int{1, (rows - first + 1) / 2, rows - first} {
					c := random(t, r, n, Strip)
					s.MulCodes(c, p.codes.From(first/2).From(first-first/2), p.strip, nil)
					expect(t, c, func(i, j int) (float64, float64) { return p.c.at(first+i, j), 0 })
				}
			}
		}
	})
}
