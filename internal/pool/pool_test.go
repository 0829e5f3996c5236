package pool

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func start(t *testing.T, size int) *Pool {
	p := New(size)
	t.Cleanup(p.Close)
	return p
}

func TestEveryTaskRunsOnceAndWorkersDoNotOverlap(t *testing.T) {
	for _, size := range []int{1, 2, 5, 33} {
		p, busy := start(t, size), make([]atomic.Bool, size)
		for tasks := range 200 {
			runs := make([]int, tasks)
			err := p.Run(tasks, Func(func(task, worker int) {
				if busy[worker].Swap(true) {
					t.Errorf("worker %d has two tasks", worker)
				}
				runs[task]++
				busy[worker].Store(false)
			}))
			for task, n := range runs {
				if n != 1 || err != nil {
					t.Fatalf("%d workers: task %d of %d ran %d times; error %v", size, task, tasks, n, err)
				}
			}
		}
	}
}

// The first task to start does not end until all others have, which needs its worker's share to be taken over.
func TestASlowWorkerHoldsUpOnlyItsTask(t *testing.T) {
	const tasks = 40
	var started, finished atomic.Int32
	rest := make(chan struct{})
	err := start(t, 4).Run(tasks, Func(func(_, _ int) {
		if started.Add(1) == 1 {
			<-rest
		} else if finished.Add(1) == tasks-1 {
			close(rest)
		}
	}))
	if err != nil || finished.Load() != tasks-1 {
		t.Errorf("%d tasks finished; error %v", finished.Load(), err)
	}
}

func TestIdleWorkersSleepAndWakeAgain(t *testing.T) {
	p := start(t, 3)
	for range 2 {
		for id := 1; id < p.Size(); id++ {
			for !p.workers[id].asleep.Load() {
				time.Sleep(time.Millisecond)
			}
		}
		// Each task waits for the others, so all three workers must be up.
		var arrived atomic.Int32
		all := make(chan struct{})
		if err := p.Run(3, Func(func(_, _ int) {
			if arrived.Add(1) == 3 {
				close(all)
			}
			<-all
		})); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAPanicIsThatJobsErrorOnly(t *testing.T) {
	p := start(t, 2)
	if err := p.Run(4, Func(func(_, _ int) { panic("bad shape") })); err == nil || !strings.Contains(err.Error(), "bad shape") {
		t.Errorf("got %v", err)
	}
	if err := p.Run(4, Func(func(_, _ int) {})); err != nil {
		t.Errorf("the next job got %v", err)
	}
}
