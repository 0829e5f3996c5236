package engine

import (
	"slices"

	"github.com/layago/laya-go/kernels"
)

// A sink is what happens to a strip of a linear's outputs while it is still in the cache.
type sink int

const (
	toHeads    sink = iota // with RoPE on queries and keys
	toResidual             // added to it
	toHidden               // the rest are activations, and write the hidden rows too
	toReLU
	toGELU
	toGatedGELU // the second half of the outputs gates the first
)

var (
	zeroStrip = make([]float32, kernels.Strip)
	oneStrip  = slices.Repeat([]float32{1}, kernels.Strip)
)

// projecting is the job of a linear. A task is one strip, with its gate if it has one, on one group of rows.
// Consecutive tasks keep to a group, so its rows stay in the cache and the weights are read in order.
type projecting struct {
	*pass
	linear, following linear
	in                operand
	to                sink
	turn              angles
	strips, groups    int
	out               kernels.Matrix
}

// project runs l into a sink, and returns the hidden rows. following is the linear that runs next.
func (p *pass) project(l linear, in operand, to sink, turn angles, following linear) kernels.Matrix {
	outputs, _ := l.shape()
	if to == toGatedGELU {
		outputs /= 2
	}
	strips, rows := outputs/kernels.Strip, in.values.Rows
	groups := rowGroups(strips, rows, l.groupRows(), p.pool.Size())
	p.projecting = projecting{p, l, following, in, to, turn, strips, groups, padded(p.hidden, rows, outputs)}
	p.do(strips*groups, &p.projecting)
	return p.projecting.out
}

func (j *projecting) Do(task, thread int) {
	w, strip := &j.workers[thread], task%j.strips
	first, end := rowGroup(j.in.values.Rows, task/j.strips, j.groups)
	rows, next := end-first, j.after(task, thread)
	place := func(m kernels.Matrix) kernels.Matrix {
		return m.Slice(first, end).Columns(strip*kernels.Strip, kernels.Strip)
	}

	product := kernels.Dense(w.products[0], rows, kernels.Strip)
	switch j.to {
	case toHeads:
		product = j.head(strip).Slice(first, end)
	case toHidden:
		product = place(j.out)
	case toGatedGELU:
		gate := kernels.Dense(w.products[1], rows, kernels.Strip)
		j.linear.multiply(w, gate, j.in, first, j.strips+strip, j.linear.strip(strip))
	}
	j.linear.multiply(w, product, j.in, first, strip, next)

	switch j.to {
	case toHeads:
		if j.turn != noAngles && strip < 2*j.model.Heads {
			w.RoPE(product, j.rope[j.turn].rows(first, end))
		}
	case toResidual:
		w.Add(place(j.residual), place(j.residual), product)
	case toReLU:
		w.Max(place(j.out), product, kernels.Repeat(zeroStrip, rows))
	case toGELU:
		w.GELUGate(place(j.out), product, kernels.Repeat(oneStrip, rows))
	case toGatedGELU:
		w.GELUGate(place(j.out), product, kernels.Dense(w.products[1], rows, kernels.Strip))
	}
}

// after returns the weights that a thread is likely to need once it has done task.
func (j *projecting) after(task, thread int) []byte {
	if task+1 == j.pool.First(thread+1, j.strips*j.groups) {
		outputs, _ := j.following.shape()
		return j.following.strip(j.pool.First(thread, outputs/kernels.Strip))
	}
	strip := (task + 1) % j.strips
	if j.to == toGatedGELU {
		strip += j.strips
	}
	return j.linear.strip(strip)
}
