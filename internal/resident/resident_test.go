package resident

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

var errBroken = errors.New("broken")

type model struct {
	closed   atomic.Int32
	closeErr error
}

func (m *model) Close() error {
	m.closed.Add(1)
	return m.closeErr
}

// bench is a set whose loads take a second of the test's own clock.
type bench struct {
	*Set[*model]
	broken atomic.Bool
	mu     sync.Mutex
	events []string
	models []*model
}

func newBench(capacity int, idle time.Duration) *bench {
	b := &bench{}
	b.Set = New(Config[*model]{
		Capacity: capacity, IdleTimeout: idle,
		Load: func(ctx context.Context, _ Key) (*model, error) {
			select {
			case <-ctx.Done():
				return nil, ctx.Err()
			case <-time.After(time.Second):
			}
			if b.broken.Load() {
				b.note("failed")
				return nil, errBroken
			}
			b.mu.Lock()
			defer b.mu.Unlock()
			b.models = append(b.models, &model{})
			return b.models[len(b.models)-1], nil
		},
		Loaded:  func(_ context.Context, key Key, _ time.Duration) { b.note("+" + key.Name) },
		Evicted: func(key Key, reason string) { b.note("-" + key.Name + ":" + reason) },
	})
	return b
}

func (b *bench) note(event string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.events = append(b.events, event)
}

// hold uses a model for a while, and fails if it is closed by then.
func (b *bench) hold(ctx context.Context, name string, d time.Duration) error {
	return b.Use(ctx, Key{name, name}, func(m *model) error {
		time.Sleep(d)
		if m.closed.Load() > 0 {
			return errors.New(name + " was closed while in use")
		}
		return nil
	})
}

func (b *bench) expect(t *testing.T, want string) {
	t.Helper()
	synctest.Wait()
	b.mu.Lock()
	defer b.mu.Unlock()
	if got := strings.Join(b.events, " "); got != want {
		t.Errorf("events %q, want %q", got, want)
	}
}

func inBubble(t *testing.T, capacity int, idle time.Duration, test func(*testing.T, *bench)) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(capacity, idle)
		defer b.Close()
		test(t, b)
	})
}

func check(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("error %v, want %v", err, want)
	}
}

func TestWaitersShareOneLoadThoughTheFirstGivesUp(t *testing.T) {
	inBubble(t, 2, 0, func(t *testing.T, b *bench) {
		impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		var callers sync.WaitGroup
		callers.Go(func() { check(t, b.hold(impatient, "a", 0), context.DeadlineExceeded) })
		synctest.Wait()
		for range 8 {
			callers.Go(func() { check(t, b.hold(t.Context(), "a", 0), nil) })
		}
		callers.Wait()
		b.expect(t, "+a")
	})
}

func TestAFailedLoadFailsItsWaitersAndIsTriedAgainLater(t *testing.T) {
	inBubble(t, 1, 0, func(t *testing.T, b *bench) {
		check(t, b.hold(t.Context(), "a", 0), nil)
		b.broken.Store(true)
		var callers sync.WaitGroup
		for range 3 {
			callers.Go(func() { check(t, b.hold(t.Context(), "b", 0), errBroken) })
		}
		callers.Wait()
		b.expect(t, "+a failed")
		b.broken.Store(false)
		check(t, b.hold(t.Context(), "b", 0), nil)
		b.expect(t, "+a failed +b -a:capacity")
	})
}

func TestTheLeastRecentlyUsedMakesRoom(t *testing.T) {
	inBubble(t, 2, 0, func(t *testing.T, b *bench) {
		for _, name := range []string{"a", "b", "a", "c", "a"} {
			check(t, b.hold(t.Context(), name, 0), nil)
		}
		b.expect(t, "+a +b +c -b:capacity")
	})
}

func TestAModelInUseOutlastsCrowdingIdlenessAndUnloading(t *testing.T) {
	inBubble(t, 1, time.Minute, func(t *testing.T, b *bench) {
		var caller sync.WaitGroup
		caller.Go(func() { check(t, b.hold(t.Context(), "a", time.Hour), nil) })
		time.Sleep(10 * time.Minute)
		check(t, b.hold(t.Context(), "b", 0), nil)
		b.Unload("a")
		b.expect(t, "+a +b -b:capacity")
		caller.Wait()
		b.expect(t, "+a +b -b:capacity -a:unload")
	})
}

func TestIdlenessCountsFromTheLastUse(t *testing.T) {
	inBubble(t, 2, time.Minute, func(t *testing.T, b *bench) {
		for range 3 {
			check(t, b.hold(t.Context(), "a", 0), nil)
			time.Sleep(59 * time.Second)
		}
		b.expect(t, "+a")
		time.Sleep(time.Second)
		b.expect(t, "+a -a:idle")
	})
}

func TestCloseStopsLoadsAndReportsWhatFailedToClose(t *testing.T) {
	inBubble(t, 2, 0, func(t *testing.T, b *bench) {
		check(t, b.hold(t.Context(), "a", 0), nil)
		b.models[0].closeErr = errBroken
		var caller sync.WaitGroup
		caller.Go(func() { check(t, b.hold(t.Context(), "b", 0), ErrClosed) })
		synctest.Wait()
		check(t, b.Close(), errBroken)
		caller.Wait()
		check(t, b.hold(t.Context(), "a", 0), ErrClosed)
		check(t, b.Close(), nil)
		b.expect(t, "+a -a:close")
	})
}

func TestUnderAnyTrafficEachModelIsClosedOnceAndNotInUse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			seconds := func(label string) time.Duration {
				return time.Duration(rapid.IntRange(0, 6).Draw(t, label)) * time.Second / 2
			}
			capacity := rapid.IntRange(1, 3).Draw(t, "capacity")
			b := newBench(capacity, seconds("idle"))
			var callers sync.WaitGroup
			for _, name := range rapid.SliceOf(rapid.StringMatching("[a-d]")).Draw(t, "names") {
				start, patience, work, unload := seconds("start"), seconds("patience"), seconds("work"), rapid.Bool().Draw(t, "unload")
				callers.Go(func() {
					time.Sleep(start)
					ctx, cancel := context.WithTimeout(context.Background(), patience)
					defer cancel()
					if err := b.hold(ctx, name, work); err != nil && !errors.Is(err, context.DeadlineExceeded) {
						t.Error(err)
					}
					if unload {
						b.Unload(name)
					}
				})
			}
			callers.Wait()
			time.Sleep(time.Second)
			synctest.Wait()
			if len(b.entries) > capacity {
				t.Errorf("%d models are left", len(b.entries))
			}
			if b.Close() != nil || slices.ContainsFunc(b.models, func(m *model) bool { return m.closed.Load() != 1 }) {
				t.Errorf("not all were closed once: %v", b.events)
			}
		})
	})
}
