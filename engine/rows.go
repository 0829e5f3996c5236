package engine

import "github.com/layago/laya-go/kernels"

// This file has the jobs that work on each row by itself.

func (n *norm) apply(w *worker, dst, src kernels.Matrix, row int) {
	w.Norm(dst.Slice(row, row+1), src.Slice(row, row+1), n.gain, n.bias, n.epsilon)
}

func (p *pass) rowTasks() int { return rowTasks(p.residual.Rows, p.pool.Size()) }

func (p *pass) rowsOf(task int) (first, end int) { return share(p.residual.Rows, task, p.rowTasks()) }

type embedding struct{ *pass }

func (p *pass) embed() {
	p.embedding = embedding{p}
	p.do(p.rowTasks(), &p.embedding)
}

func (e *embedding) Do(task, thread int) {
	table := e.model.embeddings
	for row, end := e.rowsOf(task); row < end; row++ {
		s := &e.members[e.owners[row]]
		id := int(s.IDs[row-s.first])
		kernels.Widen(e.residual.Row(row), table.Slice(id, id+1).Data, table.Format)
		e.model.embeddingNorm.apply(&e.workers[thread], e.residual, e.residual, row)
	}
}

type finalNorm struct{ *pass }

func (p *pass) normaliseAndAddType() {
	p.finalNorm = finalNorm{p}
	p.do(p.rowTasks(), &p.finalNorm)
}

func (f *finalNorm) Do(task, thread int) {
	for row, end := f.rowsOf(task); row < end; row++ {
		f.model.finalNorms[f.members[f.owners[row]].Type].apply(&f.workers[thread], f.residual, f.residual, row)
	}
}

// preparing makes a linear's operand. It quantises each row while the norm has it in the first cache.
type preparing struct {
	*pass
	norm *norm
	fast *fastLinear
	x    kernels.Matrix
	in   operand
}

func (p *pass) operand(x kernels.Matrix) operand {
	return operand{values: x, codes: p.codes.WithCols(x.Cols), centres: p.centres}
}

func (p *pass) prepare(l linear, n *norm, x kernels.Matrix) operand {
	in := p.operand(x)
	if n != nil {
		in.values = padded(p.normed, x.Rows, x.Cols)
	}
	if _, ok := l.(wordLinear); ok {
		in.words = kernels.Dense(p.words, x.Rows, kernels.WordCols(x.Cols))
	}
	if fast, _ := l.(*fastLinear); fast != nil || n != nil || in.words.Rows > 0 {
		p.preparing = preparing{p, n, fast, x, in}
		p.do(p.rowTasks(), &p.preparing)
	}
	return in
}

func (j *preparing) Do(task, thread int) {
	w := &j.workers[thread]
	for row, end := j.rowsOf(task); row < end; row++ {
		if j.norm != nil {
			j.norm.apply(w, j.in.values, j.x, row)
		}
		if j.in.words.Rows > 0 {
			w.Words(j.in.words.Row(row), j.in.values.Row(row))
		}
		// Half of the next row was last written by another core, and is slow to come.
		if j.fast != nil && !(j.fast.quantize(w, j.in, row, j.x.Row(min(row+1, j.x.Rows-1))) <= j.fast.ceiling) {
			j.members[j.owners[row]].unusual.Store(true)
		}
	}
}
