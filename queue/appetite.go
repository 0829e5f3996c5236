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
	firstHelping        = 256 // tokens, until the worker's rate is known
	rateMemory          = 10 * time.Second
)

// appetite bounds the work that a worker holds, and measures its rate.
type appetite struct {
	passes float64

	mu     sync.Mutex
	held   int64         // tokens
	hungry chan struct{} // closed, and replaced, whenever a batch ends and there is room

	tokens float64 // done in the time busy
	busy   time.Duration
	since  time.Time
}

func newAppetite(threads int) *appetite {
	return &appetite{passes: float64(max(twoPasses, twoPassesPerThread*threads)), hungry: make(chan struct{})}
}

// rate is in tokens a second, or 0 before the first batch is done.
func (a *appetite) rate() float64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.rateLocked()
}

func (a *appetite) rateLocked() float64 { return a.tokens / max(a.busy, time.Millisecond).Seconds() }

func (a *appetite) hasRoom() bool {
	rate := a.rateLocked()
	return float64(a.held) < max(firstHelping, rate*leastHeld.Seconds(), min(a.passes, rate*mostHeld.Seconds()))
}

// wait returns true once another batch may be taken, or false if ctx has ended.
// All that wait go on together, which gives each job the same number of turns.
func (a *appetite) wait(ctx context.Context) bool {
	a.mu.Lock()
	room, hungry := a.hasRoom(), a.hungry
	a.mu.Unlock()
	if !room {
		select {
		case <-hungry:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}

// eat counts a batch as held, until the function that it returns is told whether the batch was answered.
func (a *appetite) eat(tokens int64) (digested func(answered bool)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.held == 0 {
		a.since = time.Now()
	}
	a.held += tokens
	return func(answered bool) {
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.busy > rateMemory {
			a.tokens, a.busy = a.tokens/2, a.busy/2
		}
		a.held, a.busy, a.since = a.held-tokens, a.busy+time.Since(a.since), time.Now()
		if answered {
			a.tokens += float64(tokens)
		}
		if a.hasRoom() {
			close(a.hungry)
			a.hungry = make(chan struct{})
		}
	}
}
