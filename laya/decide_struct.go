package laya

import (
	"context"
	"errors"
	"fmt"

	"github.com/layago/laya-go/schema"
)

// AbstainedError names the fields whose answers were under the minimum confidence and which cannot be nil.
type AbstainedError = schema.AbstainedError

// Decide fills in a struct for one state. [schema.For] describes the fields and tags that T may have.
//
// A struct has no place for doubts, so two errors come beside a value that is still filled in. A field whose answer is
// under the call's minimum confidence is nil if it is a pointer, and else gives an [*AbstainedError]. A state that was cut
// to fit, or options cut until they read alike, give a [*CutError].
func Decide[T any](ctx context.Context, d Decider, state any, options ...CallOption) (value T, _ error) {
	values, doubts, err := decideStructs[T](ctx, d, []any{state}, options)
	if err != nil {
		return value, err
	}
	return values[0], doubts[0]
}

// DecideBatch is [Decide] for each state, in order. If some states give an [*AbstainedError] or a [*CutError], it returns
// all the values and those errors joined, each with the index of its state.
func DecideBatch[T, S any](ctx context.Context, d Decider, states []S, options ...CallOption) ([]T, error) {
	values, doubts, err := decideStructs[T](ctx, d, States(states), options)
	if err != nil {
		return nil, err
	}
	for i, doubt := range doubts {
		if doubt != nil {
			doubts[i] = fmt.Errorf("states[%d]: %w", i, doubt)
		}
	}
	return values, errors.Join(doubts...)
}

func decideStructs[T any](ctx context.Context, d Decider, states []any, options []CallOption) (values []T, doubts []error, _ error) {
	s, err := schema.For[T]()
	if err != nil {
		return nil, nil, err
	}
	decisions, err := decide(ctx, d, states, s, options)
	if err != nil {
		return nil, nil, err
	}
	values, doubts = make([]T, len(decisions)), make([]error, len(decisions))
	allowCuts := NewRequest(nil, nil, options...).AllowCuts
	for i, decision := range decisions {
		doubts[i] = decision.Values.Decode(&values[i])
		if abstained, ok := errors.AsType[*AbstainedError](doubts[i]); ok {
			abstained.State = i
		} else if doubts[i] != nil {
			return nil, nil, doubts[i]
		}
		if cut := decision.cutError(i); cut != nil && !allowCuts {
			doubts[i] = errors.Join(doubts[i], cut)
		}
	}
	return values, doubts, nil
}
