package peers

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/layago/laya-go/bench"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/weights"
)

// conversionFormat changes whenever python/conversion.py would write other models.
const conversionFormat = 1

// Model is one checkpoint, loaded in both precisions on the same number of threads.
type Model struct {
	Name        string // for the report
	Digest      string // differs for any other weights, tokenizer or configs
	Fast, Exact *laya.Agent
}

// Faults are what went wrong in a run whose report is still worth keeping.
type Faults []string

func (f Faults) Error() string { return strings.Join(f, " ") }

// A run is a plan under way.
type run struct {
	*Bench
	*Plan
	model                 Model
	checkpoint, converted string // folders
	progress              func(laya.Progress)
	crowded               []string // the workloads before which other programs were using the CPUs
}

// Run times the model and adds the figures to the report. If a peer failed, or exact precision disagrees with upstream,
// the error is [Faults] and the report holds all the rest.
func (b *Bench) Run(ctx context.Context, p *Plan, m Model, progress func(laya.Progress), report *bench.Report) error {
	r := &run{Bench: b, Plan: p, model: m, progress: progress}
	report.Settings = append(report.Settings.With("model", m.Name).With("threads", m.Fast.Info().Threads).With("repeats", p.Repeats), b.versions...)
	note := func(format string, args ...any) {
		b.Log(fmt.Sprintf(format, args...))
		report.Notef(format, args...)
	}
	if len(p.leftOut) > 0 {
		note("This CPU lacks AVX512-BF16, so these were not run: %s.", strings.Join(p.leftOut, ", "))
	}
	parameters, err := r.stage(ctx)
	if err != nil {
		return err
	}
	groups := inGroups(p.variants, parameters, p.Memory)
	if len(groups) > 1 {
		note("The peers do not fit in %.0f GB together, so they run in %d groups, each interleaved with laya-go.", p.Memory/1e9, len(groups))
	}
	var s standings
	for _, group := range groups {
		entrants, err := r.timeGroup(ctx, group)
		if err != nil {
			return err
		}
		s.add(entrants)
	}
	if r.crowded != nil {
		note("The machine was too noisy: other programs were using its CPUs before %s. That slows the peers more than laya-go. Stop them and run again.",
			strings.Join(r.crowded, ", "))
	}
	faults := s.report(p.workloads, report)
	if s.peers[0].failure == nil {
		faults = append(faults, r.timeStart(ctx, report)...)
	}
	if err := ctx.Err(); err != nil || len(faults) == 0 {
		return err
	}
	for _, fault := range faults {
		report.Notef("%s", fault)
	}
	return faults
}

// stage gives the peers a copy of the checkpoint, since upstream rewrites a config of the one that it loads, and cannot
// load an adapter. It returns the number of parameters.
func (r *run) stage(ctx context.Context) (parameters float64, err error) {
	if r.checkpoint, err = r.once(keyed("checkpoint", r.model.Digest), r.model.Exact.Export); err != nil {
		return 0, err
	}
	r.converted = filepath.Join(r.Cache, keyed("converted", r.model.Digest, r.versions, conversionFormat))
	checkpoint, err := weights.Open(ctx, r.checkpoint, weights.Options{})
	if err != nil {
		return 0, err
	}
	for _, tensor := range checkpoint.Config.Tensors() {
		parameters += float64(tensor.Len())
	}
	return parameters, checkpoint.Close()
}

// convert has a process of its own, so that what it allocates is given back.
func (r *run) convert(ctx context.Context, peer string) error {
	slow := time.AfterFunc(3*time.Second, func() { r.Log("converting the model for " + peer + ", in " + r.converted) })
	defer slow.Stop()
	_, err := newChild(ctx, r.Python, r.worker, "convert", peer, r.checkpoint, r.converted).output()
	return err
}

func (r *run) start(ctx context.Context, peer string) (*worker, error) {
	return startWorker(ctx, r.Python, r.worker, "serve", peer, r.checkpoint, r.converted, strconv.Itoa(r.model.Fast.Info().Threads))
}

// timeGroup loads the peers, and times them with fast and exact, which come first in the result.
func (r *run) timeGroup(ctx context.Context, group []variant) ([]*entrant, error) {
	entrants := []*entrant{{name: Fast, runner: ours{r.model.Fast}}, {name: Exact, runner: ours{r.model.Exact}}}
	for _, v := range group {
		peer := &entrant{name: v.name, ours: map[string]*entrant{Fast: entrants[0], Exact: entrants[1]}}
		entrants = append(entrants, peer)
		r.fail(ctx, peer, "converting", r.convert(ctx, v.name))
	}
	for _, peer := range entrants[2:] {
		if peer.failure != nil || ctx.Err() != nil {
			continue
		}
		r.Log("loading " + peer.name)
		w, err := r.start(ctx, peer.name)
		if r.fail(ctx, peer, "loading", err); err == nil {
			peer.runner = w
			defer w.stop()
		}
	}
	for _, w := range r.workloads {
		if r.isCrowded() && !slices.Contains(r.crowded, w.name) {
			r.crowded = append(r.crowded, w.name)
		}
		if err := r.timeWorkload(ctx, w, entrants); err != nil {
			return nil, err
		}
	}
	return entrants, nil
}

// isCrowded looks twice, so that a moment's work is not taken for a load.
func (r *run) isCrowded() bool {
	needed := float64(min(r.model.Fast.Info().Threads, runtime.NumCPU())) - 0.3
	for range 2 {
		if idle, known := idleCPUs(); !known || idle >= needed {
			return false
		}
	}
	return true
}

// fail takes a peer out of the run if there is an error.
func (r *run) fail(ctx context.Context, peer *entrant, doing string, err error) {
	if err == nil {
		return
	}
	peer.failure = fmt.Errorf("%s: %w", doing, err)
	if ctx.Err() == nil {
		r.Log(fmt.Sprintf("%s failed, and the rest go on: %v", peer.name, peer.failure))
	}
}

// timeWorkload gives each request to every entrant before the next, in an order that rotates.
func (r *run) timeWorkload(ctx context.Context, w workload, entrants []*entrant) error {
	rounds, done := len(w.requests)*r.Repeats, 0
	var trials []bench.Trial[outcome]
	for _, e := range entrants {
		round := -1 // the warm-up
		trials = append(trials, func(ctx context.Context) (o outcome, err error) {
			r.progress(laya.Progress{Task: "timing " + w.name, Done: int64(done), Total: int64((rounds + 1) * len(entrants))})
			done++
			if e.failure != nil {
				return o, nil //nolint:nilerr // it has been reported
			}
			number := max(round, 0) % len(w.requests)
			if round < 0 {
				o, err = warmUp(ctx, e.runner, w)
			} else {
				o, err = e.runner.answer(ctx, w.requests[number])
			}
			round++
			place := fmt.Sprintf("%s, request %d", w.name, number+1)
			if err != nil && e.ours == nil {
				return o, fmt.Errorf("%s: %w", place, err)
			}
			r.fail(ctx, e, place, err)
			return o, nil
		})
	}
	outcomes, err := bench.Interleave(ctx, bench.Plan{WarmUps: 1, Rounds: rounds}, trials...)
	for i := range outcomes {
		entrants[i].outcomes = append(entrants[i].outcomes, outcomes[i])
	}
	return err
}

func warmUp(ctx context.Context, r runner, w workload) (outcome, error) {
	for _, request := range w.requests {
		if err := r.rehearse(request); err != nil {
			return outcome{}, err
		}
	}
	return r.answer(ctx, w.warmUp())
}

// timeStart runs last, when upstream's files are in the system's cache and its sources are compiled.
func (r *run) timeStart(ctx context.Context, report *bench.Report) Faults {
	short, err := readWorkload("one")
	seconds := make([]float64, min(r.Repeats, 5))
	for i := range seconds {
		if err == nil {
			seconds[i], err = r.firstAnswer(ctx, short.requests[0])
		}
	}
	if err != nil {
		return Faults{fmt.Sprintf("%s failed to start again: %v.", Reference, err)}
	}
	report.Add(bench.Figure{Section: StartSection, Name: FirstAnswer, Labels: bench.Labels{}.With(PeerLabel, Reference),
		Unit: "s", Better: bench.Lower, Samples: seconds})
	return nil
}

func (r *run) firstAnswer(ctx context.Context, request request) (seconds float64, err error) {
	began := time.Now()
	w, err := r.start(ctx, Reference)
	if err != nil {
		return 0, err
	}
	defer w.stop()
	loading := time.Since(began)
	o, err := w.answer(ctx, request)
	return loading.Seconds() + o.seconds, err
}
