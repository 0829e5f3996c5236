package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/layago/laya-go/internal/synthetic"
	"github.com/layago/laya-go/laya"
)

// ColdStart starts this program again and again, and measures the time to its first answer and its memory; see
// [ServeChild]. It uses a cache of its own in a temporary folder, so a real checkpoint is first packed afresh.
func (s Suite) ColdStart(ctx context.Context, r *Report) (err error) {
	how, err := s.modelSetup(r)
	if err != nil {
		return err
	}
	dir, remove, err := temporaryFolder(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remove()) }()
	job := childJob{Source: s.Model.source, Shape: s.Model.shape, Cache: filepath.Join(dir, "cache"), Precision: how.precision, Threads: how.threads}
	if s.Model.seeded() {
		job.Source = filepath.Join(dir, "model")
		s.tell("writing %v to %s", s.Model, dir)
		if err := synthetic.Write(job.Source, shapes[job.Shape](), seededOptions); err != nil {
			return fmt.Errorf("%w; TMPDIR names another place", err)
		}
		// Weights written a moment ago are hashed at every start, which a user's are not.
		if err := os.Chtimes(filepath.Join(job.Source, "model.safetensors"), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
			return err
		}
	} else if job.Source, err = laya.Pull(ctx, job.Source, append([]laya.Option{laya.WithCacheDir(job.Cache + "-pull")}, s.Model.options...)...); err != nil {
		return err
	}
	s.tell("starting with an empty cache")
	first, err := job.measure(ctx)
	if err != nil {
		return err
	}
	s.tell("starting with a warm cache, for about %v", s.budget())
	plan := s.plan()
	plan.WarmUps = 0 // the first start was one
	warm, err := Interleave(ctx, plan, job.measure)
	if err != nil {
		return err
	}
	if s.Model.seeded() {
		r.Notef("Seeded weights skip calibration and near-tie re-checks, so the first start, which packs, is timed only with --model.")
	} else {
		r.addStarts("empty", []coldStart{first})
	}
	r.addStarts("warm", warm[0])
	r.Notef("The files were in the system's page cache. Memory is the peak after a short and a long question, mapped files included.")
	return nil
}

type coldStart struct{ firstAnswer, loading, resident float64 }

func (j childJob) measure(ctx context.Context) (s coldStart, _ error) {
	began := time.Now()
	c, err := j.start(ctx)
	if err != nil {
		return s, err
	}
	err = c.receive(&s.loading)
	s.firstAnswer = time.Since(began).Seconds()
	if err == nil {
		err = c.receive(&s.resident)
	}
	if err = c.finish(err); ctx.Err() != nil {
		return s, ctx.Err()
	}
	return s, err
}

func (r *Report) addStarts(cache string, starts []coldStart) {
	add := func(name, unit string, value func(coldStart) float64) {
		r.Add(Figure{Section: StartSection, Name: name, Labels: Labels{{"cache", cache}}, Unit: unit, Better: Lower, Samples: sample(starts, value)})
	}
	add(FirstAnswer, "s", func(s coldStart) float64 { return s.firstAnswer })
	add(LoadTime, "s", func(s coldStart) float64 { return s.loading })
	if starts[0].resident == 0 {
		r.Notef("Memory is measured only on Linux and macOS.")
		return
	}
	add(Resident, "MB", func(s coldStart) float64 { return s.resident / 1e6 })
}
