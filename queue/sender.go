package queue

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	// A batch is one row, or as many as a worker answers in batchTime: enough to hide the cost of a message.
	batchTime    = 50 * time.Millisecond
	maxBatchRows = 256
	// linger is how long a batch waits for more rows, since the source may be waiting for these rows' answers.
	linger = 2 * time.Millisecond
	// Unanswered batches are limited too, so that most are cut after the workers' rate is known.
	batchesPerWorker = 64
	maxPublishing    = 32
)

// outgoingRow is a row as the sender knows it.
type outgoingRow struct {
	task  task
	ask   *sharedAsk
	batch *int // counts the unanswered rows of the batch that it was sent in
}

// sender gathers rows into batches, and publishes several at a time. Only the window's goroutine calls it.
type sender struct {
	*submission
	rate float64 // tokens a second, of a worker

	open          *batch
	openRows      *int
	lastAsk       *sharedAsk
	tokens, bytes int64
	timer         *time.Timer

	unanswered   int64
	publishing   atomic.Int64
	publishSlots chan struct{}
}

func newSender(s *submission) *sender {
	return &sender{submission: s, timer: time.NewTimer(linger), publishSlots: make(chan struct{}, maxPublishing)}
}

func (s *sender) full() bool {
	return s.open == nil && s.unanswered >= batchesPerWorker*(s.workers.Load()+1)
}

func (s *sender) busy() bool { return s.open != nil || s.publishing.Load() > 0 }

// due fires when the open batch has waited long enough.
func (s *sender) due() <-chan time.Time { return s.timer.C }

func (s *sender) observe(rate float64) {
	if rate > 0 {
		s.rate += (rate - s.rate) / 8
	}
}

func (s *sender) add(ctx context.Context, p *outgoingRow) {
	s.forget(p)
	if s.open == nil {
		s.open, s.openRows, s.lastAsk, s.tokens, s.bytes = &batch{ID: newID()}, new(int), nil, 0, 0
	}
	if p.ask != s.lastAsk {
		s.open.Asks, s.lastAsk, s.bytes = append(s.open.Asks, p.ask.ask), p.ask, s.bytes+p.ask.bytes
	}
	if *s.openRows++; *s.openRows == 1 {
		s.unanswered++
	}
	p.task.Ask, p.batch = len(s.open.Asks)-1, s.openRows
	s.open.Tasks = append(s.open.Tasks, p.task)
	s.tokens, s.bytes = s.tokens+p.task.Tokens, s.bytes+p.task.stateBytes()
	if len(s.open.Tasks) == s.job.BatchRows || float64(s.tokens) >= s.rate*batchTime.Seconds() || s.bytes >= maxPart/2 {
		s.flush(ctx)
	} else {
		s.timer.Reset(linger)
	}
}

// forget takes a row out of the count of its batch.
func (s *sender) forget(p *outgoingRow) {
	if p.batch != nil {
		if *p.batch--; *p.batch == 0 {
			s.unanswered--
		}
		p.batch = nil
	}
}

func (s *sender) flush(ctx context.Context) {
	b := s.open
	if b == nil {
		return
	}
	s.open = nil
	s.publishing.Add(1)
	s.spawn(func() error {
		defer s.publishing.Add(-1)
		s.publishSlots <- struct{}{}
		defer func() { <-s.publishSlots }()
		return s.put(ctx, s.own.id, workSubject(s.own.id), b)
	})
}
