package engine

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// An item is a sequence on its way through a pass.
type item struct {
	Sequence
	Result
}

func newItems(seqs []Sequence, actions int) []item {
	items := make([]item, len(seqs))
	for i, s := range seqs {
		items[i] = item{s, Result{Logits: make([]float32, len(s.Markers)), Act: make([]float32, actions)}}
	}
	return items
}

// A call is one Run.
type call struct {
	ctx   context.Context
	plan  *plan
	items []item
	taken int // items that have been put into a pass
	done  chan error
}

// A queue holds the calls that have items left, the one that has waited longest first.
type queue struct {
	mutex   sync.Mutex
	changed sync.Cond
	calls   []*call
	closed  atomic.Bool
}

// A batch is what one pass computes.
type batch struct {
	items []*item
	calls []*call
	plan  *plan
}

func (q *queue) init() { q.changed.L = &q.mutex }

func (q *queue) add(c *call) error {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.closed.Load() {
		return ErrClosed
	}
	q.calls = append(q.calls, c)
	q.changed.Signal()
	return nil
}

func (q *queue) close() {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.closed.Store(true)
	for _, c := range q.calls {
		c.done <- ErrClosed
	}
	q.calls = nil
	q.changed.Signal()
}

// take waits for a call, and fills b with about budget tokens: an item from each call of the first one's
// precision, round after round. The calls in b are out of the queue until they are handed back.
func (q *queue) take(b *batch, budget int) bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for {
		if q.calls = slices.DeleteFunc(q.calls, (*call).abandoned); len(q.calls) > 0 {
			break
		} else if q.closed.Load() {
			return false
		}
		q.changed.Wait()
	}
	b.plan = q.calls[0].plan
	fits := func(c *call) bool {
		if c.plan != b.plan || c.taken == len(c.items) || len(b.items) > 0 && len(c.items[c.taken].IDs) > budget {
			return false
		}
		b.items, budget = append(b.items, &c.items[c.taken]), budget-len(c.items[c.taken].IDs)
		c.taken++
		return true
	}
	q.calls = slices.DeleteFunc(q.calls, func(c *call) bool {
		took := fits(c)
		if took {
			b.calls = append(b.calls, c)
		}
		return took
	})
	for before := 0; before < len(b.items); {
		before = len(b.items)
		for _, c := range b.calls {
			fits(c)
		}
	}
	return true
}

// handBack answers the calls of a pass that have finished or failed, and puts the rest behind those that waited.
func (q *queue) handBack(b *batch, err error) {
	for _, c := range b.calls {
		result := err
		if result == nil && c.taken < len(c.items) {
			if result = q.add(c); result == nil {
				continue
			}
		}
		if c.abandoned() {
			result = c.ctx.Err()
		}
		c.done <- result
	}
	clear(b.items)
	clear(b.calls)
	b.items, b.calls = b.items[:0], b.calls[:0]
}

func (c *call) abandoned() bool { return c.ctx.Err() != nil }

func (e *Engine) serve() {
	var b batch
	interrupted := func() error {
		if e.queue.closed.Load() {
			return ErrClosed
		} else if slices.ContainsFunc(b.calls, func(c *call) bool { return !c.abandoned() }) {
			return nil
		}
		return context.Canceled
	}
	for e.queue.take(&b, passTokens(e.Threads())) {
		e.queue.handBack(&b, e.pass.run(b.items, b.plan, interrupted))
		runtime.Gosched() // lets the callers just answered queue their next calls
	}
}

// passTokens is the size of a pass. Beyond it the arithmetic gets no faster, and short calls wait longer.
func passTokens(threads int) int { return max(768, 48*threads) }
