package engine

import (
	"math"
	"slices"

	"github.com/layago/laya-go/internal/pool"
	"github.com/layago/laya-go/kernels"
)

const (
	// headroom is how many times coarser than any in calibration a row may be, before its sequence is unusual.
	headroom = 8
	// sampleRows is on how many rows a packed linear is compared with its original.
	sampleRows = 48

	// feedbackRun is the most inputs whose rounding errors make up for one another. The cost grows with its square.
	feedbackRun = 1024
	// damping keeps feedback from trusting directions that a few thousand tokens happened to leave empty.
	damping = 0.3
)

// packLinear quantises a linear for inputs like x.
func (k *packer) packLinear(index int, x kernels.Matrix) error {
	exact, fast, in := k.model.linears[index], &k.file.linears[index], k.operand(x)
	fitCentres(fast.centres, in, k.rowShares(fast, in))
	shares := k.rowShares(fast, in)
	smooth(fast.factor, k.variances(fast, in, shares), k.weightSquares(exact))
	k.quantizeWeights(exact, fast, k.feedback(fast, in, shares))

	k.file.ceilings[index] = headroom * slices.Max(k.quantizeRows(fast, in))
	k.noise[index] = k.measureNoise(exact, fast, in)
	return k.err
}

func (k *packer) each(tasks int, f func(task int, w *worker)) {
	k.do(tasks, pool.Func(func(task, thread int) { f(task, &k.workers[thread]) }))
}

func (k *packer) rowShares(l *fastLinear, in operand) []float64 {
	energies := make([]float64, in.values.Rows)
	k.each(len(energies), func(i int, _ *worker) {
		centre, energy := l.centres.Row(int(in.centres[i])), 0.0
		for j, v := range in.values.Row(i) {
			energy += square(v - centre[j])
		}
		energies[i] = energy
	})
	return temper(energies)
}

func (k *packer) variances(l *fastLinear, in operand, shares []float64) []float64 {
	variance := make([]float64, in.values.Cols)
	k.each(len(variance)/kernels.Strip, func(block int, _ *worker) {
		first := block * kernels.Strip
		for i, share := range shares {
			centre := l.centres.Row(int(in.centres[i]))[first:]
			for j, v := range in.values.Row(i)[first:][:kernels.Strip] {
				variance[first+j] += share * square(v-centre[j])
			}
		}
	})
	return variance
}

// eachStrip hands f every strip of l, widened.
func (k *packer) eachStrip(l *exactLinear, f func(strip int, w *worker, weights kernels.Matrix)) {
	outputs, inputs := l.shape()
	k.each(outputs/kernels.Strip, func(strip int, w *worker) {
		grow(&w.keys, kernels.Strip*inputs)
		widened := kernels.Dense(w.keys, kernels.Strip, inputs)
		kernels.Widen(widened.Data, l.strip(strip), l.weights.Format)
		f(strip, w, widened)
	})
}

// weightSquares returns the mean square of each input's weights.
func (k *packer) weightSquares(l *exactLinear) []float64 {
	outputs, inputs := l.shape()
	// Sums are kept by strip and added in order, so the packed bytes do not depend on the threads.
	byStrip := kernels.Dense(make([]float32, outputs/kernels.Strip*inputs), outputs/kernels.Strip, inputs)
	k.eachStrip(l, func(strip int, _ *worker, weights kernels.Matrix) {
		sums := byStrip.Row(strip)
		for i := range weights.Rows {
			for j, v := range weights.Row(i) {
				sums[j] += v * v
			}
		}
	})
	squares := make([]float64, inputs)
	for i, sum := range byStrip.Data {
		squares[i%inputs] += float64(sum) / float64(outputs)
	}
	return squares
}

func (k *packer) feedback(l *fastLinear, in operand, shares []float64) kernels.Feedback {
	rows, blocks := in.values.Rows, in.values.Cols/kernels.Strip
	runs := make(kernels.Feedback, ceilDiv(in.values.Cols, feedbackRun))
	grow(&k.rotated, 2*(feedbackRun+rowPadding)*(rows+rowPadding))
	for run := range runs {
		first, end := share(blocks, run, len(runs))
		first, n := first*kernels.Strip, (end-first)*kernels.Strip
		y, transposed := padded(k.rotated, rows, n), padded(k.rotated[len(k.rotated)/2:], n, rows)
		k.each(ceilDiv(rows, kernels.Lanes), func(part int, w *worker) {
			for i := part * kernels.Lanes; i < min(rows, (part+1)*kernels.Lanes); i++ {
				copy(y.Row(i), w.Rotate(in.values.Row(i)[first:][:n], l.centres.Row(int(in.centres[i]))[first:][:n], l.factor[first:][:n], w.scratch))
				for j, v := range y.Row(i) {
					transposed.Data[j*transposed.Stride+i] = v * float32(shares[i])
				}
			}
		})
		h := padded(kernels.Floats(n*(n+rowPadding)), n, n)
		k.each(n/kernels.Strip, func(block int, w *worker) {
			left, end := block*kernels.Strip, (block+1)*kernels.Strip
			w.Mul(h.Slice(0, end).Columns(left, kernels.Strip), transposed.Slice(0, end), y.Columns(left, kernels.Strip))
		})
		runs[run] = h
	}
	k.each(len(runs), func(run int, w *worker) {
		h, trace := runs[run], float32(0)
		for j := range h.Rows {
			trace += h.Row(j)[j]
		}
		for j := range h.Rows {
			h.Row(j)[j] += max(damping*trace/float32(h.Rows), 1e-30)
		}
		w.Factor(h)
	})
	return runs
}

func (k *packer) quantizeWeights(exact *exactLinear, fast *fastLinear, feedback kernels.Feedback) {
	reciprocal := make([]float32, len(fast.factor))
	for i, f := range fast.factor {
		reciprocal[i] = 1 / f
	}
	k.eachStrip(exact, func(strip int, w *worker, weights kernels.Matrix) {
		products := kernels.Dense(w.products[0], fast.centres.Rows, kernels.Strip)
		exact.multiply(w, products, operand{values: fast.centres}, 0, strip, nil)
		packed, offsets := fast.parts(strip)
		w.QuantizeStrip(packed, weights, reciprocal, products.Row(0), feedback)
		for i := range offsets.Data {
			offsets.Data[i] = products.Data[kernels.Strip+i] - products.Data[i%kernels.Strip]
		}
	})
}

func (k *packer) quantizeRows(l *fastLinear, in operand) (steps []float32) {
	steps = make([]float32, in.values.Rows)
	k.each(len(steps), func(row int, w *worker) { steps[row] = l.quantize(w, in, row, nil) })
	return steps
}

// measureNoise returns the error of fast's outputs, as a share of how much they vary between rows.
func (k *packer) measureNoise(exact *exactLinear, fast *fastLinear, in operand) float64 {
	every := ceilDiv(in.values.Rows, sampleRows)
	rows := ceilDiv(in.values.Rows, every)
	in.values.Rows, in.values.Stride, in.centres = rows, in.values.Stride*every, slices.Clone(in.centres)
	for i := range rows {
		in.centres[i] = in.centres[i*every]
	}
	k.quantizeRows(fast, in)

	outputs, _ := exact.shape()
	shares := make([]float64, outputs)
	k.each(outputs/kernels.Strip, func(strip int, w *worker) {
		want, got := kernels.Dense(w.products[0], rows, kernels.Strip), kernels.Dense(w.products[1], rows, kernels.Strip)
		exact.multiply(w, want, in, 0, strip, nil)
		fast.multiply(w, got, in, 0, strip, nil)
		for j := range kernels.Strip {
			var noise, spread float64
			for i := range rows {
				noise += square(got.Row(i)[j] - want.Row(i)[j])
				spread += square(want.Row(i)[j]-want.Row((i + 1) % rows)[j]) / 2
			}
			// An output that is all noise counts no more for being larger, and a constant one not at all.
			if noise != 0 && spread != 0 {
				shares[strip*kernels.Strip+j] = min(noise/spread, 1)
			}
		}
	})
	total := 0.0
	for _, share := range shares {
		total += share
	}
	return math.Sqrt(total / float64(outputs))
}
