package server

import (
	"cmp"
	"math"
	"net/http"
	"sync"
)

// maxHeldBytes bounds the bodies and answers under way, which tokens do not: most of a long state is cut.
const maxHeldBytes = 64 << 20

var errBusy = fail(http.StatusServiceUnavailable, "the server is busy; try again later")

// A load is what requests hold of the server.
type load struct{ requests, tokens, bytes int64 }

func (l load) plus(m load) load {
	return load{l.requests + m.requests, l.tokens + m.tokens, l.bytes + m.bytes}
}

func (l load) minus(m load) load { return l.plus(load{-m.requests, -m.tokens, -m.bytes}) }

// admission lets a request in, or grow, while the others are under the bound. Its own size plays no part, so a large
// request is never starved by small ones, and the bound is passed by one request at most.
type admission struct {
	bound load

	mu   sync.Mutex
	held load
}

func newAdmission(c Config) *admission {
	return &admission{bound: load{cmp.Or(int64(c.MaxConcurrent), math.MaxInt64), int64(c.MaxQueuedTokens), maxHeldBytes}}
}

func (a *admission) current() load {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.held
}

// A ticket is one request's share of the load.
type ticket struct {
	admission *admission
	load
}

// hold sets what the request holds, or returns errBusy. Holding less always succeeds.
func (t *ticket) hold(tokens, bytes int64) error {
	a := t.admission
	// A large request takes its turn in each pass like any other, so it is not left to fill the queue alone.
	wanted := load{1, min(tokens, (a.bound.tokens+1)/2), bytes}
	a.mu.Lock()
	defer a.mu.Unlock()
	others := a.held.minus(t.load)
	if wanted.requests > t.requests && others.requests >= a.bound.requests ||
		wanted.tokens > t.tokens && others.tokens >= a.bound.tokens ||
		wanted.bytes > t.bytes && others.bytes >= a.bound.bytes {
		return errBusy
	}
	a.held, t.load = others.plus(wanted), wanted
	return nil
}

func (t *ticket) release() {
	a := t.admission
	a.mu.Lock()
	defer a.mu.Unlock()
	a.held, t.load = a.held.minus(t.load), load{}
}
