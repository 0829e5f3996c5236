// Package rig lets package bench run the engine in ways that no user of package laya should.
// A rig travels in the context that loads a model, so the public options know nothing of it.
package rig

import (
	"context"

	"github.com/layago/laya-go/kernels"
	"github.com/layago/laya-go/weights"
)

const (
	// SeededEncoder is what the config of a checkpoint of seeded weights names as its encoder.
	SeededEncoder = "synthetic"
	// SeededRows is after how many rows seeded weights repeat, if they are to be packed in a moment.
	// Five strips keep a head's queries, keys and values apart in both real shapes.
	SeededRows = 5 * kernels.Strip
)

// A Rig changes how an engine starts. The zero value changes nothing.
type Rig struct {
	// Kernels, if set, run the model once the usual set has packed it. Their copy of the weights is in memory.
	Kernels *kernels.Set
	// Seeded, if set, stands in for calibration and the cache. It returns packed weights, which it has had pack
	// fill in, now or earlier, and which it keeps. The engine refuses it for a checkpoint that is not seeded.
	Seeded func(size int, pack func(buf []byte) error) ([]byte, error)
	// Shape, if set, is told the model's.
	Shape func(weights.Config)
}

type key struct{}

// With returns a context that carries r.
func With(ctx context.Context, r Rig) context.Context { return context.WithValue(ctx, key{}, r) }

// From returns the rig of a context.
func From(ctx context.Context) Rig {
	r, _ := ctx.Value(key{}).(Rig)
	return r
}
