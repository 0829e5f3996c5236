package laya

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"
)

// Hooks are functions that run around calls. Any may be nil. Concurrent calls run them concurrently.
type Hooks struct {
	// Start runs first. It may change the call's Request, but not its number of states, or refuse the call with an error.
	Start func(ctx context.Context, call *Call) error
	// Answer stands in for the model, after every Start. It answers from elsewhere, or asks next about some or all states.
	// A later hook stands in front of an earlier one.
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

	decider *calls
}

// ModelEvent tells of a model that was loaded or unloaded.
type ModelEvent struct {
	Model   string
	Elapsed time.Duration // how long loading took
	Reason  string        // why it was unloaded
}

// runHooked takes a call through Start, Answer and End.
func runHooked(ctx context.Context, call *Call, answer DoFunc) (err error) {
	hooks, states := call.Request.Hooks, len(call.Request.States)
	if err := call.Request.Validate(); err != nil {
		return err
	}
	if err := runStart(ctx, call); err != nil {
		return err
	}
	if n := len(call.Request.States); n != states {
		return fmt.Errorf("a Start hook turned %d states into %d", states, n)
	}
	for _, h := range hooks {
		if h.Answer != nil {
			answer = answerThrough(h, call, answer)
		}
	}
	if call.Results, err = answer(ctx, call.Request); err != nil {
		return err
	}
	for _, h := range hooks {
		if h.End != nil {
			if err := h.End(ctx, call); err != nil {
				return err
			}
			if n := len(call.Results); n != states {
				return fmt.Errorf("an End hook left %d results for %d states", n, states)
			}
		}
	}
	return nil
}

func runStart(ctx context.Context, call *Call) error {
	r := &call.Request
	starts := slices.DeleteFunc(slices.Clone(r.Hooks), func(h Hooks) bool { return h.Start == nil })
	if len(starts) == 0 {
		return nil
	}
	// The hooks change a copy, since the caller may be sharing these with other calls.
	r.States, r.Questions, r.MinConfidence = slices.Clone(r.States), r.Questions.Clone(), maps.Clone(r.MinConfidence)
	r.Windows, r.Shortlist, r.Tournament = copyOf(r.Windows), copyOf(r.Shortlist), copyOf(r.Tournament)
	for _, h := range starts {
		if err := h.Start(ctx, call); err != nil {
			return err
		}
	}
	return r.Validate()
}

// answerThrough puts an Answer hook in front of next, and holds the hook to what a model promises.
func answerThrough(h Hooks, call *Call, next DoFunc) DoFunc {
	validated := DoFunc(func(ctx context.Context, r Request) ([]Result, error) {
		if err := r.Validate(); err != nil {
			return nil, err
		}
		return next(ctx, r)
	})
	return func(ctx context.Context, r Request) ([]Result, error) {
		results, err := h.Answer(ctx, &Call{Request: r, Started: call.Started, decider: call.decider}, validated)
		if err != nil {
			return nil, err
		}
		if len(results) != len(r.States) {
			return nil, fmt.Errorf("an Answer hook gave %d results for %d states", len(results), len(r.States))
		}
		return r.MinConfidence.gate(results), nil
	}
}

func fireError(ctx context.Context, hooks []Hooks, call *Call, err error) {
	for _, h := range hooks {
		if h.Error != nil {
			h.Error(ctx, call, err)
		}
	}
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
