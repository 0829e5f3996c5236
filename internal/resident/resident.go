// Package resident keeps a few models in memory: each is loaded once however many callers want it, and is closed when
// it is crowded out or idle, but not while it is in use.
package resident

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"
)

// ErrClosed is returned by calls that [Set.Close] interrupted, and by later ones.
var ErrClosed = errors.New("closed")

// Why a model was closed.
const (
	forCapacity = "capacity"
	forIdleness = "idle"
	forUnload   = "unload"
	forClose    = "close"
)

// Key identifies a model by its Source. Keys that differ only in Name share one copy, which goes by the first name.
type Key struct{ Name, Source string }

// Config says how a [Set] gets its models and how long it keeps them. The functions run with no lock held.
type Config[M io.Closer] struct {
	Capacity    int
	IdleTimeout time.Duration // 0: never
	Load        func(ctx context.Context, key Key) (M, error)
	Loaded      func(ctx context.Context, key Key, elapsed time.Duration)
	Evicted     func(key Key, reason string)
}

// Set holds the models. It is safe for concurrent use.
type Set[M io.Closer] struct {
	config  Config[M]
	closing context.Context
	close   context.CancelFunc
	busy    sync.WaitGroup // entries that are not yet closed

	mu       sync.Mutex
	entries  []*entry[M] // the least recently used first
	closeErr error
}

type entry[M io.Closer] struct {
	key   Key
	ready chan struct{} // closed once model or err is set
	model M
	err   error

	loaded    bool
	users     int  // the loader and those who wait for it included
	announced bool // Loaded has returned, so Evicted may follow
	unwanted  bool
	reason    string // why it is being closed
	lastUsed  time.Time
	timer     *time.Timer
}

// New returns an empty set.
func New[M io.Closer](config Config[M]) *Set[M] {
	s := &Set[M]{config: config}
	s.closing, s.close = context.WithCancel(context.Background())
	return s
}

// Use calls f with a model, which stays loaded meanwhile. If ctx ends first, the load goes on for later callers.
func (s *Set[M]) Use(ctx context.Context, key Key, f func(M) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.mu.Lock()
	if s.closing.Err() != nil {
		s.mu.Unlock()
		return ErrClosed
	}
	e := s.find(key.Source)
	if e == nil {
		e = &entry[M]{key: key, ready: make(chan struct{}), users: 1}
		s.entries = append(s.entries, e)
		s.busy.Add(1)
		go s.load(context.WithoutCancel(ctx), e)
	}
	e.users++
	loaded := e.loaded
	s.mu.Unlock()
	defer s.release(e)

	if !loaded {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-e.ready:
		}
		if e.err != nil {
			return e.err
		}
	}
	return f(e.model)
}

func (s *Set[M]) find(source string) *entry[M] {
	if i := slices.IndexFunc(s.entries, func(e *entry[M]) bool { return e.key.Source == source }); i >= 0 {
		return s.entries[i]
	}
	return nil
}

func (s *Set[M]) remove(e *entry[M]) bool {
	i := slices.Index(s.entries, e)
	if i >= 0 {
		s.entries = slices.Delete(s.entries, i, i+1)
	}
	return i >= 0
}

func (s *Set[M]) load(ctx context.Context, e *entry[M]) {
	defer close(e.ready)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.closing, cancel)()

	started := time.Now()
	model, err := s.config.Load(ctx, e.key)
	s.mu.Lock()
	e.model, e.err, e.loaded = model, err, err == nil
	if err != nil {
		if s.closing.Err() != nil {
			e.err = ErrClosed
		}
		s.remove(e) // so that the next caller tries again
		s.mu.Unlock()
		s.busy.Done()
		return
	}
	s.mu.Unlock()
	s.config.Loaded(ctx, e.key, time.Since(started))
	s.update(func() { s.leave(e); e.announced = true })
}

func (s *Set[M]) release(e *entry[M]) { s.update(func() { s.leave(e) }) }

func (s *Set[M]) leave(e *entry[M]) {
	e.users--
	if !s.remove(e) {
		return
	}
	s.entries, e.lastUsed = append(s.entries, e), time.Now()
	switch timeout := s.config.IdleTimeout; {
	case timeout == 0:
	case e.timer == nil:
		e.timer = time.AfterFunc(timeout, func() { s.update(func() {}) })
	default:
		e.timer.Reset(timeout)
	}
}

// update makes a change under the lock, and then closes every model that should go.
func (s *Set[M]) update(change func()) {
	s.mu.Lock()
	change()
	var leaving []*entry[M]
	for e := s.nextToGo(); e != nil; e = s.nextToGo() {
		s.remove(e)
		leaving = append(leaving, e)
	}
	s.mu.Unlock()
	for _, e := range leaving {
		s.evict(e)
	}
}

// nextToGo finds a model that should be closed now, and notes why.
func (s *Set[M]) nextToGo() *entry[M] {
	var spare *entry[M]
	loaded := 0
	for _, e := range s.entries {
		if !e.announced {
			continue
		}
		loaded++
		switch timeout := s.config.IdleTimeout; {
		case s.closing.Err() != nil:
			e.reason = forClose
		case e.users > 0:
			continue
		case e.unwanted:
			e.reason = forUnload
		case timeout > 0 && time.Since(e.lastUsed) >= timeout:
			e.reason = forIdleness
		default:
			spare = cmp.Or(spare, e)
			continue
		}
		return e
	}
	if spare == nil || loaded <= s.config.Capacity {
		return nil
	}
	spare.reason = forCapacity
	return spare
}

func (s *Set[M]) evict(e *entry[M]) {
	defer s.busy.Done()
	if e.timer != nil {
		e.timer.Stop()
	}
	err := e.model.Close()
	s.mu.Lock()
	s.closeErr = errors.Join(s.closeErr, err)
	s.mu.Unlock()
	s.config.Evicted(e.key, e.reason)
}

// Reserve raises the capacity to hold these models as well as those that are there.
func (s *Set[M]) Reserve(keys []Key) {
	sources := map[string]bool{}
	for _, key := range keys {
		sources[key.Source] = true
	}
	s.update(func() {
		for _, e := range s.entries {
			sources[e.key.Source] = true
		}
		s.config.Capacity = max(s.config.Capacity, len(sources))
	})
}

// Unload closes a model as soon as nobody uses it.
func (s *Set[M]) Unload(source string) {
	s.update(func() {
		if e := s.find(source); e != nil {
			e.unwanted = true
		}
	})
}

// Peek returns a model if it is loaded. That is not a use, so it may be closed at any time.
func (s *Set[M]) Peek(source string) (model M, loaded bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e := s.find(source); e != nil && e.loaded {
		return e.model, true
	}
	return model, false
}

// Close stops loads and closes every model, in use or not. It returns the errors of all closings so far.
func (s *Set[M]) Close() error {
	s.update(s.close)
	s.busy.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.closeErr
	s.closeErr = nil
	return err
}
