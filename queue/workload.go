package queue

import (
	"context"
	"sync"
	"time"
)

const (
	// A worker holds two passes of tokens: one that the engine computes, and one to follow it.
	twoPasses, twoPassesPerThread = 2 * 768, 2 * 48
	// A fast worker holds more, to cover its trips to the queue. A slow one holds less, or all would wait for it at the end.
	leastHeld, mostHeld = 4 * batchTime, 2 * time.Second
	initialTokens       = 256 // tokens, until the worker's rate is known
	rateMemory          = 10 * time.Second
)

// workload bounds the work that a worker holds, and measures its rate.
type workload struct {
	passes float64

	mu        sync.Mutex
	held      int64         // tokens
	roomFreed chan struct{} // closed, and replaced, whenever a batch ends and there is room

	tokens float64 // done in the time busy
	busy   time.Duration
	since  time.Time
}

func newWorkload(threads int) *workload {
	return &workload{passes: float64(max(twoPasses, twoPassesPerThread*threads)), roomFreed: make(chan struct{})}
}

// rate is in tokens a second, or 0 before the first batch is done.
func (w *workload) rate() float64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.rateLocked()
}

func (w *workload) rateLocked() float64 { return w.tokens / max(w.busy, time.Millisecond).Seconds() }

func (w *workload) hasRoom() bool {
	rate := w.rateLocked()
	return float64(w.held) < max(initialTokens, rate*leastHeld.Seconds(), min(w.passes, rate*mostHeld.Seconds()))
}

// wait returns true once another batch may be taken, or false if ctx has ended.
// All that wait go on together, which gives each job the same number of turns.
func (w *workload) wait(ctx context.Context) bool {
	w.mu.Lock()
	room, roomFreed := w.hasRoom(), w.roomFreed
	w.mu.Unlock()
	if !room {
		select {
		case <-roomFreed:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}

// hold counts a batch as held, until the function that it returns is told whether the batch was answered.
func (w *workload) hold(tokens int64) (finished func(answered bool)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.held == 0 {
		w.since = time.Now()
	}
	w.held += tokens
	return func(answered bool) {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.busy > rateMemory {
			w.tokens, w.busy = w.tokens/2, w.busy/2
		}
		w.held, w.busy, w.since = w.held-tokens, w.busy+time.Since(w.since), time.Now()
		if answered {
			w.tokens += float64(tokens)
		}
		if w.hasRoom() {
			close(w.roomFreed)
			w.roomFreed = make(chan struct{})
		}
	}
}
