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
	feedbackSlack  = 1   // weights that this does not cover are shortened
	pairLimit      = 127 // before rounding

	blockBytes   = Strip + 8 // the codes, the scale, the correction
	smallestStep = 1e-12     // squares of values much finer would underflow
)

// QuantizeScratch is how many floats of scratch Quantize and Rotate need for rows of cols values.
func QuantizeScratch(cols int) int { return 2 * cols }

// Quantize stores (x - centre) * factor as a row of dst, and returns the coarsest step that it had to use.
// Meanwhile it pulls next, the row that the caller will read afterwards, into the cache.
func (s *Set) Quantize(dst Codes, row int, x, centre, factor, next, scratch []float32) float32 {
	require(len(x) == dst.blocks*Strip && len(centre) == len(x) && len(factor) == len(x), "Quantize")
	dst = s.rowsFrom(dst, row)
	codes := asBytes(scratch[len(x)+dst.blocks:])[:dst.stride]
	if !s.paired {
		codes = dst.data[:dst.stride]
	}
	rotated, steps, coarsest := s.rotateRow(x, centre, factor, next, 1.0/(activationNorm-roundingSlack), 1.0/pairLimit, scratch)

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
	dst.units[0] = unit
	if s.paired {
		interleave(dst.data, codes)
		return coarsest
	}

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

// Rotate returns, in scratch, the values that Quantize would round.
func (s *Set) Rotate(x, centre, factor, scratch []float32) []float32 {
	require(len(x) > 0 && len(x)%Strip == 0 && len(centre) == len(x) && len(factor) == len(x), "Rotate")
	rotated, _, _ := s.rotateRow(x, centre, factor, nil, 0, 0, scratch)
	return rotated
}

func (s *Set) rotateRow(x, centre, factor, next []float32, perNorm, perPair float32, scratch []float32) (rotated, steps []float32, coarsest float32) {
	rotated, steps = scratch[:len(x)], scratch[len(x):][:len(x)/Strip]
	if len(next) < len(x) {
		next = x
	}
	s.rotate(rotated, x, centre, factor, steps, next, perNorm, perPair)
	// The bits of steps order as they do, with NaN last; comparing floats would cost several times more.
	bits := math.Float32bits(smallestStep)
	for _, step := range steps {
		bits = max(bits, math.Float32bits(step))
	}
	return rotated, steps, math.Float32frombits(bits)
}

// codePlace is where in a block the code of its i-th rotated value goes.
func codePlace(i int) int { return i%Lanes*4 + i/Lanes }

// nearest rounds x, which is within a code's range, with ties to even: the addition leaves that in the low bits.
func nearest(x float32) int8 { return int8(math.Float32bits(x + 3<<22)) }
