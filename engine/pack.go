package engine

import (
	"context"
	"math"
	"slices"

	"github.com/layago/laya-go/internal/pool"
	"github.com/layago/laya-go/kernels"
)

const (
	// headroom is how many times coarser than any in calibration a row may be, before its sequence is unusual.
	headroom = 8
	// sampleRows is on how many rows a packed linear is compared with its original.
	sampleRows = 96
)

// A packer quantises a model's linears, each as a pass in Exact reaches it with its real inputs.
type packer struct {
	*pass
	ctx      context.Context
	file     packFile
	noise    []float64 // of each linear, as a share of its outputs' spread
	release  func()    // drops the checkpoint's pages, which would otherwise all be resident beside the packed ones
	progress func(done, total int)
	layers   int // run so far, in all passes
}

func pack(ctx context.Context, p *pass, file packFile, o Options, release func()) error {
	k := &packer{pass: p, ctx: ctx, file: file, noise: make([]float64, len(file.records)), release: release, progress: o.Progress}
	var halves [2][]Sequence
	for i, s := range o.Calibration {
		halves[i%2] = append(halves[i%2], s)
	}
	observed := p.model.exact
	observed.observe = k.packLinear
	if _, err := k.runAll(halves[0], &observed); err != nil {
		return err
	}
	if err := k.selfCheck(halves[1]); err != nil {
		return err
	}
	release()
	k.report(math.MaxInt)
	return nil
}

// runAll puts seqs through one pass.
func (k *packer) runAll(seqs []Sequence, plan *plan) ([]item, error) {
	items := newItems(seqs, k.model.Actions)
	return items, k.run(pointersTo(items), plan, func() error {
		k.release()
		k.layers++
		k.report(min(k.layers, k.usualLayers()) - 1)
		return k.ctx.Err()
	})
}

func pointersTo(items []item) []*item {
	pointers := make([]*item, len(items))
	for i := range items {
		pointers[i] = &items[i]
	}
	return pointers
}

// usualLayers counts the layers of three passes: calibration, and the self-check in both precisions.
func (k *packer) usualLayers() int { return 3 * (len(k.model.encoder) + len(k.model.head)) }

func (k *packer) report(done int) {
	if k.progress != nil {
		k.progress(min(done, k.usualLayers()), k.usualLayers())
	}
}

func (k *packer) packLinear(index int, x kernels.Matrix) error {
	exact, r := k.model.linears[index], k.file.records[index]
	centre, factor := k.condition(exact, x)
	putFloats(r.centre, centre...)
	putFloats(r.factor, factor...)
	fast := r.linear()
	k.quantizeWeights(exact, fast)

	in, steps := operand{x, k.codes.WithCols(x.Cols)}, make([]float32, x.Rows)
	k.do(x.Rows, pool.Func(func(row, thread int) { steps[row] = fast.quantize(&k.workers[thread], in, row) }))
	putFloats(r.ceiling, headroom*slices.Max(steps))
	k.noise[index] = k.measureNoise(exact, fast, x)
	return k.err
}

// eachStrip hands f every strip of l, widened.
func (k *packer) eachStrip(l *exactLinear, f func(w *worker, strip int, weights kernels.Matrix)) {
	outputs, inputs := l.shape()
	k.do(outputs/kernels.Strip, pool.Func(func(strip, thread int) {
		w := &k.workers[thread]
		grow(&w.keys, kernels.Strip*inputs)
		widened := kernels.Dense(w.keys, kernels.Strip, inputs)
		kernels.Widen(widened.Data, l.strip(strip), l.weights.Format)
		f(w, strip, widened)
	}))
}

func (k *packer) condition(l *exactLinear, x kernels.Matrix) (centre, factor []float32) {
	outputs, inputs := l.shape()
	// Sums are kept by strip and added in order, so the packed bytes do not depend on the threads.
	byStrip := kernels.Dense(make([]float32, outputs/kernels.Strip*inputs), outputs/kernels.Strip, inputs)
	k.eachStrip(l, func(_ *worker, strip int, weights kernels.Matrix) {
		sums := byStrip.Row(strip)
		for i := range weights.Rows {
			for j, v := range weights.Row(i) {
				sums[j] += float32(v * v)
			}
		}
	})
	squares := make([]float64, inputs)
	for i, sum := range byStrip.Data {
		squares[i%inputs] += float64(sum) / float64(outputs)
	}
	centre, variance := moments(x)
	return centre, smoothing(variance, squares)
}

func (k *packer) quantizeWeights(exact *exactLinear, fast *fastLinear) {
	reciprocal := make([]float32, len(fast.factor))
	for i, f := range fast.factor {
		reciprocal[i] = 1 / f
	}
	k.eachStrip(exact, func(w *worker, strip int, weights kernels.Matrix) {
		layer := dense{weights, zeroStrip}
		if exact.bias != nil {
			layer.bias = exact.bias[strip*kernels.Strip:]
		}
		var bias [kernels.Strip]float32
		for i := range bias {
			bias[i] = layer.output(i, fast.centre)
		}
		w.QuantizeStrip(fast.strip(strip), weights, reciprocal, bias[:], w.scratch)
	})
}

// measureNoise returns the error of fast's outputs, as a share of how much they vary between rows.
func (k *packer) measureNoise(exact *exactLinear, fast *fastLinear, x kernels.Matrix) float64 {
	every := ceilDiv(x.Rows, sampleRows)
	x.Rows, x.Stride = ceilDiv(x.Rows, every), x.Stride*every
	in := operand{x, k.codes.WithCols(x.Cols)}
	k.do(x.Rows, pool.Func(func(row, thread int) { fast.quantize(&k.workers[thread], in, row) }))

	outputs, _ := exact.shape()
	shares := make([]float64, outputs)
	k.do(outputs/kernels.Strip, pool.Func(func(strip, thread int) {
		w := &k.workers[thread]
		want, got := kernels.Dense(w.products[0], x.Rows, kernels.Strip), kernels.Dense(w.products[1], x.Rows, kernels.Strip)
		exact.multiply(w, want, in, 0, strip, nil)
		fast.multiply(w, got, in, 0, strip, nil)
		for j := range kernels.Strip {
			var noise, spread float64
			for i := range x.Rows {
				noise += square(got.Row(i)[j] - want.Row(i)[j])
				spread += square(want.Row(i)[j]-want.Row((i + 1) % x.Rows)[j]) / 2
			}
			// An output that is all noise counts no more for being larger, and a constant one not at all.
			if noise != 0 && spread != 0 {
				shares[strip*kernels.Strip+j] = min(noise/spread, 1)
			}
		}
	}))
	total := 0.0
	for _, share := range shares {
		total += share
	}
	return math.Sqrt(total / float64(outputs))
}
