package peers

import (
	"context"
	"time"

	"github.com/layago/laya-go/laya"
)

// An outcome is one timed request.
type outcome struct {
	seconds float64
	tokens  int
	answers []laya.Answer // by state and then by question
}

// A runner answers requests against the clock, and leaves the CPU idle when it returns.
type runner interface {
	rehearse(r request) error
	answer(ctx context.Context, r request) (outcome, error)
}

// An entrant is a peer, or one of our precisions, with what it has done.
type entrant struct {
	name     string
	runner   runner
	outcomes [][]outcome // by workload, and then pass after pass by request
	failure  error

	// ours are, for a peer, our entrants that were interleaved with it, by name.
	ours map[string]*entrant
}

// ours is the runner of laya-go.
type ours struct{ agent *laya.Agent }

func (ours) rehearse(request) error { return nil }

func (o ours) answer(ctx context.Context, r request) (outcome, error) {
	start := time.Now()
	results, err := o.agent.Do(ctx, r.Request)
	out := outcome{seconds: max(time.Since(start), time.Nanosecond).Seconds()}
	for _, result := range results {
		out.tokens += result.Usage.InputTokens
		out.answers = append(out.answers, result.Answers...)
	}
	time.Sleep(2 * time.Millisecond) // our threads spin for less
	return out, err
}
