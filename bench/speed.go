package bench

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/layago/laya-go/laya"
)

// A point is a workload on a runner: one row of a table.
type point struct {
	*runner
	labels   Labels
	workload Workload
	tokens   int // of a request, roughly

	passes []pass
	peaks  []float64 // Gop/s of the runner's arithmetic, measured between the passes
}

func (p *point) requestTakes() time.Duration { return p.takes(p.tokens) }

func (p *point) keep(requests int) { p.workload.Requests = p.workload.Requests[:requests] }

// fit cuts the workload to what takes about that long.
func (p *point) fit(available time.Duration) {
	p.keep(fitting(available, p.requestTakes(), len(p.workload.Requests)))
}

// affordable drops the longest points until a request of each fits the budget in the fewest rounds, with some leeway.
func (s Suite) affordable(r *Report, points []*point) []*point {
	for len(points) > 1 {
		longest, round := points[0], time.Duration(0)
		for _, p := range points {
			if round += p.requestTakes(); p.requestTakes() > longest.requestTakes() {
				longest = p
			}
		}
		if (1+fewestRounds)*round <= s.budget()*5/4 {
			break
		}
		r.Notef("Left out %v: a request would take about %s s, which needs a larger --budget.", longest.labels, Number(longest.requestTakes().Seconds()))
		points = slices.DeleteFunc(points, func(p *point) bool { return p == longest })
	}
	return points
}

// timePoints interleaves the points with the peak of each runner, and with more trials, whose samples it returns.
func (s Suite) timePoints(ctx context.Context, points []*point, more ...Trial[float64]) ([][]float64, error) {
	type reading struct {
		pass pass
		rate float64
	}
	var trials []Trial[reading]
	for _, p := range points {
		send := p.workload.trial(p.agent)
		trials = append(trials, func(ctx context.Context) (r reading, err error) {
			if r.pass, err = send(ctx); r.pass.rechecked > 0 && s.Model.seeded() {
				err = errors.New("the seeded weights gave a result that is not finite, so their times mean nothing")
			}
			return r, err
		})
	}
	rates, peakOf := slices.Clone(more), map[*runner]int{}
	for _, p := range points {
		if _, known := peakOf[p.runner]; !known {
			g := s.newGauge(p.setup)
			defer g.Close()
			peakOf[p.runner], rates = len(rates), append(rates, g.arithmetic(p.precision))
		}
	}
	for _, rate := range rates {
		trials = append(trials, func(ctx context.Context) (r reading, err error) {
			r.rate, err = rate(ctx)
			return r, err
		})
	}
	s.tell("timing for about %v", s.budget())
	results, err := Interleave(ctx, s.plan(), trials...)
	if err != nil {
		return nil, err
	}
	var samples [][]float64
	for _, readings := range results[len(points):] {
		samples = append(samples, sample(readings, func(r reading) float64 { return r.rate }))
	}
	for i, p := range points {
		p.peaks = samples[peakOf[p.runner]]
		for _, r := range results[i] {
			p.passes = append(p.passes, r.pass)
		}
	}
	return samples[:len(more)], nil
}

// addSpeed adds the row of a point that has been timed.
func (s Suite) addSpeed(r *Report, section string, p *point) {
	add := func(name, unit string, better Direction, samples ...float64) {
		r.Add(Figure{Section: section, Name: name, Labels: p.labels, Unit: unit, Better: better, Samples: samples})
	}
	requests, first, perToken := float64(len(p.workload.Requests)), p.passes[0], operationsPerToken(s.Model.config)
	arithmetic := sample(p.passes, func(p pass) float64 { return p.tokenRate() * perToken / 1e9 })
	add(Size, "tokens", Neither, float64(first.tokens)/requests)
	add(Speed, "tokens/s", Higher, sample(p.passes, pass.tokenRate)...)
	add(Decisions, "decisions/s", Higher, sample(p.passes, pass.decisionRate)...)
	add(RequestTime, "ms", Lower, sample(p.passes, func(p pass) float64 { return milliseconds(p.elapsed) / requests })...)
	add(Arithmetic, "Gop/s", Higher, arithmetic...)
	add(ShareOfPeak, "%", Higher, r.shareOf(arithmetic, quantile(p.peaks, 0.5))...)
	r.Notef("Arithmetic is that of the linear layers, %s Gop a token. Its share is of the measured peak: int8's in fast, fp32's in exact.", Number(perToken/1e9))
	if !s.Model.seeded() && p.precision == laya.Fast {
		add(Questions, "count", Neither, float64(first.questions))
		add(Rechecked, "count", Neither, float64(first.rechecked))
		r.Notef("Times include the near-tie re-checks. Among few questions their share is a matter of chance; a larger --budget asks more.")
	}
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
