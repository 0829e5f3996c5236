package engine

import (
	"context"
	"math"
)

// A packer quantises a model's linears, each as a pass in Exact reaches it with its real inputs.
type packer struct {
	*pass
	ctx      context.Context
	file     packFile
	common   commonTokens
	rotated  []float32 // a linear's inputs as they are rounded, and their transpose
	noise    []float64 // of each linear, as a share of its outputs' spread
	release  func()    // drops the checkpoint's pages, which would otherwise all be resident beside the packed ones
	progress func(done, total int)
	layers   int // run so far, in all passes
}

func pack(ctx context.Context, p *pass, file packFile, o Options, release func()) error {
	k := &packer{pass: p, ctx: ctx, file: file, common: findCommonTokens(o.Calibration), noise: make([]float64, len(file.linears)), release: release, progress: o.Progress}
	var halves [2][]Sequence
	for i, s := range o.Calibration {
		halves[i%2] = append(halves[i%2], s)
	}
	observed := p.model.exact
	observed.observe, observed.common = k.packLinear, k.common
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

// usualLayers counts the layers of four passes: calibration, and the self-check in each precision.
func (k *packer) usualLayers() int { return 4 * (len(k.model.encoder) + len(k.model.head)) }

func (k *packer) report(done int) {
	if k.progress != nil {
		k.progress(min(done, k.usualLayers()), k.usualLayers())
	}
}
