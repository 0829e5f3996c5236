package weights

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// inParallel calls do for each index below n, on all cores, and stops at the first error.
func inParallel(n int, do func(i int) error) error {
	var (
		next    atomic.Int64
		failure atomic.Pointer[error]
		workers sync.WaitGroup
	)
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n && failure.Load() == nil; i = int(next.Add(1)) - 1 {
				if err := do(i); err != nil {
					failure.CompareAndSwap(nil, &err)
				}
			}
		})
	}
	workers.Wait()
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}
