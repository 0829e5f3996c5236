package bench

import (
	"context"
	"errors"
	"time"
)

// Plan says how often trials are repeated.
type Plan struct {
	WarmUps   int           // rounds whose results are dropped
	Rounds    int           // that are run however long they take
	MaxRounds int           // up to which more are added while they fit the Budget
	Budget    time.Duration // for all rounds, warm-ups included
}

// A Trial does a piece of work once, and returns what it measured.
type Trial[T any] func(ctx context.Context) (T, error)

// Timed makes a trial that measures how long work takes.
func Timed(work func(ctx context.Context) error) Trial[time.Duration] {
	return func(ctx context.Context) (time.Duration, error) {
		start := time.Now()
		err := work(ctx)
		return max(time.Since(start), time.Nanosecond), err
	}
}

// Interleave runs each trial once a round, and returns the results by trial and then by round.
// A slow spell of the machine thus falls on all trials alike, and each round starts one trial later, so that none is always first.
func Interleave[T any](ctx context.Context, plan Plan, trials ...Trial[T]) ([][]T, error) {
	if plan.Rounds < 1 || plan.WarmUps < 0 {
		return nil, errors.New("timing needs at least one round")
	}
	results := make([][]T, len(trials))
	start := time.Now()
	var last time.Duration
	for round := -plan.WarmUps; round < plan.Rounds || round < plan.MaxRounds && time.Since(start)+last <= plan.Budget; round++ {
		began := time.Now()
		for turn := range trials {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			i := (turn + max(round, 0)) % len(trials)
			result, err := trials[i](ctx)
			if err != nil {
				return nil, err
			}
			if round >= 0 {
				results[i] = append(results[i], result)
			}
		}
		last = time.Since(began)
	}
	return results, nil
}

func sample[T any](results []T, value func(T) float64) []float64 {
	samples := make([]float64, len(results))
	for i, result := range results {
		samples[i] = value(result)
	}
	return samples
}
