package laya

import (
	"context"
	"slices"
	"sync/atomic"
	"time"
)

// Decider answers requests. [*Agent] and [*Router] are both one, with the same methods built on Do.
type Decider interface {
	// Do returns one result for each state of the request, in order.
	Do(ctx context.Context, r Request) ([]Result, error)
}

// DoFunc is a function that is a [Decider].
type DoFunc func(ctx context.Context, r Request) ([]Result, error)

// Do calls f.
func (f DoFunc) Do(ctx context.Context, r Request) ([]Result, error) { return f(ctx, r) }

// calls gives the type that embeds it every way of calling a model, with hooks.
type calls struct {
	answer DoFunc // takes a valid request, whose Hooks are by then all that apply to it
	hooks  []Hooks

	generation atomic.Uint64 // rises when a name comes to mean another model, so that no cache answers for the old one
}

// Do answers a request with one result for each state. It validates all of the request before it computes any of it.
func (c *calls) Do(ctx context.Context, r Request) ([]Result, error) {
	r.Hooks = slices.Concat(c.hooks, r.Hooks)
	call := &Call{Request: r, Started: time.Now(), decider: c}
	if err := runHooked(ctx, call, c.answer); err != nil {
		fireError(ctx, r.Hooks, call, err)
		return nil, err
	}
	return call.Results, nil
}

// Predict answers questions about one state.
func (c *calls) Predict(ctx context.Context, state any, questions Questions, options ...CallOption) (Result, error) {
	return only(c.PredictBatch(ctx, []any{state}, questions, options...))
}

// PredictBatch answers the same questions about each state, in order. Each result is what Predict would give.
// [States] converts a slice of another type.
func (c *calls) PredictBatch(ctx context.Context, states []any, questions Questions, options ...CallOption) ([]Result, error) {
	return c.Do(ctx, NewRequest(states, questions, options...))
}

// States converts a slice, such as a []string, to the states of a batch.
func States[T any](values []T) []any {
	states := make([]any, len(values))
	for i, v := range values {
		states[i] = v
	}
	return states
}

func only[T any](results []T, err error) (result T, _ error) {
	if err != nil {
		return result, err
	}
	return results[0], nil
}
