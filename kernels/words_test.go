package kernels

import (
	"hash/crc32"
	"math"
	"math/rand/v2"
	"testing"

	"golang.org/x/sys/cpu"
)

func eachSetWithWords(t *testing.T, test func(t *testing.T, s *Set, r *rand.Rand)) {
	eachSet(t, func(t *testing.T, s *Set, r *rand.Rand) {
		if s.tileInt16 == nil || cpu.IsBigEndian {
			t.Skip("this set has no 16-bit products")
		}
		test(t, s, r)
	})
}

func mulWords(t *testing.T, s *Set, c, a Matrix, w Weights) {
	words := Dense(guardedFloats(t, a.Rows*WordCols(a.Cols)), a.Rows, WordCols(a.Cols))
	for i := range a.Rows {
		s.Words(words.Row(i), a.Row(i))
	}
	s.MulWords(c, words, w, guarded(t, 100), guardedFloats(t, (w.Rows+Lanes)*WordCols(min(a.Cols, wordDepth))))
}

func euclidean(x []float32) (norm float64) {
	for _, v := range x {
		norm = math.Hypot(norm, float64(v))
	}
	return norm
}

// Rounding errors are uniform within a step, which is a row's norm over wordNorm at most. Those of both sides then add up
// to 0.41 of the two norms over wordNorm, and five times that is allowed.
func expectWordProduct(t *testing.T, c, a, w Matrix) {
	t.Helper()
	expect(t, c, func(i, j int) (float64, float64) {
		sum, _ := product(a.Cols, func(k int) float64 { return a.at(i, k) * w.at(j, k) })
		return sum, 2*euclidean(a.Row(i))*euclidean(w.Row(j))/wordNorm + 1e-18
	})
}

func TestMulWordsInEveryFormat(t *testing.T) {
	eachSetWithWords(t, func(t *testing.T, s *Set, r *rand.Rand) {
		for f := F32; f <= BF16; f++ {
			for rows := 1; rows <= 2*TileRows+1; rows++ {
				cols, depth := Lanes*(1+rows%4), []int{Strip, wordDepth, wordDepth + Strip}[rows%3]
				c, a, w := random(t, r, rows, cols), random(t, r, rows, depth), random(t, r, cols, depth)
				mulWords(t, s, c, a, store(t, w, f))
				expectWordProduct(t, c, a, w)
			}
		}
	})
}

func TestMulWordsOverflowsOnNoRows(t *testing.T) {
	eachSetWithWords(t, func(t *testing.T, s *Set, r *rand.Rand) {
		c, a := random(t, r, Lanes, Lanes), random(t, r, Lanes, wordDepth)
		for k := range wordDepth {
			a.Row(0)[k], a.Row(1)[k], a.Row(2)[k], a.Row(3)[k], a.Row(4)[k], a.Row(5)[k] = 0, 0, 0, 1, -1, 1e-30
		}
		a.Row(1)[7], a.Row(2)[7], a.Row(6)[500] = 1, -1, 33000
		mulWords(t, s, c, a, store(t, a, F32)) // each row also meets itself, for the largest sum that there is
		for i := range c.Rows {
			for j := range c.Cols {
				// Equal values round alike, so their errors add up: the bound is half a step in each of a block's values.
				want, _ := product(wordDepth, func(k int) float64 { return a.at(i, k) * a.at(j, k) })
				if off := math.Abs(c.at(i, j) - want); !(off <= math.Sqrt(wordDepth)*euclidean(a.Row(i))*euclidean(a.Row(j))/wordNorm+1e-18) {
					t.Errorf("[%d,%d] = %v, want %v", i, j, c.at(i, j), want)
				}
			}
		}
	})
}

func TestMulWordsHidesNoValueThatItCannotHold(t *testing.T) {
	eachSetWithWords(t, func(t *testing.T, s *Set, r *rand.Rand) {
		c, a, w := random(t, r, 3, Lanes), random(t, r, 3, Strip), random(t, r, Lanes, Strip)
		a.Row(0)[1], a.Row(1)[2], a.Row(2)[3] = float32(math.NaN()), float32(math.Inf(-1)), 1e30
		mulWords(t, s, c, a, store(t, w, F16))
		for i := range c.Rows {
			if x := c.Row(i)[0]; x-x == 0 {
				t.Errorf("row %d gave %v", i, x)
			}
		}
	})
}

func TestVectorSetsGiveTheSameBitsInWords(t *testing.T) {
	const want = 0x06e7251f
	eachSetWithWords(t, func(t *testing.T, s *Set, r *rand.Rand) {
		if s == &portable {
			t.Skip("plain Go rounds differently")
		}
		const depth = wordDepth + Strip
		c, x := Dense(make([]float32, 7*Strip), 7, Strip), Dense(make([]float32, Strip*depth), Strip, depth)
		for i := range x.Data {
			x.Data[i] = float32(r.IntN(1<<20)-1<<19) / (1 << 17)
		}
		mulWords(t, s, c, x.Slice(0, c.Rows), store(t, clone(x), F16))
		if got := crc32.ChecksumIEEE(asBytes(c.Data)); got != want {
			t.Errorf("checksum %#x, want %#x", got, want)
		}
	})
}
