package kernels

import (
	"encoding/binary"
	"math"
)

// Activations and weights are quantised alike: blocks of Strip values are turned by a Hadamard matrix, which
// spreads outliers and keeps products, and are rounded to int8 codes that keep two bounds.
//
//   - Norm bound: a block's codes form two groups of 32, and a group of activations times a group of weights is
//     at most activationNorm*weightNorm by Cauchy-Schwarz. That fits 16 bits, so a tile may sum 32 products
//     before it widens them.
//   - Pair bound: adjacent activation codes have |a| + |b| <= 128, so VPMADDUBSW cannot saturate.
//
// Code 4j+i of a block is its rotated value 16i+j. Codes 4j and 4j+1 are a pair of the first group, and codes
// 4j+2 and 4j+3 one of the second.
const (
	activationNorm = 190
	weightNorm     = math.MaxInt16 / activationNorm
	roundingSlack  = 3   // rounding 32 values lengthens them by at most sqrt(32)/2
	pairLimit      = 127 // before rounding

	blockBytes   = Strip + 8 // the codes, the scale, the correction
	smallestStep = 1e-12     // squares of values much finer would underflow
)

// Codes are quantised rows. A value is its code, times its block's integer scale, times its row's unit.
type Codes struct {
	data           []byte
	units          []float32
	blocks, stride int
}

// NewCodes returns room for rows of up to cols values.
func NewCodes(rows, cols int) Codes {
	return Codes{data: make([]byte, rows*cols/Strip*blockBytes), units: make([]float32, rows)}.WithCols(cols)
}

// WithCols reuses c's memory for rows of another length.
func (c Codes) WithCols(cols int) Codes {
	c.blocks, c.stride = cols/Strip, cols/Strip*blockBytes
	return c
}

// From returns the rows from first onward.
func (c Codes) From(first int) Codes {
	c.data, c.units = c.data[first*c.stride:], c.units[first:]
	return c
}

// QuantizeScratch is how many floats of scratch Quantize and QuantizeStrip need for rows of cols values.
func QuantizeScratch(cols int) int { return 3 * cols }

// Quantize stores (x - centre) * factor as a row of dst, and returns the coarsest step that it had to use.
func (s *Set) Quantize(dst Codes, row int, x, centre, factor, scratch []float32) float32 {
	require(len(x) == dst.blocks*Strip && len(centre) == len(x) && len(factor) == len(x), "Quantize")
	codes := dst.data[row*dst.stride:][:dst.stride]
	rotated, steps, coarsest := s.rotateRow(x, centre, factor, activationNorm, scratch)

	// With scales this small, the sum over a row's blocks fits 32 bits.
	largestScale := int32(math.MaxInt16 / dst.blocks)
	unit := coarsest / float32(largestScale)
	perUnit := 1 / unit
	for b, step := range steps {
		scale := max(1, min(int32(step*perUnit)+1, largestScale))
		steps[b] = perUnit / float32(scale)
		if s.narrow {
			scale |= scale << 16
		}
		binary.LittleEndian.PutUint32(codes[b*blockBytes+Strip:], uint32(scale))
	}
	s.round(codes, rotated, steps)
	dst.units[row] = unit

	// Weights stored as code+128 add 128 times the activations' sum, which the correction takes out.
	for at := Strip + 4; at < len(codes); at += blockBytes {
		sums := int32(binary.LittleEndian.Uint32(codes[at:]))
		first := int32(int16(sums))
		second := (sums - first) >> 16
		correction := -128 * (first + second)
		if s.narrow {
			correction = (-128*first)&0xffff | (-128*second)<<16
		}
		binary.LittleEndian.PutUint32(codes[at:], uint32(correction))
	}
	return coarsest
}

func (s *Set) rotateRow(x, centre, factor []float32, norm float32, scratch []float32) (rotated, steps []float32, coarsest float32) {
	rotated, steps = scratch[:len(x)], scratch[len(x):][:len(x)/Strip]
	s.rotate(rotated, x, centre, factor, steps, 1/(norm-roundingSlack), 1.0/pairLimit)
	// The bits of steps order as they do, with NaN last; comparing floats would cost several times more.
	bits := math.Float32bits(smallestStep)
	for _, step := range steps {
		bits = max(bits, math.Float32bits(step))
	}
	return rotated, steps, math.Float32frombits(bits)
}

// QuantizeStrip packs Strip rows of weights, each multiplied by factor, and their biases into dst. For a
// product that is right, factor is the reciprocal of the one that Quantize is given.
func (s *Set) QuantizeStrip(dst []byte, w Matrix, factor, bias, scratch []float32) {
	require(w.whole(Strip) && w.Rows == Strip && len(factor) == w.Cols && len(bias) == Strip && len(dst) == StripBytes(w.Cols), "QuantizeStrip")
	scratch, zeros := scratch[:2*w.Cols], scratch[2*w.Cols:][:w.Cols]
	clear(zeros)
	codes := make([]byte, w.Cols/Strip*blockBytes)
	for column := range Strip {
		rotated, steps, coarsest := s.rotateRow(w.Row(column), zeros, factor, weightNorm, scratch)
		for b := range steps {
			steps[b] = 1 / coarsest
		}
		s.round(codes, rotated, steps)
		// Each Hadamard matrix stretches by sqrt(Strip).
		s.layout.putColumn(dst, column, codes, coarsest/Strip, bias[column])
	}
}
