package bench

import (
	"slices"

	"github.com/layago/laya-go/kernels"
)

const rowKernelRows = 8

// A rowKernel works on rowKernelRows rows of cols values.
type rowKernel struct {
	name string
	cols int
	run  func(d *desk)
}

func rowKernels(set *kernels.Set) []rowKernel {
	top := func(m kernels.Matrix) kernels.Matrix { return m.Slice(0, rowKernelRows) }
	// Any other turn, repeated in place, would end in denormals or infinities.
	quarterTurn := kernels.Repeat(slices.Concat(make([]float32, kernels.Strip/2), slices.Repeat([]float32{1}, kernels.Strip/2)), rowKernelRows)
	return []rowKernel{
		{"norm", productInputs, func(d *desk) { set.Norm(top(d.out), top(d.x), d.y.Row(0), d.y.Row(1), 1e-5) }},
		{"quantise", productInputs, func(d *desk) {
			for row := range rowKernelRows {
				d.quantize(set, row)
			}
		}},
		{"GELU gate", productInputs, func(d *desk) { set.GELUGate(top(d.out), top(d.x), top(d.y)) }},
		{"softmax", productInputs, func(d *desk) { set.Softmax(top(d.out), 1) }},
		{"add", productInputs, func(d *desk) { set.Add(top(d.out), top(d.x), top(d.y)) }},
		{"RoPE", kernels.Strip, func(d *desk) { set.RoPE(top(d.x).Columns(0, kernels.Strip), quarterTurn) }},
	}
}
