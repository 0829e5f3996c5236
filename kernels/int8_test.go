package kernels

import (
	"encoding/binary"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

// int8Product quantises a and w, and multiplies them.
type int8Product struct {
	set   *Set
	codes Codes
	strip []byte
	c     Matrix
}

func multiplyInt8(t *testing.T, s *Set, r *rand.Rand, a, w Matrix, centre, factor, bias []float32, feedback ...Matrix) int8Product {
	p := int8Product{s, NewCodes(a.Rows, a.Cols), guarded(t, StripBytes(a.Cols)), random(t, r, a.Rows, Strip)}
	p.codes.data, p.codes.units = guarded(t, len(p.codes.data)), guardedFloats(t, a.Rows)
	scratch, reciprocal := guardedFloats(t, QuantizeScratch(a.Cols)), guardedFloats(t, a.Cols)
	for k, f := range factor {
		reciprocal[k] = 1 / f
	}
	for i := range a.Rows {
		s.Quantize(p.codes, i, a.Row(i), centre, factor, nil, scratch)
	}
	s.QuantizeStrip(p.strip, w, reciprocal, bias, feedback)
	s.MulCodes(p.c, p.codes, p.strip, guarded(t, 100))
	return p
}

func (p int8Product) codesAt(row, offset int) []byte {
	if p.set.paired {
		return p.codes.data[row/2*2*p.codes.stride+offset/8*16+row%2*8+offset%8:]
	}
	return p.codes.data[row*p.codes.stride+offset:]
}

func (p int8Product) activation(row, k int) int64 {
	return int64(int8(p.codesAt(row, k/Strip*blockBytes+k%Strip)[0]))
}

func (p int8Product) weight(column, k int) int64 {
	l := p.set.layout
	return int64(int8(p.strip[l.blockAt(column, k/Strip, p.codes.blocks)+l.codeAt(k%Strip)] - l.offset))
}

// expectExact holds the product to the codes multiplied in 64 bits, and returns the largest sum of a group.
func (p int8Product) expectExact(t *testing.T) (largest int64) {
	t.Helper()
	header := make([]float32, 2*Strip)
	Widen(header, p.strip, F32)
	expect(t, p.c, func(i, j int) (float64, float64) {
		var total int64
		for b := range p.codes.blocks {
			var groups [2]int64
			for k := b * Strip; k < (b+1)*Strip; k++ {
				groups[k%4/2] += p.activation(i, k) * p.weight(j, k)
			}
			largest = max(largest, groups[0], -groups[0], groups[1], -groups[1])
			total += (groups[0] + groups[1]) * int64(binary.LittleEndian.Uint16(p.codesAt(i, b*blockBytes+Strip)))
		}
		return float64(float32(float32(total)*p.codes.units[i]*header[j]) + header[Strip+j]), 0
	})
	return largest
}

func (p int8Product) expectBounds(t *testing.T) {
	t.Helper()
	check := func(rows int, code func(row, k int) int64, norm int64) {
		for row := range rows {
			for first := 0; first < p.codes.blocks*Strip; first += Strip {
				var squares [2]int64
				for k := first; k < first+Strip; k += 2 {
					u, v := code(row, k), code(row, k+1)
					squares[k%4/2] += u*u + v*v
					if norm == activationNorm && max(u, -u)+max(v, -v) > 128 {
						t.Fatalf("row %d: codes %d and %d break the pair bound", row, u, v)
					}
				}
				if max(squares[0], squares[1]) > norm*norm {
					t.Fatalf("row %d: squared norms %v break the bound of %d", row, squares, norm)
				}
			}
		}
	}
	check(p.c.Rows, p.activation, activationNorm)
	check(Strip, p.weight, weightNorm)
}

func filled(n int, x float32) []float32 { return slices.Repeat([]float32{x}, n) }

func TestInt8ProductIsExactOnItsCodesAndNearTheRealOne(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, r *rand.Rand) {
		for rows := 1; rows <= 2*TileRows+1; rows++ {
			cols := Strip * (1 + rows%3)
			a, w := random(t, r, rows, cols), random(t, r, Strip, cols)
			centre, factor, bias := random(t, r, 1, cols).Data, guardedFloats(t, cols), random(t, r, 1, Strip).Data
			for k := range factor {
				factor[k] = float32(1-2*r.IntN(2)) * (1 + r.Float32()/4)
			}
			a.Row(0)[r.IntN(cols)] = 33000
			p := multiplyInt8(t, s, r, a, w, centre, factor, bias)
			p.expectBounds(t)
			p.expectExact(t)
			norms := make([]float64, rows)
			for i := range norms {
				squares, _ := product(cols, func(k int) float64 { return math.Pow(a.at(i, k)-float64(centre[k]), 2) })
				norms[i] = math.Sqrt(squares)
			}
			expect(t, p.c, func(i, j int) (float64, float64) {
				sum, _ := product(cols, func(k int) float64 { return (a.at(i, k) - float64(centre[k])) * w.at(j, k) })
				// Codes of about 25 carry noise of 1/sqrt(12) on either side, and weights have unit variance.
				return sum + float64(bias[j]), 5 * norms[i] * math.Sqrt(2.0/12) / 25
			})
		}
	})
}

// unrotated returns the row whose blocks each rotate to y.
func unrotated(cols int, y func(k int) float64) []float32 {
	row := make([]float32, Strip)
	for i := range row {
		sum, _ := product(Strip, func(k int) float64 { return y(k) * float64(1-2*(bits.OnesCount(uint(i&k))%2)) })
		row[i] = float32(sum / Strip)
	}
	return slices.Repeat(row, cols/Strip)
}

// Sums are largest when activations and weights point the same way, so both get the same rows: n equal
// values in each group, from a lone one that meets the pair bound to 32 that meet the norm bound.
func TestInt8ProductCannotOverflow(t *testing.T) {
	cols := 4096
	if testing.Short() {
		cols = 4 * Strip
	}
	eachSet(t, func(t *testing.T, s *Set, r *rand.Rand) {
		w := random(t, r, Strip, cols)
		for j := range Strip {
			copy(w.Row(j), unrotated(cols, func(k int) float64 {
				if inGroup := k%Lanes*2 + k/Lanes%2; inGroup > j/2 {
					return 0
				}
				return float64(1 - 2*(j%2))
			}))
		}
		var largest int64
		for _, rows := range []Matrix{w.Slice(0, 10), w.Slice(Strip-4, Strip)} {
			p := multiplyInt8(t, s, r, rows, w, filled(cols, 0), filled(cols, 1), filled(Strip, 0))
			p.expectBounds(t)
			largest = max(largest, p.expectExact(t))
		}
		if largest < 31000 {
			t.Errorf("the largest sum was %d: these inputs no longer come near the limit", largest)
		}
	})
}

func TestQuantizingKeepsTheBoundsAtAnyMagnitude(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, r *rand.Rand) {
		const cols = 2 * Strip
		for _, magnitude := range []float64{0, 1e-40, 1e-22, 1e-12, 1, 1e12} {
			w := random(t, r, Strip, cols)
			for j := range Strip {
				for k := range cols {
					w.Row(j)[k] *= float32(magnitude * math.Exp(r.NormFloat64()*float64(j%4)))
				}
			}
			p := multiplyInt8(t, s, r, w.Slice(0, 8), w, filled(cols, 0), filled(cols, 1), filled(Strip, 1))
			p.expectBounds(t)
			p.expectExact(t)
		}
	})
}

func TestQuantizeReportsRowsThatAreNotFinite(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, r *rand.Rand) {
		for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 3e38} {
			x := random(t, r, 1, 2*Strip).Data
			x[r.IntN(len(x))] = float32(bad)
			step := s.Quantize(NewCodes(1, len(x)), 0, x, filled(len(x), 0), filled(len(x), 1), nil, make([]float32, QuantizeScratch(len(x))))
			if step < math.MaxFloat32 {
				t.Errorf("a row with %v has the step %v", bad, step)
			}
		}
	})
}

func TestInt8ProductHasTheSameBitsInEverySet(t *testing.T) {
	run := func(s *Set) []float32 {
		r := rand.New(rand.NewPCG(3, 4))
		const cols = 5 * Strip
		vectors := random(t, r, 3, cols)
		p := multiplyInt8(t, s, r, random(t, r, 11, cols), random(t, r, Strip, cols), vectors.Row(0), vectors.Row(1), vectors.Row(2)[:Strip])
		return p.c.Data
	}
	want := asBytes(run(&portable))
	eachSet(t, func(t *testing.T, s *Set, _ *rand.Rand) {
		if !slices.Equal(asBytes(run(s)), want) {
			t.Error("differs from the portable set")
		}
	})
}

// correlated returns rows that lie near a few directions, and their damped products once rotated.
func correlated(t *testing.T, s *Set, r *rand.Rand, rows, cols int) (x, h Matrix) {
	x, h = random(t, r, rows, cols), padded(cols, cols)
	s.Mul(x, random(t, r, rows, 4), random(t, r, 4, cols))
	for i := range rows {
		y := s.Rotate(x.Row(i), filled(cols, 0), filled(cols, 1), make([]float32, QuantizeScratch(cols)))
		for j := range cols {
			h.Row(j)[j] += Strip / 4
			for k := range cols {
				h.Row(j)[k] += y[j] * y[k]
			}
		}
	}
	return x, h
}

func TestFactorRebuildsItsMatrix(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, r *rand.Rand) {
		_, h := correlated(t, s, r, 8, Strip)
		u := clone(h)
		s.Factor(u)
		diagonal := make([]float64, Strip)
		for i := range Strip {
			above, _ := product(i, func(k int) float64 { return u.at(k, i) * diagonal[k] * u.at(k, i) })
			diagonal[i] = h.at(i, i) - above
			for j := i; j < Strip; j++ {
				got, _ := product(i+1, func(k int) float64 { return u.at(k, i) * diagonal[k] * u.at(k, j) })
				if math.Abs(got-h.at(i, j)) > Strip*epsilon*math.Sqrt(h.at(i, i)*h.at(j, j)) {
					t.Fatalf("[%d,%d] = %v, want %v", i, j, got, h.at(i, j))
				}
			}
		}
	})
}

func TestFeedbackCancelsWeightErrorsAndKeepsTheBounds(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, r *rand.Rand) {
		const rows, cols = 8, 2 * Strip
		x, h := correlated(t, s, r, rows, cols)
		s.Factor(h)
		w, zeros, ones := random(t, r, Strip, cols), filled(cols, 0), filled(cols, 1)
		weightError := func(feedback ...Matrix) (squares float64) {
			p, steps := multiplyInt8(t, s, r, x, w, zeros, ones, zeros[:Strip], feedback...), make([]float32, Strip)
			p.expectBounds(t)
			Widen(steps, p.strip, F32)
			for i := range rows {
				y := s.Rotate(x.Row(i), zeros, ones, make([]float32, QuantizeScratch(cols)))
				for j, step := range steps {
					off, _ := product(cols, func(k int) float64 {
						return x.at(i, k)*w.at(j, k) - float64(y[k]*step)*float64(p.weight(j, k/Strip*Strip+codePlace(k%Strip)))
					})
					squares += off * off
				}
			}
			return squares
		}
		if plain, fed := weightError(), weightError(h); fed > plain/4 {
			t.Errorf("feedback took the squared error from %g to %g", plain, fed)
		}
		for i := range h.Data { // feedback that runs away must still end within the bounds
			h.Data[i] = float32(r.NormFloat64())
		}
		weightError(h)
	})
}
