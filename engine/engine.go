// Package engine turns sequences of token ids into logits. It holds the model, its precisions, and the
// queue through which callers share passes.
//
// A sequence's result has the same bits alone, in any batch and on any number of threads.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/layago/laya-go/internal/fault"
	"github.com/layago/laya-go/internal/pool"
	"github.com/layago/laya-go/internal/rig"
	"github.com/layago/laya-go/kernels"
	"github.com/layago/laya-go/weights"
)

const (
	// MaxTokens is the longest sequence.
	MaxTokens = 8192
	// MaxThreads is the most threads that an engine takes.
	MaxThreads = 1024

	questionTypes = 3
)

// ErrClosed is what calls get from an engine that has been closed.
var ErrClosed = errors.New("the model is closed")

// Precision is how the linear layers multiply.
type Precision uint8

const (
	// Fast multiplies in int8.
	Fast Precision = iota
	// Exact multiplies in fp32, on the weights as the checkpoint stores them.
	Exact
	// Int16 multiplies in 16-bit integers, to settle most of what Fast leaves in doubt at less cost than Exact.
	// It comes with Fast. Where it would not pay, a call for it is computed in Exact.
	Int16
)

func (p Precision) String() string {
	switch p {
	case Fast:
		return "fast"
	case Int16:
		return "int16"
	}
	return "exact"
}

// A Sequence is one question on one state.
type Sequence struct {
	IDs []int32
	// Markers are where the options start, in rising order.
	Markers []int
	// Type is 0 for a choice, 1 for a score and 2 for a noul.
	Type int
	// OptionsEnd is where the last option ends, or would if the sequence had not been cut. Only the parallel
	// option layout reads it.
	OptionsEnd int
}

// A Result is the model's output for one sequence.
type Result struct {
	// Logits has one value for each marker.
	Logits []float32
	// Act holds the act head's logits.
	Act       []float32
	Precision Precision
	// Tolerance is how far the difference of two Logits is expected, at worst, to be from that in Exact. It
	// is +Inf when the sequence drove some activations far beyond those that packing saw.
	Tolerance float32
}

// Options configure an engine.
type Options struct {
	// Threads is GOMAXPROCS when zero.
	Threads int
	// Kernels is the best set for this CPU when nil.
	Kernels *kernels.Set
	// Precision Fast packs the weights, or maps them from the checkpoint's cache. Exact is always available.
	Precision Precision
	// Calibration holds typical sequences, for Fast. Packing fits on the even ones and checks on the odd.
	Calibration []Sequence
	// Progress, if set, is called while packing.
	Progress func(done, total int)
}

// An Engine runs one model. It is safe for concurrent use.
type Engine struct {
	config  weights.Config
	files   *weights.Checkpoint
	packed  *packed // nil without Fast
	pass    *pass
	queue   queue
	serving sync.WaitGroup
	close   func() error
}

// New readies a checkpoint, which must stay open until the engine is closed.
func New(ctx context.Context, c *weights.Checkpoint, o Options) (*Engine, error) {
	if o.Threads < 0 || o.Threads > MaxThreads {
		return nil, fmt.Errorf("%d threads: use 1 to %d, or 0 for one on each CPU", o.Threads, MaxThreads)
	} else if o.Threads == 0 {
		o.Threads = min(runtime.GOMAXPROCS(0), MaxThreads)
	}
	var m *model
	err := fault.Catch(func() (err error) {
		m, err = loadModel(c)
		return err
	})
	if err = cmp.Or(c.Unchanged(), err); err == nil && o.Kernels == nil {
		o.Kernels, err = kernels.Select()
	}
	if err != nil {
		return nil, err
	}
	e := &Engine{config: c.Config, files: c, pass: newPass(m, o.Kernels, pool.New(o.Threads))}
	e.queue.init()
	e.close = sync.OnceValue(e.shutDown)
	if err := e.ready(ctx, c, o); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	e.serving.Go(e.serve)
	return e, nil
}

// ready packs the weights if Fast is wanted, and follows a benchmark's rig if there is one.
func (e *Engine) ready(ctx context.Context, c *weights.Checkpoint, o Options) (err error) {
	r := rig.From(ctx)
	if r.Shape != nil {
		r.Shape(c.Config)
	}
	if o.Precision == Fast {
		if err := e.validate(o.Calibration); err != nil {
			return err
		}
		if r.Seeded != nil {
			e.packed, err = loadSeeded(c, e.pass, o, r)
		} else {
			e.packed, err = loadPacked(ctx, c, e.pass, o)
		}
	}
	if err == nil && r.Kernels != nil {
		return e.switchKernels(ctx, r.Kernels)
	}
	return err
}

// Run returns a result for each sequence. Concurrent calls share passes, and take turns at filling them.
// After an error the engine may still read seqs for a moment, so they must not be changed.
func (e *Engine) Run(ctx context.Context, seqs []Sequence, p Precision) ([]Result, error) {
	if p != Exact && e.packed == nil {
		return nil, errNotPacked
	}
	if err := errors.Join(ctx.Err(), e.validate(seqs)); err != nil || len(seqs) == 0 {
		return nil, err
	}
	c := &call{ctx: ctx, plan: e.planFor(p), items: newItems(seqs, e.config.Actions), done: make(chan error, 1)}
	if err := e.queue.add(c); err != nil {
		return nil, err
	}
	select {
	case err := <-c.done:
		// A mapped file that is written to raises no fault, and one that faults is named only here.
		if err = cmp.Or(e.files.Unchanged(), err); err != nil {
			return nil, err
		}
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	results := make([]Result, len(seqs))
	for i, it := range c.items {
		results[i] = it.Result
	}
	return results, nil
}

func (e *Engine) planFor(p Precision) *plan {
	switch {
	case p == Fast:
		return &e.packed.plan
	case p == Int16 && e.packed.finer.tolerance > 0 && e.pass.workers[0].HasWords():
		return &e.packed.finer
	}
	return &e.pass.model.exact
}

func (e *Engine) validate(seqs []Sequence) error {
	for i, s := range seqs {
		if err := s.validate(e.config); err != nil {
			return fmt.Errorf("sequence %d: %w", i, err)
		}
	}
	return nil
}

func (s Sequence) validate(c weights.Config) error {
	switch {
	case len(s.IDs) == 0 || len(s.IDs) > MaxTokens:
		return fmt.Errorf("%d tokens: the model takes 1 to %d", len(s.IDs), MaxTokens)
	case s.Type < 0 || s.Type >= questionTypes:
		return fmt.Errorf("unknown question type %d", s.Type)
	case len(s.Markers) == 0:
		return errors.New("no option markers")
	case c.ParallelOptions && (s.OptionsEnd <= s.Markers[len(s.Markers)-1] || s.OptionsEnd > 2*MaxTokens):
		return fmt.Errorf("the options cannot end at %d", s.OptionsEnd)
	}
	for i, marker := range s.Markers {
		if marker < 1 || marker >= len(s.IDs) || i > 0 && marker <= s.Markers[i-1] {
			return fmt.Errorf("marker %d is at %d: markers must rise, from 1 to below %d", i, marker, len(s.IDs))
		}
	}
	for i, id := range s.IDs {
		if id < 0 || int(id) >= c.Vocabulary {
			return fmt.Errorf("token %d has the id %d, but the model knows %d", i, id, c.Vocabulary)
		}
	}
	return nil
}

// Threads returns how many threads a pass uses.
func (e *Engine) Threads() int { return e.pass.pool.Size() }

// Close ends the calls under way with ErrClosed, and returns once nothing reads the checkpoint any more.
func (e *Engine) Close() error { return e.close() }

func (e *Engine) shutDown() error {
	e.queue.close()
	e.serving.Wait()
	e.pass.pool.Close()
	if e.packed != nil {
		return e.packed.close()
	}
	return nil
}
