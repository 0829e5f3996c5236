package kernels

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/x448/float16"
)

// The conformance suite holds every set to float64 arithmetic written out here.

const epsilon = 0x1p-24

// eachSet runs a test on every set, and skips visibly those that this CPU lacks.
func eachSet(t *testing.T, test func(t *testing.T, s *Set, r *rand.Rand)) {
	for _, s := range all() {
		t.Run(s.Name, func(t *testing.T) {
			if !s.supported {
				t.Skip("this CPU lacks the instructions")
			}
			test(t, s, rand.New(rand.NewPCG(1, 2)))
		})
	}
}

// gap fills what lies between a test matrix's rows. No kernel may read it into a result, or overwrite it.
var gap = float32(math.NaN())

// random returns a matrix with gaps between its rows, whose last value touches an unmapped page.
func random(t testing.TB, r *rand.Rand, rows, cols int) Matrix {
	m := Matrix{Rows: rows, Cols: cols, Stride: cols + r.IntN(3)}
	m.Data = guardedFloats(t, (rows-1)*m.Stride+cols)
	for i := range m.Data {
		if m.Data[i] = gap; i%m.Stride < cols {
			m.Data[i] = float32(r.NormFloat64())
		}
	}
	return m
}

func guardedFloats(t testing.TB, n int) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(&guarded(t, 4*n)[0])), n)
}

func clone(m Matrix) Matrix {
	m.Data = slices.Clone(m.Data)
	return m
}

func (m Matrix) at(i, j int) float64 { return float64(m.Data[i*m.Stride+j]) }

// expect holds each element to want, which also says how far off it may be, and checks that the gaps are intact.
func expect(t *testing.T, got Matrix, want func(i, j int) (value, tolerance float64)) {
	t.Helper()
	for at, x := range got.Data {
		i, j := at/got.Stride, at%got.Stride
		if j >= got.Cols {
			if x == x {
				t.Fatalf("%dx%d: wrote past the end of row %d", got.Rows, got.Cols, i)
			}
		} else if value, tolerance := want(i, j); !(math.Abs(float64(x)-value) <= tolerance) {
			t.Fatalf("%dx%d: [%d,%d] = %v, want %v within %.2g", got.Rows, got.Cols, i, j, x, value, tolerance)
		}
	}
}

// product is the oracle for a sum of n terms, with the error that rounding each to float32 can add up to.
func product(n int, term func(k int) float64) (sum, tolerance float64) {
	for k := range n {
		sum += term(k)
		tolerance += math.Abs(term(k))
	}
	return sum, tolerance * epsilon * (4 + math.Sqrt(float64(n)))
}

// store rounds m to a format, in place, and returns it as stored weights.
func store(t testing.TB, m Matrix, f Format) Weights {
	data := guarded(t, len(m.Data)*f.Size())
	for i, x := range m.Data {
		switch f {
		case F16:
			half := float16.Fromfloat32(x)
			binary.LittleEndian.PutUint16(data[2*i:], half.Bits())
			m.Data[i] = half.Float32()
		case BF16:
			binary.LittleEndian.PutUint16(data[2*i:], uint16(math.Float32bits(x)>>16))
			m.Data[i] = math.Float32frombits(math.Float32bits(x) &^ 0xffff)
		default:
			binary.LittleEndian.PutUint32(data[4*i:], math.Float32bits(x))
		}
	}
	return Weights{data, f, m.Rows, m.Cols, m.Stride}
}

func TestMulWeightsInEveryFormat(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, r *rand.Rand) {
		for f := F32; f <= BF16; f++ {
			for rows := 1; rows <= 2*TileRows+1; rows++ {
				cols, depth := Lanes*(1+rows%4), []int{Lanes, 3 * Lanes, weightDepth + Lanes}[rows%3]
				c, a, w := random(t, r, rows, cols), random(t, r, rows, depth), random(t, r, cols, depth)
				w.Data[0] = 3e-6 // subnormal in F16
				s.MulWeights(c, a, store(t, w, f), guarded(t, 100), guardedFloats(t, cols*min(depth, weightDepth)))
				expect(t, c, func(i, j int) (float64, float64) {
					return product(depth, func(k int) float64 { return a.at(i, k) * w.at(j, k) })
				})
			}
		}
	})
}

func TestMulOnEveryTail(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, r *rand.Rand) {
		for rows := 1; rows <= TileRows+1; rows++ {
			for cols := Lanes; cols <= Strip+Lanes; cols += Lanes {
				for _, depth := range []int{1, 2, 3, 4, 9, 97 + rows} {
					c, a, b := random(t, r, rows, cols), random(t, r, rows, depth), random(t, r, depth, cols)
					s.Mul(c, a, b)
					expect(t, c, func(i, j int) (float64, float64) {
						return product(depth, func(k int) float64 { return a.at(i, k) * b.at(k, j) })
					})
				}
			}
		}
	})
}

func TestMulTransposedOnEveryTail(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, r *rand.Rand) {
		for keys := Lanes; keys <= 2*Strip+Lanes; keys += Lanes {
			rows := keys / Lanes
			c, a, b := random(t, r, rows, keys), random(t, r, rows, Strip), random(t, r, keys, Strip)
			transposed := guardedFloats(t, keys*Strip)
			s.Transpose(transposed, b)
			s.MulTransposed(c, a, transposed)
			expect(t, c, func(i, j int) (float64, float64) {
				return product(Strip, func(k int) float64 { return a.at(i, k) * b.at(j, k) })
			})
		}
	})
}

func TestNormSurvivesOutliersAndOffsets(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, r *rand.Rand) {
		for _, cols := range []int{Strip, 3 * Strip, 1024} {
			dst, src, gain, bias := random(t, r, 4, cols), random(t, r, 4, cols), random(t, r, 1, cols), random(t, r, 1, cols)
			src.Row(1)[7] = 33000
			clear(src.Row(2))
			for j := range cols {
				src.Row(3)[j] += 1000
			}
			s.Norm(dst, src, gain.Data, bias.Data, 1e-5)
			var means, meanErrors, deviations [4]float64
			for i := range means {
				means[i], meanErrors[i] = product(cols, func(k int) float64 { return src.at(i, k) / float64(cols) })
				variance, _ := product(cols, func(k int) float64 { return math.Pow(src.at(i, k)-means[i], 2) / float64(cols) })
				deviations[i] = math.Sqrt(variance + 1e-5)
			}
			expect(t, dst, func(i, j int) (float64, float64) {
				y := (src.at(i, j) - means[i]) / deviations[i] * gain.at(0, j)
				return y + bias.at(0, j), 16*epsilon*(math.Abs(y)+math.Abs(bias.at(0, j))) + meanErrors[i]/deviations[i]*math.Abs(gain.at(0, j))
			})
		}
	})
}

func TestSoftmaxIsStableAndMasksExactly(t *testing.T) {
	masked := float32(math.Inf(-1))
	eachSet(t, func(t *testing.T, s *Set, r *rand.Rand) {
		for cols := Lanes; cols <= 9*Lanes; cols += Lanes {
			x := random(t, r, 3, cols)
			for j := range cols {
				x.Row(0)[j] *= 20
				x.Row(1)[j] += 4500
				x.Row(2)[j] *= 1e9
			}
			x.Row(0)[0], x.Row(1)[cols-1] = masked, masked
			in := clone(x)
			s.Softmax(x, 0.125)
			expect(t, x, func(i, j int) (float64, float64) {
				top := float64(slices.Max(in.Row(i)))
				sum, _ := product(cols, func(k int) float64 { return math.Exp((in.at(i, k) - top) / 8) })
				exponent := (in.at(i, j) - top) / 8
				p := math.Exp(exponent) / sum
				return p, p * epsilon * (16 - 3*max(exponent, -100))
			})

			wide := random(t, r, 1, cols+3*Lanes)
			for j := range wide.Data {
				wide.Data[j] = masked
			}
			copy(wide.Data[Lanes:], in.Row(0))
			s.Softmax(wide, 0.125)
			if !slices.Equal(wide.Data[Lanes:][:cols], x.Row(0)) {
				t.Fatalf("%d columns: masked keys at the ends changed the bits", cols)
			}
		}
	})
}

func TestElementwiseOperations(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, r *rand.Rand) {
		for cols := Lanes; cols <= 9*Lanes; cols += Lanes {
			dst, a, b := random(t, r, 3, cols), random(t, r, 3, cols), Repeat(random(t, r, 1, cols).Data, 3)
			for j := range cols {
				a.Row(1)[j] *= 4
				a.Row(2)[j] *= 30000
			}
			s.Add(dst, a, b)
			expect(t, dst, func(i, j int) (float64, float64) { return float64(float32(a.at(i, j) + b.at(i, j))), 0 })
			before, choices := clone(dst), []uint8{3, 0, 1}
			s.AddChosen(dst, a, choices)
			expect(t, dst, func(i, j int) (float64, float64) {
				if choices[i] == 0 {
					return before.at(i, j), 0
				}
				return float64(float32(before.at(i, j) + a.at(int(choices[i])-1, j))), 0
			})
			s.Max(dst, a, b)
			expect(t, dst, func(i, j int) (float64, float64) { return max(a.at(i, j), b.at(i, j)), 0 })
			s.GELUGate(dst, a, b)
			expect(t, dst, func(i, j int) (float64, float64) {
				y := a.at(i, j) * (1 + math.Erf(a.at(i, j)/math.Sqrt2)) / 2
				return y * b.at(i, j), math.Abs(b.at(i, j)) * (3e-7 + 4*epsilon*math.Abs(y))
			})
		}
	})
}

func TestRoPEMultipliesComplexNumbers(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, r *rand.Rand) {
		x, table := random(t, r, 3, Strip), random(t, r, 3, Strip)
		in := clone(x)
		s.RoPE(x, table)
		expect(t, x, func(i, j int) (float64, float64) {
			z := complex(in.at(i, j%32), in.at(i, j%32+32)) * complex(table.at(i, j%32), table.at(i, j%32+32))
			return []float64{real(z), imag(z)}[j/32], 4 * epsilon * math.Hypot(real(z), imag(z))
		})
	})
}

func TestBadShapesPanicBeforeAssemblyRuns(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, r *rand.Rand) {
		good := random(t, r, Strip, Strip)
		short := good
		short.Data = short.Data[1:]
		for name, call := range map[string]func(){
			"Add":           func() { s.Add(good, good, short) },
			"Mul":           func() { s.Mul(good, good, short) },
			"MulTransposed": func() { s.MulTransposed(good, good, good.Data[:100]) },
			"MulWeights":    func() { s.MulWeights(good, good, Weights{nil, F16, Strip, Strip, Strip}, nil, nil) },
			"Words":         func() { s.Words(good.Row(0)[:Strip/2], good.Row(1)) },
			"MulWords":      func() { s.MulWords(good, good, Weights{nil, F16, Strip, Strip, Strip}, nil, nil) },
			"MulCodes":      func() { s.MulCodes(good, NewCodes(1, Strip), make([]byte, StripBytes(Strip)), nil) },
			"Norm":          func() { s.Norm(good, good, nil, nil, 0) },
			"Softmax":       func() { s.Softmax(good.Columns(0, 17), 1) },
			"RoPE":          func() { s.RoPE(good, short) },
		} {
			func() {
				defer func() {
					if got := recover(); got != "kernels: bad shapes for "+name {
						t.Errorf("%s: recovered %v", name, got)
					}
				}()
				call()
			}()
		}
	})
}
