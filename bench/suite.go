package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/layago/laya-go/kernels"
	"github.com/layago/laya-go/laya"
)

// DefaultBudget leaves time within a minute to make seeded weights, and for a slow machine to overrun.
const DefaultBudget = 30 * time.Second

// How a budget is spent. Four repeats are the fewest with which a comparison can tell a change from noise.
const (
	fewestRounds  = 4
	plannedRounds = 6 // the warm-up included
	mostRounds    = 25
)

// Suite is a model and how to run it. Each method adds its figures, settings and notes to a report.
type Suite struct {
	Model     *Model
	Precision laya.Precision
	Threads   int // 0 for all CPUs
	// Budget is about how long each method spends timing, loading aside; 0 for [DefaultBudget].
	// A slow machine does less work in each repeat, not fewer repeats.
	Budget time.Duration
	// Progress, if set, is told what happens next.
	Progress func(text string)
}

func (s Suite) budget() time.Duration { return cmp.Or(s.Budget, DefaultBudget) }

func (s Suite) plan() Plan {
	return Plan{WarmUps: 1, Rounds: fewestRounds, MaxRounds: mostRounds, Budget: s.budget()}
}

func (s Suite) tell(format string, args ...any) {
	if s.Progress != nil {
		s.Progress(fmt.Sprintf(format, args...))
	}
}

// machineSetup checks the suite for a measurement that needs no model, and notes its settings.
func (s Suite) machineSetup(r *Report) (setup, error) {
	if s.Budget < 0 {
		return setup{}, fmt.Errorf("the budget must be above zero, not %v", s.Budget)
	}
	threads := cmp.Or(s.Threads, min(runtime.GOMAXPROCS(0), laya.MaxThreads))
	if err := checkThreads(r, threads); err != nil {
		return setup{}, err
	}
	set, err := kernels.Select()
	if err != nil {
		return setup{}, err
	}
	r.Settings = r.Settings.With("threads", threads).With("kernels", set.Name)
	return setup{s.Precision, threads, set}, nil
}

func checkThreads(r *Report, threads int) error {
	if threads < 1 || threads > laya.MaxThreads {
		return fmt.Errorf("threads must be from 1 to %d, not %d", laya.MaxThreads, threads)
	}
	if cpus := runtime.GOMAXPROCS(0); threads > cpus {
		r.Notef("Threads beyond this machine's %d CPUs only take turns.", cpus)
	}
	return nil
}

// modelSetup is machineSetup for a measurement of the model.
func (s Suite) modelSetup(r *Report) (setup, error) {
	if s.Model == nil {
		return setup{}, errors.New("the suite has no model")
	}
	r.Settings = r.Settings.With("model", s.Model).With("precision", s.Precision)
	return s.machineSetup(r)
}

// A runner is a loaded model, and a first idea of its speed by which to size its work.
type runner struct {
	setup
	agent *laya.Agent
	speed float64 // tokens a second
}

func (s Suite) start(ctx context.Context, r *Report, how setup) (*runner, error) {
	s.tell("loading %v: %v, %d threads, %s kernels", s.Model, how.precision, how.threads, how.set.Name)
	probe, err := s.Model.ofLength(shortestSequence)
	if err != nil {
		return nil, err
	}
	agent, err := s.Model.load(ctx, how)
	if err != nil {
		return nil, err
	}
	for _, warning := range agent.Warnings() {
		if warning.Bucket == "" { // the others are about confidence, not speed
			r.Notef("Warning: %s.", warning)
		}
	}
	if s.Model.seeded() && how.precision == laya.Fast {
		r.Notef("Near-tie re-checks are not counted on seeded weights. A real checkpoint computes its close decisions again, and so is slower; --model counts them.")
	}
	run := &runner{setup: how, agent: agent}
	// The fastest of a few: the first touches the memory, and any may be computed again.
	for i, began := 0, time.Now(); i == 0 || i < min(4, len(probe.Requests)) && time.Since(began) < s.budget()/20; i++ {
		p, err := Workload{probe.Name, probe.Requests[i : i+1]}.trial(agent)(ctx)
		if err != nil {
			return nil, errors.Join(err, agent.Close())
		}
		run.speed = max(run.speed, p.tokenRate())
	}
	return run, nil
}

// startUsual starts the model as the suite says.
func (s Suite) startUsual(ctx context.Context, r *Report) (*runner, error) {
	how, err := s.modelSetup(r)
	if err != nil {
		return nil, err
	}
	return s.start(ctx, r, how)
}

// takes estimates the time for that many tokens.
func (r *runner) takes(tokens int) time.Duration {
	return time.Duration(float64(tokens) / r.speed * float64(time.Second))
}

// fitting returns how many pieces of work fit a time, from 1 to most. Short of that it is a power of two, so that two
// runs on one machine mostly do the same work.
func fitting(available, each time.Duration, most int) int {
	n := 1
	for n < most && 2*time.Duration(n)*each <= available {
		n *= 2
	}
	return min(n, most)
}
