package engine

import "github.com/layago/laya-go/kernels"

const (
	attentionScale = 0.125 // 1/sqrt(headSize)

	// Queries are scored a few at a time, so memory is linear in a sequence's length. Local ones go fewer
	// at a time, since each widens the run of keys for all.
	localQueries  = 2 * kernels.TileRows
	globalQueries = 4 * kernels.TileRows
	spanQueries   = 11 * globalQueries // a task lays out its keys once for at most this many
)

// attending is the job of attention. A task is one head on one span.
type attending struct {
	*pass
	block    *block
	readOnly bool // only for the rows that are read at the end, and packed as keepReadRows packs them
	spans    []span
	out      kernels.Matrix
}

// A span is a run of one member's queries.
type span struct{ member, first, end int }

func (p *pass) attend(b *block, readOnly bool) kernels.Matrix {
	rows, most := p.readRows, MaxTokens
	if !readOnly {
		rows, most = p.tokens, ceilDiv(p.tokens, rowGroups(p.model.Heads, p.tokens, spanQueries, p.pool.Size()))
	}
	spans := p.attending.spans[:0]
	for i := range p.members {
		n := len(p.members[i].IDs)
		parts := ceilDiv(n, most)
		for part := range parts {
			first, end := share(n, part, parts)
			spans = append(spans, span{i, first, end})
		}
	}
	p.attending = attending{p, b, readOnly, spans, padded(p.hidden, rows, p.model.Hidden)}
	p.do(p.model.Heads*len(spans), &p.attending)
	return p.attending.out
}

func (a *attending) Do(task, thread int) {
	head, span := task/len(a.spans), a.spans[task%len(a.spans)]
	s, heads := &a.members[span.member], a.model.Heads
	n := len(s.IDs)
	h := headView{
		worker: &a.workers[thread], window: a.block.window, tokens: n,
		queries: a.head(head).Slice(s.first, s.first+n),
		values:  a.head(2*heads+head).Slice(s.first, s.first+n),
	}
	if a.block.blindOptions {
		h.layout = s.layout
	}
	// Past the sequence's end this reads its neighbour's keys, whose scores are then masked.
	first, end := h.keysFor(span.first, span.end)
	h.Transpose(h.keys[first*headSize:], a.head(heads+head).Slice(s.first+first, s.first+roundUp(end, kernels.Lanes)))

	out := a.out.Columns(head*headSize, headSize)
	if a.readOnly {
		for i := range 1 + len(s.Markers) {
			h.attend(out.Slice(s.firstRead+i, s.firstRead+i+1), s.readRow(i))
		}
		return
	}
	together := globalQueries
	if 2*h.window < n {
		together = localQueries
	}
	for query := span.first; query < span.end; query += together {
		h.attend(out.Slice(s.first+query, s.first+min(query+together, span.end)), query)
	}
}

// A headView is one head of one sequence, whose keys the worker has laid out.
type headView struct {
	*worker
	layout
	queries, values kernels.Matrix
	window, tokens  int
}

// keysFor returns the keys that some queries can reach. The first is on a vector's edge counted from the
// sequence's start, so each key meets the same lane, and the bits do not depend on how queries are grouped.
func (h *headView) keysFor(firstQuery, endQuery int) (first, end int) {
	first = h.tokens
	for query := firstQuery; query < endQuery; query++ {
		from, to := h.reach(query, h.window, h.tokens)
		first, end = min(first, from), max(end, to)
	}
	return first / kernels.Lanes * kernels.Lanes, end
}

// attend computes out.Rows queries from query on.
func (h *headView) attend(out kernels.Matrix, query int) {
	first, end := h.keysFor(query, query+out.Rows)
	scores := padded(h.scores, out.Rows, roundUp(end-first, kernels.Lanes))
	h.MulTransposed(scores, h.queries.Slice(query, query+out.Rows), h.keys[first*headSize:])
	for i := range out.Rows {
		row := scores.Row(i)
		from, to := h.reach(query+i, h.window, h.tokens)
		mask(row[:from-first])
		mask(row[to-first:])
		if h.starts != nil {
			h.hideOptions(row, first, query+i, h.window)
		}
	}
	h.Softmax(scores, attentionScale)
	h.Mul(out, scores.Columns(0, end-first), h.values.Slice(first, end))
}

func mask(scores []float32) {
	for i := range scores {
		scores[i] = masked
	}
}
