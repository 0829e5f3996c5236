package weights

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// inParallel calls do for each index below n, on all cores, and stops at the first error.
// A worker's fault is raised again in the caller, where it can be caught.
func inParallel(n int, do func(i int) error) error {
	var (
		next    atomic.Int64
		failure atomic.Pointer[error]
		faulted atomic.Pointer[fault]
		workers sync.WaitGroup
	)
	work := func() {
		for i := int(next.Add(1)) - 1; i < n && failure.Load() == nil; i = int(next.Add(1)) - 1 {
			if err := do(i); err != nil {
				failure.CompareAndSwap(nil, &err)
			}
		}
	}
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			if caught := catchFault(work); caught != nil {
				faulted.Store(&caught)
			}
		})
	}
	workers.Wait()
	if caught := faulted.Load(); caught != nil {
		panic(*caught)
	}
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}
