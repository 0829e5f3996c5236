package queue

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"

	"github.com/layago/laya-go/laya"
)

const (
	rowOverhead = 1024 // what a row is taken to need of the window, besides its texts and results
	pullReports = 256
	// idleHeartbeats outlast a lease, after which a report that was lost on its way here has been delivered again.
	idleHeartbeats = 7
)

// slot is a row that has been read and not yet passed on.
type slot[T any] struct {
	Row[T]
	outgoingRow
	weight  int64
	settled bool
}

// receivedReport is a report, with the message that keeps it stored.
type receivedReport struct {
	report
	message  jetstream.Msg
	sequence uint64
	end      int64 // the index after its last row
}

// early is an outcome that came before its row was read, as those of an earlier run do.
type early struct {
	outcome
	warnings []laya.Warning
}

// window sends rows as they are read, and puts their results back in order. One goroutine runs it.
type window[T any] struct {
	*submission
	sender *sender
	room   *semaphore.Weighted

	next  int64 // the index of slots[0]
	slots []*slot[T]
	early map[rowKey]early
	held  map[uint64]*receivedReport // by sequence, until all their rows are passed on
	ends  map[int64][]uint64         // those, by end
	quiet int                        // heartbeats for which nothing has been on the queue, sent or received
}

func newWindow[T any](s *submission) *window[T] {
	return &window[T]{
		submission: s, sender: newSender(s), room: semaphore.NewWeighted(s.job.Window), next: s.job.Done,
		early: map[rowKey]early{}, held: map[uint64]*receivedReport{}, ends: map[int64][]uint64{},
	}
}

func (w *window[T]) run(ctx context.Context, rows iter.Seq[Row[T]], yield func(Row[T], error) bool) error {
	incoming, reports := make(chan *slot[T], maxBatchRows), make(chan *receivedReport)
	go w.readRows(ctx, rows, incoming)
	go w.receive(ctx, reports)
	heartbeat := time.NewTicker(w.own.heartbeat())
	defer heartbeat.Stop()
	for incoming != nil || len(w.slots) > 0 {
		read := incoming
		if w.stored > 0 || w.sender.full() { // stored reports come first, so that their rows are not sent again
			read = nil
		}
		select {
		case s, more := <-read:
			if !more {
				incoming = nil
				w.sender.flush(ctx)
			} else {
				w.admit(ctx, s)
			}
		case <-w.sender.due():
			w.sender.flush(ctx)
		case a := <-reports:
			w.accept(ctx, a)
		case <-heartbeat.C:
			for _, a := range w.held {
				_ = a.message.InProgress() // or else it comes again, and is known
			}
		case idle := <-w.idle:
			w.resendLost(ctx, idle)
		case <-ctx.Done():
		}
		if err := w.yieldSettled(ctx, yield); err != nil {
			return err
		}
	}
	return nil
}

// readRows encodes rows for as long as the window has room. A row that is larger than all of it goes through alone.
func (w *window[T]) readRows(ctx context.Context, rows iter.Seq[Row[T]], incoming chan<- *slot[T]) {
	var e encoder
	index := w.job.Done
	for row := range rows {
		s := &slot[T]{Row: row, weight: rowOverhead + int64(max(row.Size, 0))}
		if before := e.last; s.Err == nil {
			if s.task, s.ask, s.Err = e.encode(index, row.Request); s.Err == nil {
				s.weight += s.task.stateBytes() + s.ask.resultSize*int64(len(s.task.States))
				if s.ask != before {
					s.weight += s.ask.bytes
				}
			}
		}
		s.weight, s.settled = min(s.weight, w.job.Window), s.Err != nil
		if w.room.Acquire(ctx, s.weight) != nil {
			return
		}
		select {
		case incoming <- s:
			index++
		case <-ctx.Done():
			return
		}
	}
	close(incoming)
}

func (w *window[T]) receive(ctx context.Context, reports chan<- *receivedReport) {
	for ctx.Err() == nil {
		pull(ctx, w.results, pullReports, func(m jetstream.Msg) {
			a := &receivedReport{message: m}
			switch err := w.get(ctx, w.own.id, m.Headers(), m.Data(), &a.report); {
			case errors.Is(err, errUnreadable):
				a.report = report{}
			case err != nil:
				w.fail(fmt.Errorf("a worker's result: %w", err))
				return
			}
			if about, err := m.Metadata(); err == nil {
				a.sequence = about.Sequence.Stream
			}
			select {
			case reports <- a:
			case <-ctx.Done():
			}
		})
	}
}

func (w *window[T]) admit(ctx context.Context, s *slot[T]) {
	w.slots = append(w.slots, s)
	w.read.Add(1)
	if s.settled {
		return
	}
	key := s.task.Key
	if e, answered := w.early[key]; answered {
		w.settle(s, e.outcome, e.warnings)
	} else if !w.queued[key] {
		w.quiet = 0
		w.sender.add(ctx, &s.outgoingRow)
	}
	delete(w.early, key)
	delete(w.queued, key)
}

func (w *window[T]) settle(s *slot[T], o outcome, warnings []laya.Warning) {
	s.Results, s.Err = o.restore(s.Request)
	s.Warnings, s.settled = warnings, true
	w.sender.forget(&s.outgoingRow)
}

// accept takes the first outcome of each row. Later ones, from a batch that two workers did, are the same.
func (w *window[T]) accept(ctx context.Context, a *receivedReport) {
	if known := w.held[a.sequence]; known != nil {
		known.message = a.message
		return
	}
	w.stored--
	w.quiet = 0
	w.sender.observe(a.Rate)
	for _, o := range a.Outcomes {
		a.end = max(a.end, o.Key.Index+1)
		switch i := o.Key.Index - w.next; {
		case i >= int64(len(w.slots)):
			w.early[o.Key] = early{o, a.Warnings}
		case i >= 0 && !w.slots[i].settled && w.slots[i].task.Key == o.Key:
			w.settle(w.slots[i], o, a.Warnings)
		}
	}
	if a.report = (report{}); a.end <= w.next {
		w.discard(ctx, w.own.id, a.message)
		return
	}
	w.held[a.sequence], w.ends[a.end] = a, append(w.ends[a.end], a.sequence)
}

func (w *window[T]) yieldSettled(ctx context.Context, yield func(Row[T], error) bool) error {
	for ctx.Err() == nil && len(w.slots) > 0 && w.slots[0].settled {
		s := w.slots[0]
		if !yield(s.Row, nil) {
			return errStopped
		}
		w.slots[0], w.slots = nil, w.slots[1:]
		w.next = w.done.Add(1)
		w.room.Release(s.weight)
		for _, sequence := range w.ends[w.next] {
			w.discard(ctx, w.own.id, w.held[sequence].message)
			delete(w.held, sequence)
		}
		delete(w.ends, w.next)
	}
	return context.Cause(ctx)
}

// resendLost sends again the rows that the queue has lost: to expiry, to a power cut, or with a run that was killed after
// it had passed them on and before it had kept them.
func (w *window[T]) resendLost(ctx context.Context, idle bool) {
	if w.quiet++; !idle || w.sender.busy() {
		w.quiet = 0
	}
	if w.quiet < idleHeartbeats {
		return
	}
	w.quiet, w.stored = 0, 0
	clear(w.queued)
	maps.DeleteFunc(w.early, func(key rowKey, _ early) bool { return key.Index < w.next })
	lost := 0
	for _, s := range w.slots {
		if !s.settled {
			lost++
			w.sender.add(ctx, &s.outgoingRow)
		}
	}
	if lost > 0 {
		w.notifyf("the queue no longer has %d rows or their results; sending them again", lost)
	}
}
