// Package pool runs short parallel jobs on standing workers.
//
// A forward pass is some 250 jobs, the shortest of a few microseconds, so starting goroutines for each
// would cost more than the work.
package pool

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/layago/laya-go/internal/fault"
)

// A Job is a number of independent tasks. worker is below the pool's size, and no two tasks with the same
// worker run at once.
type Job interface {
	Do(task, worker int)
}

// Func is a function as a Job.
type Func func(task, worker int)

// Do calls f.
func (f Func) Do(task, worker int) { f(task, worker) }

// A Pool runs one job at a time. The goroutine that calls Run is worker 0.
//
// Each worker starts on its own run of consecutive tasks, so that it can fetch ahead, and then takes from
// the end of the others' runs. A slow or descheduled core therefore holds a job up by one task at most.
type Pool struct {
	workers []worker
	job     Job
	failure atomic.Pointer[error]
	closed  atomic.Bool
	stopped sync.WaitGroup

	_     padding
	round atomic.Int64 // counts jobs
	_     padding
	left  atomic.Int64 // tasks not finished
	_     padding
}

// padding keeps what one core writes off the cache lines that others poll.
type padding [128]byte

type worker struct {
	tasks atomic.Uint64 // the first in the low half, the end in the high
	sleeper
	_ padding
}

// New starts size-1 goroutines, which sleep while there is no job.
func New(size int) *Pool {
	p := &Pool{workers: make([]worker, size)}
	for id := range p.workers {
		p.workers[id].alarm = make(chan struct{}, 1)
		if id > 0 {
			p.stopped.Go(func() { p.serve(id) })
		}
	}
	return p
}

// Size returns the number of workers.
func (p *Pool) Size() int { return len(p.workers) }

// First returns the task on which a worker starts.
func (p *Pool) First(worker, tasks int) int { return worker * tasks / len(p.workers) }

// Run does tasks 0 to tasks-1 and waits for them. A task that panics, or reads a mapped file that has been
// cut short, makes it return an error.
func (p *Pool) Run(tasks int, job Job) error {
	p.job = job
	p.left.Store(int64(tasks))
	for id := range p.workers {
		p.workers[id].tasks.Store(uint64(p.First(id, tasks)) | uint64(p.First(id+1, tasks))<<32)
	}
	p.announce()
	p.work(0)
	p.workers[0].waitUntil(func() bool { return p.left.Load() == 0 })
	if failure := p.failure.Swap(nil); failure != nil {
		return *failure
	}
	return nil
}

// Close stops the workers. No Run may be under way.
func (p *Pool) Close() {
	p.closed.Store(true)
	p.announce()
	p.stopped.Wait()
}

func (p *Pool) announce() {
	p.round.Add(1)
	for id := 1; id < len(p.workers); id++ {
		p.workers[id].wake()
	}
}

func (p *Pool) serve(id int) {
	for seen := int64(0); ; {
		p.workers[id].waitUntil(func() bool { return p.round.Load() != seen })
		seen = p.round.Load()
		if p.closed.Load() {
			return
		}
		p.work(id)
	}
}

func (p *Pool) work(id int) {
	done := 0
	for i := range p.workers {
		owner := &p.workers[(id+i)%len(p.workers)]
		for task, ok := owner.claim(i == 0); ok; task, ok = owner.claim(i == 0) {
			p.do(task, id)
			done++
		}
	}
	if done > 0 && p.left.Add(int64(-done)) == 0 && id > 0 {
		p.workers[0].wake()
	}
}

// do reads the job only after a task of it is claimed, when it cannot change.
func (p *Pool) do(task, id int) {
	defer func() {
		if cause := recover(); cause != nil {
			err := fmt.Errorf("internal error: %v", cause)
			p.failure.Store(&err)
		}
	}()
	if fault.Catch(func() error { p.job.Do(task, id); return nil }) != nil {
		p.failure.Store(&fault.ErrCutShort)
	}
}

func (w *worker) claim(front bool) (task int, ok bool) {
	for {
		tasks := w.tasks.Load()
		first, end := int(uint32(tasks)), int(tasks>>32)
		switch {
		case first >= end:
			return 0, false
		case front && w.tasks.CompareAndSwap(tasks, tasks+1):
			return first, true
		case !front && w.tasks.CompareAndSwap(tasks, tasks-1<<32):
			return end - 1, true
		}
	}
}
