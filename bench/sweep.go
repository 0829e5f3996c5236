package bench

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/layago/laya-go/engine"
	"github.com/layago/laya-go/kernels"
	"github.com/layago/laya-go/laya"
)

// Axis is what a sweep varies. It names the sweep's section, and the label of its figures.
type Axis string

// The axes.
const (
	ByThreads   Axis = "threads"
	ByLength    Axis = "length" // tokens of one sequence
	ByBatch     Axis = "batch"  // messages in one call
	ByPrecision Axis = "precision"
	ByKernels   Axis = "kernels"
)

// Axes lists them all.
func Axes() []Axis { return []Axis{ByThreads, ByLength, ByBatch, ByPrecision, ByKernels} }

const (
	maxSweepValues = 64
	maxBatch       = 4096
)

// Sweep times the model at each of the values, interleaved. With none it takes the usual ones that fit the budget.
func (s Suite) Sweep(ctx context.Context, r *Report, axis Axis, values ...string) error {
	steps, err := s.steps(r, axis, values)
	if err != nil {
		return err
	}
	var points []*point
	runners := map[setup]*runner{}
	for _, step := range steps {
		if runners[step.setup] == nil {
			if runners[step.setup], err = s.start(ctx, r, step.setup); err != nil {
				return err
			}
			defer runners[step.setup].agent.Close()
		}
		p, err := s.pointAt(axis, step, runners[step.setup])
		if err != nil {
			return err
		}
		points = append(points, p)
	}
	if len(runners) == 1 && len(values) == 0 {
		points = s.affordable(r, points)
	}
	s.fitSweep(axis, points)
	if _, err := s.timePoints(ctx, points); err != nil {
		return err
	}
	for _, p := range points {
		s.addSpeed(r, string(axis), p)
		ratios := sample(p.passes, pass.tokenRate)
		for round, first := range points[0].passes {
			ratios[round] /= first.tokenRate()
		}
		r.Add(Figure{Section: string(axis), Name: Speedup, Labels: p.labels, Unit: "x", Better: Higher, Samples: ratios})
		// Shown, since other work can halve the peak, and so double the share, while the model's own speed is steady.
		r.Add(Figure{Section: string(axis), Name: Peak, Labels: p.labels, Unit: "Gop/s", Better: Higher, Samples: p.peaks})
	}
	return nil
}

// CheckSweep returns at once the error with which Sweep would refuse its arguments.
func (s Suite) CheckSweep(axis Axis, values ...string) error {
	_, err := s.steps(new(Report), axis, values)
	return err
}

func usualValues(axis Axis, usual setup) (values []string) {
	switch axis {
	case ByThreads:
		for n := 1; n < usual.threads; n *= 2 {
			values = append(values, strconv.Itoa(n))
		}
		return append(values, strconv.Itoa(usual.threads))
	case ByLength:
		return strings.Fields("32 64 128 256 512 1024")
	case ByBatch:
		return strings.Fields("1 2 4 8 16 32")
	case ByPrecision:
		return []string{laya.Exact.String(), laya.Fast.String()}
	case ByKernels:
		for _, set := range setsUpTo(usual.set) {
			values = append(values, set.Name)
		}
	}
	return values
}

// setsUpTo leaves out the sets above the chosen one, which were capped or failed their self-test.
func setsUpTo(chosen *kernels.Set) []*kernels.Set {
	sets := kernels.Available()
	return sets[:slices.IndexFunc(sets, func(s *kernels.Set) bool { return s.Name == chosen.Name })+1]
}

// A step is one value of a sweep.
type step struct {
	setup
	value string
	size  int // of a length or a batch
}

func (s Suite) steps(r *Report, axis Axis, values []string) (steps []step, _ error) {
	usual, err := s.modelSetup(r)
	if err != nil {
		return nil, err
	}
	if len(values) == 0 {
		values = usualValues(axis, usual)
	}
	if !slices.Contains(Axes(), axis) {
		return nil, fmt.Errorf("a sweep is over one of %v, not %q", Axes(), axis)
	}
	if len(values) > maxSweepValues {
		return nil, fmt.Errorf("%d values are over a sweep's limit of %d", len(values), maxSweepValues)
	}
	for _, value := range values {
		next := step{setup: usual, value: strings.ToLower(strings.TrimSpace(value))}
		if err := next.parse(r, axis); err != nil {
			return nil, fmt.Errorf("sweep over %s: %w", axis, err)
		}
		if slices.ContainsFunc(steps, func(s step) bool { return s.value == next.value }) {
			return nil, fmt.Errorf("sweep over %s: %s comes twice", axis, next.value)
		}
		steps = append(steps, next)
	}
	return steps, nil
}

func (s *step) parse(r *Report, axis Axis) (err error) {
	switch axis {
	case ByThreads:
		if s.threads, err = s.number(1, laya.MaxThreads); err == nil {
			err = checkThreads(r, s.threads)
		}
	case ByLength:
		s.size, err = s.number(shortestSequence, engine.MaxTokens)
	case ByBatch:
		s.size, err = s.number(1, maxBatch)
	case ByPrecision:
		s.precision, err = laya.ParsePrecision(s.value)
	case ByKernels:
		names := usualValues(axis, s.setup)
		i := slices.Index(names, s.value)
		if i < 0 {
			return fmt.Errorf("the sets that run here are %s, not %q", strings.Join(names, ", "), s.value)
		}
		s.set = setsUpTo(s.set)[i]
	}
	return err
}

func (s *step) number(least, most int) (int, error) {
	n, err := strconv.Atoi(s.value)
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("%q is not a whole number from %d to %d", s.value, least, most)
	}
	s.value = strconv.Itoa(n)
	return n, nil
}

func (s Suite) pointAt(axis Axis, at step, run *runner) (*point, error) {
	name := map[Axis]string{ByThreads: "ticket", ByPrecision: "ticket", ByLength: "long", ByBatch: "batch", ByKernels: "one"}[axis]
	p, err := s.pointOf(run, name)
	if err != nil {
		return nil, err
	}
	p.labels = Labels{{string(axis), at.value}}
	switch axis {
	case ByLength:
		p.tokens = at.size
		p.workload, err = s.Model.ofLength(at.size)
	case ByBatch:
		p.tokens = p.tokens * at.size / len(p.workload.Requests[0].States)
		p.workload, err = s.Model.inBatches(at.size)
	}
	return p, err
}

// fitSweep sizes the workloads. Where only the setup varies, all points get the same requests, and so the same re-checks.
func (s Suite) fitSweep(axis Axis, points []*point) {
	round, oneOfEach := s.budget()/plannedRounds, time.Duration(0)
	for _, p := range points {
		oneOfEach += p.requestTakes()
	}
	for _, p := range points {
		if axis == ByLength || axis == ByBatch {
			p.fit(max(round-oneOfEach, 0)/time.Duration(len(points)) + p.requestTakes())
		} else {
			p.keep(fitting(round, oneOfEach, len(p.workload.Requests)))
		}
	}
}
