package kernels

import "math"

// wordNorm is the norm of a block's codes before rounding. Each code then fits 16 bits, and each sum of products 31.
const wordNorm = 32750

// portableWords rounds each row of k values, stride bytes apart, to a block. A lane pairs value j with j+Lanes.
func portableWords(f Format) func(dst Matrix, src []byte, stride, k int) {
	return func(dst Matrix, src []byte, stride, k int) {
		var values [wordDepth]float32
		for i := range dst.Rows {
			Widen(values[:k], src[i*stride:], f)
			squares := 0x1p-100
			for _, x := range values[:k] {
				squares += float64(x) * float64(x)
			}
			step := float32(math.Sqrt(float64(float32(squares)))) * (1.0 / wordNorm)
			code := func(j int) uint32 {
				return uint32(uint16(int16(math.RoundToEven(float64(values[j]) * float64(1/step)))))
			}
			for lane := range dst.Row(i) {
				if dst.Row(i)[lane] = step; lane < k/2 {
					j := lane + lane/Lanes*Lanes
					dst.Row(i)[lane] = math.Float32frombits(code(j) | code(j+Lanes)<<16)
				}
			}
		}
	}
}

// portableTileInt16 is portableTile on blocks, whose steps follow a.Cols lanes of codes.
func portableTileInt16(c, a Matrix, b panels, resume int, _ prefetch) {
	for i := range c.Rows {
		row, out := a.Data[i*a.Stride:], c.Row(i)
		for col := range out {
			column, sum := b.data[col/Lanes*b.panelStride+col%Lanes:], int32(0)
			for k := range a.Cols {
				x, w := int32(math.Float32bits(row[k])), int32(math.Float32bits(column[k*b.stride]))
				sum += int32(int16(x))*int32(int16(w)) + (x>>16)*(w>>16)
			}
			if resume == 0 {
				out[col] = 0
			}
			out[col] += float32(sum) * column[a.Cols*b.stride] * row[a.Cols]
		}
	}
}
