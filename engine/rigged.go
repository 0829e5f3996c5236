package engine

import (
	"context"
	"encoding/json"
	"errors"
	"math"

	"github.com/layago/laya-go/internal/rig"
	"github.com/layago/laya-go/kernels"
	"github.com/layago/laya-go/weights"
)

// This file has what only a benchmark's rig can ask for.

// noDoubt is a tolerance at which not even a tie is computed again: seeded weights say nothing of how often ties occur.
const noDoubt = -1

// loadSeeded is loadPacked for seeded weights. A pass reads the same bytes and runs the same instructions.
func loadSeeded(c *weights.Checkpoint, p *pass, o Options, r rig.Rig) (*packed, error) {
	var config struct{ Encoder string }
	if json.Unmarshal(c.AgentConfig, &config) != nil || config.Encoder != rig.SeededEncoder {
		return nil, errors.New("only seeded weights can be packed without calibration")
	}
	data, err := r.Seeded(packSize(p.model), func(buf []byte) error {
		k := &packer{pass: newPass(p.model, o.Kernels, p.pool), file: splitPack(p.model, buf)}
		return k.packSeeded()
	})
	if err != nil {
		return nil, err
	}
	plan := splitPack(p.model, data).plan(p.model, findCommonTokens(o.Calibration))
	return &packed{entry: &weights.Entry{Data: data}, layout: o.Kernels.Layout(), plan: plan}, nil
}

// packSeeded rounds each linear's first rows to the nearest codes, with nothing fitted, and repeats them as the weights do.
func (k *packer) packSeeded() error {
	*k.file.tolerance = noDoubt
	k.each(len(k.file.linears), func(i int, w *worker) {
		exact, fast := k.model.linears[i], &k.file.linears[i]
		k.file.ceilings[i] = math.MaxFloat32
		for j := range fast.factor {
			fast.factor[j] = 1
		}
		outputs, inputs := fast.shape()
		grow(&w.keys, kernels.Strip*inputs)
		widened := kernels.Dense(w.keys, kernels.Strip, inputs)
		for strip := range outputs / kernels.Strip {
			packed, _ := fast.parts(strip)
			if earlier := strip - rig.SeededRows/kernels.Strip; earlier >= 0 {
				copy(packed, fast.strip(earlier))
				continue
			}
			bias := zeroStrip
			if exact.bias != nil {
				bias = exact.bias[strip*kernels.Strip:][:kernels.Strip]
			}
			kernels.Widen(widened.Data, exact.strip(strip), exact.weights.Format)
			w.QuantizeStrip(packed, widened, fast.factor, bias, nil)
		}
	})
	return k.err
}

// switchKernels has an engine that is not yet serving run on another set.
func (e *Engine) switchKernels(ctx context.Context, set *kernels.Set) error {
	for i := range e.pass.workers {
		e.pass.workers[i].Set = set
	}
	k, m := e.packed, e.pass.model
	if k == nil || k.layout == set.Layout() {
		return nil
	}
	entry, err := k.convert(ctx, m, weights.Cache{}, weights.Key{Kind: "packed"}, set.Layout())
	if err == nil {
		k.plan = splitPack(m, entry.Data).plan(m, k.plan.common)
	}
	return err
}
