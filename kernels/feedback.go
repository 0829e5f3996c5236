package kernels

import (
	"math"
	"slices"
)

// group is the run of rotated values that one norm bound covers.
const group = Strip / 2

// Feedback tells QuantizeStrip how to make up for each weight's rounding with the weights that it rounds
// later, so that the errors cancel on typical inputs. This is GPTQ (Frantar et al., 2022) in its LDL form.
//
// It has a matrix from Factor for each run of consecutive inputs. Without any, weights round to the nearest.
type Feedback []Matrix

// Factor turns h, the products of rotated inputs with one another, into a run's Feedback. Only the diagonal
// and what is above it are read. With h = U' D U for a unit upper triangular U, that part becomes U.
func (s *Set) Factor(h Matrix) {
	require(h.whole(Strip) && h.Rows == h.Cols, "Factor")
	n := h.Rows
	lower, sums := padded(n, n), padded(group, n) // U transposed
	// less takes from the rows first to end what the rows from to upTo, which hold D U by now, account for.
	less := func(first, end, from, upTo int) {
		if from == upTo {
			return
		}
		left := first / group * group
		sum := sums.Slice(0, end-first).Columns(0, n-left)
		s.Mul(sum, lower.Slice(first, end).Columns(from, upTo-from), h.Slice(from, upTo).Columns(left, n-left))
		rows := h.Slice(first, end).Columns(left, n-left)
		s.Add(rows, rows, sum)
	}
	for first := 0; first < n; first += group {
		less(first, first+group, 0, first)
		for k := first; k < first+group; k++ {
			less(k, k+1, first, k)
			row := h.Row(k)
			for j := k + 1; j < n; j++ {
				lower.Data[j*lower.Stride+k] = -row[j] / row[k]
			}
		}
	}
	for k := range n {
		row := h.Row(k)
		for j := n - 1; j >= k; j-- {
			row[j] /= row[k]
		}
	}
}

func padded(rows, cols int) Matrix {
	return Matrix{Floats(rows * (cols + Lanes)), rows, cols, cols + Lanes}
}

// QuantizeStrip packs Strip rows of weights, each multiplied by factor, and their biases into dst. For a
// product that is right, factor is the reciprocal of the one that Quantize is given.
func (s *Set) QuantizeStrip(dst []byte, w Matrix, factor, bias []float32, feedback Feedback) {
	require(w.whole(Strip) && w.Rows == Strip && len(factor) == w.Cols && len(bias) == Strip && len(dst) == StripBytes(w.Cols), "QuantizeStrip")
	// A row of values is one input's weights, in units of each output's step.
	values, zeros, scratch := Dense(Floats(w.Cols*Strip), w.Cols, Strip), Floats(w.Cols), Floats(QuantizeScratch(w.Cols))
	var steps [Strip]float32
	for column := range steps {
		var rotated []float32
		rotated, _, steps[column] = s.rotateRow(w.Row(column), zeros, factor, nil, 1.0/(weightNorm-feedbackSlack), 0, scratch)
		perStep := 1 / steps[column]
		for k, x := range rotated {
			values.Data[k*Strip+column] = x * perStep
		}
	}

	r := rounder{Set: s, codes: make([]byte, w.Cols*Strip), sums: Dense(Floats((group+1)*Strip), group+1, Strip)}
	first := 0
	for _, u := range feedback {
		r.roundRun(values, first, first+u.Rows, u)
		first += u.Rows
	}
	r.roundRun(values, first, w.Cols, Matrix{})
	for column, step := range steps {
		// Each Hadamard matrix stretches by sqrt(Strip).
		s.layout.putColumn(dst, column, r.codes[column*w.Cols:][:w.Cols], step/Strip, bias[column])
	}
}

type rounder struct {
	*Set
	codes []byte // of each output in turn
	sums  Matrix
}

// roundRun rounds the rows from first to end, the last first, and leaves each one's error in its place.
// Row k is rounded as if it were itself plus the sum of u[k][j] times the error of row j, over the later rows j.
func (r *rounder) roundRun(values Matrix, first, end int, u Matrix) {
	fromLater, fromGroup := r.sums.Slice(0, group), r.sums.Slice(group, group+1)
	carry := func(sum Matrix, row, from, to int) {
		if from == to || u.Rows == 0 {
			clear(sum.Data[:sum.Rows*Strip])
		} else {
			r.Mul(sum, u.Slice(row-first, row-first+sum.Rows).Columns(from-first, to-from), values.Slice(from, to))
		}
	}
	for low := end - group; low >= first; low -= group {
		var codes [Strip][group]int8
		carry(fromLater, low, low+group, end)
		for k := group - 1; k >= 0; k-- {
			carry(fromGroup, low+k, low+k+1, low+group)
			row, later, near := (*[Strip]float32)(values.Row(low+k)), (*[Strip]float32)(fromLater.Row(k)), (*[Strip]float32)(fromGroup.Data)
			for column, x := range row {
				code := nearestCode(x + later[column] + near[column])
				codes[column][k], row[column] = code, x-float32(code)
			}
		}
		for column := range codes {
			shorten(&codes[column], values.Slice(low, low+group).Columns(column, 1))
			out := r.codes[column*values.Rows+low/Strip*Strip:][:Strip]
			for k, code := range codes[column] {
				out[codePlace(low%Strip+k)] = byte(code)
			}
		}
	}
}

func nearestCode(x float32) int8 {
	switch {
	case x > math.MaxInt8:
		return math.MaxInt8
	case x < -math.MaxInt8:
		return -math.MaxInt8
	}
	return nearest(x)
}

// shorten moves a group's largest codes toward zero until it keeps the norm bound, which rounding and
// feedback now and then break by a little. What it takes off is added to their errors.
func shorten(codes *[group]int8, errors Matrix) {
	squares := 0
	for _, code := range codes {
		squares += int(code) * int(code)
	}
	for squares > weightNorm*weightNorm {
		largest, toward := slices.Max(codes[:]), int8(-1)
		if smallest := slices.Min(codes[:]); -int(smallest) > int(largest) {
			largest, toward = smallest, 1
		}
		k := slices.Index(codes[:], largest)
		codes[k] += toward
		errors.Row(k)[0] -= float32(toward)
		squares += 2*int(largest)*int(toward) + 1
	}
}
