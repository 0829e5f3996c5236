package mcp

import (
	"context"
	"fmt"
	"sync"
)

// loader opens the model in the background, so that a caller who gives up waiting does not stop the work.
type loader struct {
	ctx    context.Context
	cancel context.CancelFunc
	open   func(context.Context) (Model, error)

	mu     sync.Mutex
	latest *attempt
}

type attempt struct {
	done  chan struct{} // closed once the others are set
	model Model
	err   error
}

func (a *attempt) finished() bool {
	select {
	case <-a.done:
		return true
	default:
		return false
	}
}

func startLoading(ctx context.Context, open func(context.Context) (Model, error)) *loader {
	l := &loader{open: open}
	l.ctx, l.cancel = context.WithCancel(ctx)
	l.latest = l.try()
	return l
}

func (l *loader) try() *attempt {
	a := &attempt{done: make(chan struct{})}
	go func() {
		defer close(a.done)
		if a.model, a.err = l.open(l.ctx); a.err != nil {
			a.err = fmt.Errorf("the model did not load: %w", a.err)
		}
	}()
	return a
}

func (l *loader) current() *attempt {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.latest
}

// wait returns the model, after a new attempt if the last one has failed.
func (l *loader) wait(ctx context.Context) (Model, error) {
	l.mu.Lock()
	if l.latest.finished() && l.latest.err != nil {
		l.latest = l.try()
	}
	a := l.latest
	l.mu.Unlock()
	select {
	case <-a.done:
		return a.model, a.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *loader) close() {
	l.cancel()
	a := l.current()
	if <-a.done; a.err == nil {
		a.model.Close()
	}
}
