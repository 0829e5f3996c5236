package weights

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/layago/laya-go/internal/fault"
)

// inParallel calls do for each index below n, on all cores, and stops at the first error.
// A fault in a mapped file is such an error.
func inParallel(n int, do func(i int) error) error {
	var (
		next    atomic.Int64
		failure atomic.Pointer[error]
		workers sync.WaitGroup
	)
	work := func() {
		for i := int(next.Add(1)) - 1; i < n && failure.Load() == nil; i = int(next.Add(1)) - 1 {
			if err := fault.Catch(func() error { return do(i) }); err != nil {
				failure.CompareAndSwap(nil, &err)
			}
		}
	}
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(work)
	}
	workers.Wait()
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}
