package laya

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"
)

// AnswerCache remembers the results that were last used, so that a repeated state costs no pass through the model.
// It is safe for concurrent use, and agents and routers that share one never get each other's results.
type AnswerCache struct {
	results *lru.Cache[answerKey, Result]
}

type answerKey struct {
	decider        *calls
	generation     uint64
	request, state [sha256.Size]byte
}

// NewAnswerCache makes a cache for the results of up to the given number of states, and of at least one.
func NewAnswerCache(states int) *AnswerCache {
	results, _ := lru.New[answerKey, Result](max(states, 1)) // fails only for a size under 1
	return &AnswerCache{results}
}

// Hooks returns the cache as hooks, for [WithHooks] or [WithCallHooks].
// Calls with a [Shortlist] or a Route hook pass it by, since their results depend on functions that it cannot compare.
func (c *AnswerCache) Hooks() Hooks { return Hooks{Answer: c.answer} }

// Len is the number of results held.
func (c *AnswerCache) Len() int { return c.results.Len() }

// Clear forgets every result.
func (c *AnswerCache) Clear() { c.results.Purge() }

func (c *AnswerCache) answer(ctx context.Context, call *Call, next Decider) ([]Result, error) {
	r := call.Request
	if r.Shortlist != nil || slices.ContainsFunc(r.Hooks, func(h Hooks) bool { return h.Route != nil }) {
		return next.Do(ctx, r)
	}
	results, keys := make([]Result, len(r.States)), make([]answerKey, len(r.States))
	generation, request := call.decider.generation.Load(), requestDigest(r)
	var missing []int
	for i, state := range r.States {
		v, err := stateValue(state)
		if err != nil {
			return nil, err
		}
		keys[i] = answerKey{call.decider, generation, request, sha256.Sum256([]byte(v.Dumps()))}
		if held, found := c.results.Get(keys[i]); found {
			results[i] = held.clone()
			results[i].Cached = true
		} else {
			missing = append(missing, i)
		}
	}
	if len(missing) == 0 && len(results) > 0 {
		return results, nil
	}
	fresh, err := next.Do(ctx, r.subset(missing))
	if err != nil {
		return nil, err
	}
	for i, place := range missing {
		results[place] = fresh[i]
		c.results.Add(keys[place], fresh[i].clone())
	}
	return results, nil
}

// requestDigest covers every field but those named here, so that a new one cannot be forgotten.
func requestDigest(r Request) [sha256.Size]byte {
	windows, tournament := r.Windows, r.Tournament // nested, they would print as addresses
	r.States, r.places, r.Hooks, r.BatchSize, r.Windows, r.Tournament = nil, nil, nil, 0, nil, nil
	return sha256.Sum256(fmt.Appendf(nil, "%#v %#v %#v", r, windows, tournament))
}

// clone shares no memory that a caller could change.
func (r Result) clone() Result {
	r.Answers = slices.Clone(r.Answers)
	for i := range r.Answers {
		a := &r.Answers[i]
		a.Question, a.Probabilities, a.Window = a.Question.Clone(), slices.Clone(a.Probabilities), copyOf(a.Window)
		a.Logits = slices.Clone(a.Logits)
	}
	r.Usage = r.Usage.clone()
	if r.Routing = copyOf(r.Routing); r.Routing != nil {
		r.Routing.Detection = copyOf(r.Routing.Detection)
	}
	r.Tournament = slices.Clone(r.Tournament)
	for i := range r.Tournament {
		n := &r.Tournament[i]
		n.Kept, n.Usage = slices.Clone(n.Kept), n.Usage.clone()
	}
	return r
}

func (u Usage) clone() Usage {
	u.TruncatedQuestions, u.ShortenedQuestions = slices.Clone(u.TruncatedQuestions), slices.Clone(u.ShortenedQuestions)
	u.Collapsed = slices.Clone(u.Collapsed)
	return u
}

func copyOf[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}
