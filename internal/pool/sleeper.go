package pool

import (
	"runtime"
	"sync/atomic"
	"time"
)

// spinTime covers the usual wait between two jobs of a pass. Waking a thread takes tens of microseconds.
const spinTime = 500 * time.Microsecond

// A sleeper waits by spinning for a moment, and after that uses no CPU.
type sleeper struct {
	asleep atomic.Bool
	alarm  chan struct{}
}

// waitUntil returns once ready does. Whoever makes it true must call wake afterwards.
func (s *sleeper) waitUntil(ready func() bool) {
	for start := time.Now(); time.Since(start) < spinTime; runtime.Gosched() {
		for range 512 {
			if ready() {
				return
			}
			relax()
		}
	}
	for {
		s.asleep.Store(true)
		if ready() && s.asleep.CompareAndSwap(true, false) {
			return
		}
		<-s.alarm
	}
}

func (s *sleeper) wake() {
	if s.asleep.Load() && s.asleep.CompareAndSwap(true, false) {
		s.alarm <- struct{}{}
	}
}
