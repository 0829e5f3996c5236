package laya

import (
	"context"
	"fmt"
	"slices"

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
	questions := s.Questions()
	decisions := make([]Decision, len(results))
	for i, result := range results {
		if decisions[i], err = fillIn(s, questions, result); err != nil {
			return nil, err
		}
	}
	return decisions, nil
}

// DecisionFor fills in a schema from a result that answers its questions, for callers that make their own [Request].
func DecisionFor(s *schema.Schema, result Result) (Decision, error) {
	return fillIn(s, s.Questions(), result)
}

// fillIn goes by ids and labels, since hooks and narrowing may have changed the questions that were asked.
func fillIn(s *schema.Schema, questions Questions, result Result) (Decision, error) {
	picks := make([]int, len(questions))
	for i, q := range questions {
		answer, found := result.Answer(q.ID)
		if picks[i] = answer.pick(q); !found || picks[i] == schema.Abstain && !answer.LowConfidence {
			return Decision{}, fmt.Errorf("the hooks left no answer for %q that is one of its values", q.ID)
		}
	}
	values, err := s.Values(picks)
	return Decision{values, result}, err
}

// DecisionOf decides from plain questions, with no schema. A choice's value is its label, a score's is its most probable
// level, counted from 0, and a noul's is a boolean.
func DecisionOf(result Result) Decision {
	d := Decision{Result: result}
	for _, a := range result.Answers {
		d.Values.Add(a.Question, a.pick(a.Question))
	}
	return d
}

// pick is the index of the answer among the options of q, or [schema.Abstain].
func (a Answer) pick(q Question) int {
	switch {
	case a.LowConfidence:
		return schema.Abstain
	case q.Type == schema.Choice:
		return indexOfLabel(q, a.Choice)
	}
	return a.Index
}

func indexOfLabel(q Question, label string) int {
	return slices.IndexFunc(q.Options, func(o schema.Option) bool { return o.Label == label })
}
