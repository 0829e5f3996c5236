package laya

import (
	"context"

	"github.com/layago/laya-go/schema"
)

// Decision is a schema filled in for one state, with the result that the values were read from.
type Decision struct {
	Values schema.Values
	Result
}

// Decide fills in a schema for one state.
func (c *calls) Decide(ctx context.Context, state any, s *schema.Schema, options ...CallOption) (Decision, error) {
	return only(c.DecideBatch(ctx, []any{state}, s, options...))
}

// DecideBatch fills in a schema for each state, in order. [States] converts a slice of another type.
func (c *calls) DecideBatch(ctx context.Context, states []any, s *schema.Schema, options ...CallOption) ([]Decision, error) {
	return decide(ctx, c, states, s, options)
}

func decide(ctx context.Context, d Decider, states []any, s *schema.Schema, options []CallOption) ([]Decision, error) {
	if s == nil {
		return nil, refuse("schema", "is nil")
	}
	results, err := d.Do(ctx, NewRequest(states, s.Questions(), options...))
	if err != nil {
		return nil, err
	}
	decisions := make([]Decision, len(results))
	for i, result := range results {
		picks := make([]int, len(result.Answers))
		for j, answer := range result.Answers {
			picks[j] = answer.Index
			if answer.LowConfidence {
				picks[j] = schema.Abstain
			}
		}
		decisions[i].Result = result
		if decisions[i].Values, err = s.Values(picks); err != nil {
			return nil, err
		}
	}
	return decisions, nil
}
