package laya

import (
	"context"
	"time"
)

// Hooks are functions that run around calls. Any may be nil. Concurrent calls run them concurrently.
type Hooks struct {
	// Start runs first. It may change the call's Request, but not its number of states, or refuse the call with an error.
	Start func(ctx context.Context, call *Call) error
	// Answer stands in for the model, after every Start. It answers from elsewhere, or asks next about some or all states.
	Answer func(ctx context.Context, call *Call, next Decider) ([]Result, error)
	// End runs when the call has its Results. It may change them, or fail the call with an error.
	End func(ctx context.Context, call *Call) error
	// Error runs when a call fails, whatever the cause.
	Error func(ctx context.Context, call *Call, err error)

	// Route runs when a [Router] has picked a model for a state. It may pick another, or refuse the call with an error.
	Route func(ctx context.Context, state any, routing *Routing) error
	// Load runs when a model has been loaded.
	Load func(ctx context.Context, event ModelEvent)
	// Evict runs when a [Router] has unloaded a model.
	Evict func(ctx context.Context, event ModelEvent)
}

// Call is one request on its way through the hooks.
type Call struct {
	Request Request
	Results []Result // one for each state, once it is answered
	Started time.Time
}

// ModelEvent tells of a model that was loaded or unloaded.
type ModelEvent struct {
	Model   string
	Elapsed time.Duration // how long loading took
	Reason  string        // why it was unloaded
}

func runHooked(ctx context.Context, r Request, answer DoFunc) ([]Result, error) {
	if err := r.Validate(); err != nil {
		return nil, err
	}
	return answer(ctx, r)
}

// fireRoute stops at the first hook that refuses.
func fireRoute(ctx context.Context, hooks []Hooks, state any, routing *Routing) error {
	for _, h := range hooks {
		if h.Route != nil {
			if err := h.Route(ctx, state, routing); err != nil {
				return err
			}
		}
	}
	return nil
}

func fireLoad(ctx context.Context, hooks []Hooks, event ModelEvent) {
	for _, h := range hooks {
		if h.Load != nil {
			h.Load(ctx, event)
		}
	}
}

func fireEvict(ctx context.Context, hooks []Hooks, event ModelEvent) {
	for _, h := range hooks {
		if h.Evict != nil {
			h.Evict(ctx, event)
		}
	}
}
