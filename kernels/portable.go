package kernels

import "math"

var portable = Set{
	Name: "portable",
	routines: routines{
		tile:          portableTile,
		transposeF32:  portableTransposer(F32),
		transposeF16:  portableTransposer(F16),
		transposeBF16: portableTransposer(BF16),
		wordsF32:      portableWords(F32),
		wordsF16:      portableWords(F16),
		wordsBF16:     portableWords(BF16),
		norm:          portableNorm,
		softmax:       portableSoftmax,
		add:           portableElementwise(func(a, b float32) float32 { return a + b }),
		max:           portableElementwise(func(a, b float32) float32 { return max(a, b) }),
		geluGate:      portableElementwise(func(a, b float32) float32 { return GELU(a) * b }),
		rope:          portableRoPE,
		rotate:        portableRotate,
		round:         portableRound,
		read:          portableRead,
		peakF32:       portablePeakF32,
	},
	tileInt8:  portableTileInt8,
	peakInt8:  portablePeakInt8,
	tileInt16: portableTileInt16,
	layout:    offsetBytes,
	narrow:    true,
	supported: true,
}

// portableTile sets c to a times b, or adds that to c when resume is 1. It takes eight columns at a time,
// as many sums as every architecture keeps in registers.
func portableTile(c, a Matrix, b panels, resume int, _ prefetch) {
	for col := 0; col < c.Cols; col += 8 {
		panel := b.data[col/Lanes*b.panelStride+col%Lanes:]
		for i := range c.Rows {
			out := (*[8]float32)(c.Row(i)[col:])
			if resume == 0 {
				*out = [8]float32{}
			}
			s0, s1, s2, s3, s4, s5, s6, s7 := out[0], out[1], out[2], out[3], out[4], out[5], out[6], out[7]
			at := 0
			for _, x := range a.Row(i) {
				w := panel[at : at+8 : at+8]
				s0, s1, s2, s3 = s0+x*w[0], s1+x*w[1], s2+x*w[2], s3+x*w[3]
				s4, s5, s6, s7 = s4+x*w[4], s5+x*w[5], s6+x*w[6], s7+x*w[7]
				at += b.stride
			}
			*out = [8]float32{s0, s1, s2, s3, s4, s5, s6, s7}
		}
	}
}

// portableTransposer makes a panel of Lanes rows of k values, stride bytes apart.
func portableTransposer(f Format) func(dst []float32, src []byte, stride, k int) {
	return func(dst []float32, src []byte, stride, k int) {
		var values [Lanes]float32
		for first := 0; first < k; first += Lanes {
			for row := range Lanes {
				Widen(values[:], src[row*stride+first*f.Size():], f)
				for j, x := range values {
					dst[(first+j)*Lanes+row] = x
				}
			}
		}
	}
}

func portableNorm(dst, src Matrix, gain, bias []float32, epsilon, share float32) {
	for i := range dst.Rows {
		var sum, squares float64
		row, out := src.Row(i), dst.Row(i)
		for _, x := range row {
			sum += float64(x)
		}
		mean := float32(sum) * share
		for _, x := range row {
			squares += float64(x-mean) * float64(x-mean)
		}
		scale := float32(1 / math.Sqrt(squares*float64(share)+float64(epsilon)))
		for j, x := range row {
			out[j] = (x-mean)*scale*gain[j] + bias[j]
		}
	}
}

func portableSoftmax(x Matrix, scale float32) {
	for i := range x.Rows {
		row, top, sum := x.Row(i), float32(math.Inf(-1)), 0.0
		for _, v := range row {
			top = max(top, v)
		}
		for j, v := range row {
			weight := math.Exp(float64((v - top) * scale))
			if weight < 0x1p-64 {
				weight = 0
			}
			row[j], sum = float32(weight), sum+weight
		}
		for j := range row {
			row[j] /= float32(sum)
		}
	}
}

func portableElementwise(f func(a, b float32) float32) func(dst, a, b Matrix) {
	return func(dst, a, b Matrix) {
		for i := range dst.Rows {
			out, y := dst.Row(i), b.Row(i)
			for j, x := range a.Row(i) {
				out[j] = f(x, y[j])
			}
		}
	}
}

// GELU is the erf form of the activation, on one value.
func GELU(x float32) float32 { return x * float32(math.Erfc(float64(x)/-math.Sqrt2)/2) }

func portableRoPE(x, table Matrix) {
	const half = Strip / 2
	for i := range x.Rows {
		row, turn := x.Row(i), table.Row(i)
		for j := range half {
			low, high, cos, sin := row[j], row[half+j], turn[j], turn[half+j]
			row[j], row[half+j] = low*cos-high*sin, high*cos+low*sin
		}
	}
}
