package engine

import (
	"slices"
	"sync/atomic"

	"github.com/layago/laya-go/kernels"
)

// rowPadding keeps the rows of a tile out of one another's cache sets.
const rowPadding = kernels.Lanes

// An arena is a pass's memory. It grows to the largest pass so far.
type arena struct {
	members []member
	owners  []int32 // the member of each row of residual
	centres []uint8 // and which of a fastLinear's centres it takes

	residual kernels.Matrix
	normed   []float32
	hidden   []float32 // attention's output, then the MLP's
	heads    []float32 // queries, keys and values: all rows of one head, then those of the next
	codes    kernels.Codes
	words    []float32
	rope     [noAngles]ropeTable

	tokens, readRows int // rows before and after the last layer drops those that nothing reads
	capacity         int // in rows
}

// A member is a sequence's place in a pass.
type member struct {
	*item
	layout
	first     int         // its first row
	firstRead int         // where that row is once only the rows that are read remain; its markers follow
	unusual   atomic.Bool // some row went past a fastLinear's ceiling
}

// readRow returns the token whose output is the member's i-th to be read.
func (s *member) readRow(i int) int {
	if i == 0 {
		return 0
	}
	return s.Markers[i-1]
}

// A worker is one thread's kernels and scratch memory.
type worker struct {
	*kernels.Set
	scratch  []float32
	products [2][]float32 // strips on their way to a sink
	keys     []float32
	scores   []float32
}

// arrange packs the items' rows end to end, and makes room for them.
func (p *pass) arrange(items []*item) {
	m := p.model
	p.members, p.owners = slices.Grow(p.members[:0], len(items))[:len(items)], p.owners[:0]
	p.centres, p.tokens, p.readRows = p.centres[:0], 0, 0
	longest := 0
	for i, it := range items {
		p.members[i] = member{item: it, layout: layOut(it.Sequence, m.ParallelOptions), first: p.tokens, firstRead: p.readRows}
		p.tokens, p.readRows, longest = p.tokens+len(it.IDs), p.readRows+1+len(it.Markers), max(longest, len(it.IDs))
		for _, id := range it.IDs {
			p.owners, p.centres = append(p.owners, int32(i)), append(p.centres, p.plan.common.centre(id))
		}
	}
	p.reserve(p.tokens, longest)
	p.residual.Rows = p.tokens
	p.rope[globalAngles].fill(m.GlobalRoPEBase, p.members)
	p.rope[localAngles].fill(m.LocalRoPEBase, p.members)
}

func (p *pass) reserve(rows, longest int) {
	d, widest := p.model.Hidden, p.model.widest()
	if rows > p.capacity {
		p.capacity = roundUp(rows, 256)
		p.residual = padded(kernels.Floats(p.capacity*(d+rowPadding)), p.capacity, d)
		p.normed = kernels.Floats(p.capacity * (d + rowPadding))
		p.hidden = kernels.Floats(p.capacity * (widest + rowPadding))
		p.heads = kernels.Floats((3*p.model.Heads*p.capacity + kernels.Lanes) * headSize)
		p.codes = kernels.NewCodes(p.capacity, widest)
	}
	if p.plan.precision == Int16 {
		grow(&p.words, p.capacity*kernels.WordCols(widest))
	}
	keys := roundUp(longest, 256)
	for i := range p.workers {
		w := &p.workers[i]
		grow(&w.scratch, max(kernels.WeightScratch, kernels.WordScratch, kernels.QuantizeScratch(widest)))
		grow(&w.products[0], maxGroupRows*kernels.Strip)
		grow(&w.products[1], maxGroupRows*kernels.Strip)
		grow(&w.keys, keys*headSize)
		grow(&w.scores, globalQueries*(keys+rowPadding))
	}
}

// widest is the most values that a linear reads from a row, or writes to the hidden rows.
func (m *model) widest() int {
	if len(m.head) > 0 {
		return max(4*m.Hidden, m.Intermediate)
	}
	return max(m.Hidden, m.Intermediate, actHidden)
}

// head returns all rows of one head: the queries' come first, then the keys', then the values'. A whole
// vector of rows may be read from any of them on.
func (a *arena) head(i int) kernels.Matrix {
	return kernels.Matrix{Data: a.heads[i*a.tokens*headSize:], Rows: a.tokens, Cols: headSize, Stride: headSize}
}

// keepReadRows drops from the residual stream all rows but each member's first and its markers.
func (a *arena) keepReadRows() {
	for i := range a.members {
		s := &a.members[i]
		for j := range 1 + len(s.Markers) {
			from, to := s.first+s.readRow(j), s.firstRead+j
			copy(a.residual.Row(to), a.residual.Row(from))
			a.owners[to], a.centres[to] = a.owners[from], a.centres[from]
		}
	}
	a.residual.Rows = a.readRows
}

func padded(data []float32, rows, cols int) kernels.Matrix {
	return kernels.Matrix{Data: data, Rows: rows, Cols: cols, Stride: cols + rowPadding}
}

func grow(buffer *[]float32, n int) {
	if len(*buffer) < n {
		*buffer = kernels.Floats(n)
	}
}

func roundUp(n, unit int) int { return ceilDiv(n, unit) * unit }
func ceilDiv(a, b int) int    { return (a + b - 1) / b }
