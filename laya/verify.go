package laya

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

// Report compares fast precision, its guards included, with exact.
type Report struct {
	Questions int
	// Flips counts the answers that differ: in their most probable option, unless exact has the two within 0.001,
	// or in whether they pass the request's minimum confidence.
	Flips int
	// A question's drift is the largest change of any of its probabilities.
	DriftMean, DriftP99, DriftMax float64
	Rechecked                     int // questions that fast computed again
	Tokens                        int
	FastTime, ExactTime           time.Duration
}

// tiedWithin is how close two reference probabilities are when either may fairly win.
const tiedWithin = 0.001

// Verify answers each request in both precisions and compares them. With no requests it uses built-in ones.
// The agent must have been loaded in [Fast].
func (a *Agent) Verify(ctx context.Context, requests []Request) (Report, error) {
	if a.info.Precision != Fast {
		return Report{}, errors.New("verifying needs a model that was loaded in fast precision")
	}
	if len(requests) == 0 {
		var err error
		if requests, err = builtInRequests(verifyPrompts); err != nil {
			return Report{}, err
		}
	}
	var c comparison
	for i, r := range requests {
		if err := a.compare(ctx, r, &c); err != nil {
			return Report{}, fmt.Errorf("request %d: %w", i+1, err)
		}
	}
	if len(c.drifts) == 0 {
		return Report{}, refuse("", "the requests hold no question to compare")
	}
	return c.finish(), nil
}

func (a *Agent) compare(ctx context.Context, r Request, c *comparison) error {
	if err := r.Validate(); err != nil {
		return err
	}
	start := time.Now()
	fast, err := a.run(ctx, r, Fast)
	if err != nil {
		return err
	}
	between := time.Now()
	exact, err := a.run(ctx, r, Exact)
	if err != nil {
		return err
	}
	c.FastTime += between.Sub(start)
	c.ExactTime += time.Since(between)
	for i, result := range exact {
		c.Tokens += result.Usage.InputTokens
		for j, want := range result.Answers {
			c.add(want, fast[i].Answers[j])
		}
	}
	return nil
}

// Compare measures answers from anywhere against reference answers to the same questions, in the same order, as
// [Agent.Verify] does. One that is missing counts as a flip. The report has no tokens or times.
func Compare(reference, answers []Answer) Report {
	if len(reference) == 0 {
		return Report{}
	}
	var c comparison
	for i, want := range reference {
		var got Answer
		if i < len(answers) {
			got = answers[i]
		}
		c.add(want, got)
	}
	return c.finish()
}

type comparison struct {
	Report
	drifts []float64
}

func (c *comparison) add(want, got Answer) {
	otherFinalists := want.Question.Options != nil && !slices.Equal(want.Question.Options, got.Question.Options) // of a tournament
	if otherFinalists || len(got.Probabilities) != len(want.Probabilities) {
		c.drifts, c.Flips = append(c.drifts, 1), c.Flips+1
		return
	}
	drift := 0.0
	for i, p := range want.Probabilities {
		drift = max(drift, math.Abs(p-got.Probabilities[i]))
	}
	c.drifts = append(c.drifts, drift)
	if slices.Max(want.Probabilities)-want.Probabilities[got.Index] > tiedWithin || want.LowConfidence != got.LowConfidence {
		c.Flips++
	}
	if got.Precision != Fast {
		c.Rechecked++
	}
}

func (c *comparison) finish() Report {
	slices.Sort(c.drifts)
	total := 0.0
	for _, drift := range c.drifts {
		total += drift
	}
	n := len(c.drifts)
	c.Questions = n
	c.DriftMean, c.DriftP99, c.DriftMax = round4(total/float64(n)), round4(c.drifts[int(0.99*float64(n))]), round4(c.drifts[n-1])
	return c.Report
}
