package laya

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/layago/laya-go/engine"
	"github.com/layago/laya-go/internal/prompt"
	"github.com/layago/laya-go/kernels"
	"github.com/layago/laya-go/weights"
)

// Agent is a loaded model. It is safe for concurrent use, and concurrent calls share passes through the model.
type Agent struct {
	calls
	checkpoint      *weights.Checkpoint
	tokenizerTables *weights.Entry
	builder         *prompt.Builder
	engine          runner
	calibration     *Calibration
	calibrated      bool // the calibration is not the model's own
	info            Info
	packedUnsaved   bool
	rejectedKernels []string
	faulted         atomic.Bool // a read of the weights has failed

	// Close gives back mapped memory. Calls read it under inUse, and Export, which reads the engine's too, under lifecycle.
	inUse     sync.RWMutex
	lifecycle sync.Mutex
	closed    bool // set under both
}

// runner is the part of [engine.Engine] that a loaded agent uses.
type runner interface {
	PackFor(ctx context.Context, layout kernels.Layout) (weights.Key, error)
	Run(ctx context.Context, sequences []engine.Sequence, p Precision) ([]engine.Result, error)
	Close() error
}

// Info describes a loaded model and how it runs.
type Info struct {
	Model              string // as given to [Load]; empty after [LoadFS]
	Precision          Precision
	Threads            int
	Kernels            string // the instruction set in use
	MaxLen, HeadMaxLen int    // the model's own token budgets
	Packing            engine.Packing
}

// Info describes the model and how it runs.
func (a *Agent) Info() Info {
	info := a.info
	info.Packing.KeptExact = slices.Clone(info.Packing.KeptExact)
	return info
}

// Close frees the model. Calls under way end with [ErrClosed]. Closing again does nothing.
func (a *Agent) Close() (err error) {
	a.lifecycle.Lock()
	defer a.lifecycle.Unlock()
	if a.closed {
		return nil
	}
	if a.engine != nil {
		err = a.engine.Close() // first, so that calls under way let go
	}
	a.inUse.Lock()
	defer a.inUse.Unlock()
	a.closed = true
	if a.tokenizerTables != nil {
		err = errors.Join(err, a.tokenizerTables.Close())
	}
	return errors.Join(err, a.checkpoint.Close())
}

// enter keeps the agent's memory mapped until leave.
func (a *Agent) enter() error {
	a.inUse.RLock()
	if a.closed {
		a.leave()
		return ErrClosed
	}
	return nil
}

func (a *Agent) leave() { a.inUse.RUnlock() }
