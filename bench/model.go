package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/layago/laya-go/internal/rig"
	"github.com/layago/laya-go/internal/synthetic"
	"github.com/layago/laya-go/kernels"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/weights"
)

var (
	shapes        = map[string]func() weights.Config{"english": synthetic.English, "multilingual": synthetic.Multilingual, "tiny": synthetic.Tiny}
	seededOptions = synthetic.Options{Seed: 1, Format: kernels.F16, Period: rig.SeededRows}
)

// Model is the weights to time. Its first use loads or makes them. It is not safe for concurrent use.
type Model struct {
	source  string // for laya.Load; empty for seeded weights in memory
	options []laya.Option
	shape   string // of seeded weights

	config weights.Config // known once loaded
	memory *synthetic.Memory
	cache  weights.Cache // of the packed seeded weights: in memory, but for a cold start
	packed *weights.Entry
}

// Seeded returns random weights of the shape "english", "multilingual" or, to try things out, "tiny". They need no
// download and touch no disk. They cost as much to run as real ones, except that no close decision is computed again.
func Seeded(shape string) (*Model, error) {
	name := strings.ToLower(shape)
	if shapes[name] == nil {
		return nil, fmt.Errorf("the shape is one of %s, not %q", strings.Join(slices.Sorted(maps.Keys(shapes)), ", "), shape)
	}
	return &Model{shape: name}, nil
}

// Checkpoint returns a real model, as [laya.Load] finds it. A [Suite] sets the precision and the threads.
func Checkpoint(model string, options ...laya.Option) *Model {
	return &Model{source: cmp.Or(model, "english"), options: options}
}

func (m *Model) seeded() bool { return m.shape != "" }

func (m *Model) String() string {
	if m.seeded() {
		return "seeded weights, " + m.shape + " shape"
	}
	return m.source
}

// Close frees seeded weights.
func (m *Model) Close() error {
	err := m.packed.Close()
	if m.memory != nil {
		err = errors.Join(err, m.memory.Close())
	}
	m.memory, m.packed = nil, nil
	return err
}

// A setup is one way to run a model.
type setup struct {
	precision laya.Precision
	threads   int
	set       *kernels.Set
}

func (m *Model) load(ctx context.Context, s setup) (*laya.Agent, error) {
	r := rig.Rig{Kernels: s.set, Shape: func(c weights.Config) { m.config = c }}
	options := append(slices.Clone(m.options), laya.WithPrecision(s.precision), laya.WithThreads(s.threads))
	if m.seeded() {
		options = append(options, laya.WithCacheDir(m.cache.Dir))
		r.Seeded = func(size int, pack func([]byte) error) (_ []byte, err error) {
			if m.packed == nil {
				if m.packed, err = m.cache.Load(ctx, weights.Key{Kind: "seeded", Model: m.shape}, size, pack); err != nil {
					return nil, err
				}
			}
			return m.packed.Data, m.packed.Unsaved
		}
	}
	if m.source != "" {
		return laya.Load(rig.With(ctx, r), m.source, options...)
	}
	if m.memory == nil {
		memory, err := synthetic.InMemory(shapes[m.shape](), seededOptions)
		if err != nil {
			return nil, err
		}
		m.memory = memory
	}
	if s.precision == laya.Exact {
		m.memory.FillLayers()
	}
	return laya.LoadFS(rig.With(ctx, r), m.memory, options...)
}

// operationsPerToken counts the multiplications and additions of the linear layers that every token goes through.
// Past its keys and values the last layer runs on a few rows only, and that is left out, as attention is.
func operationsPerToken(c weights.Config) float64 {
	d := float64(c.Hidden)
	encoderRest, headRest := d*d+3*d*float64(c.Intermediate), d*d+8*d*d
	weights := float64(c.Layers)*(3*d*d+encoderRest) + float64(c.HeadLayers)*(3*d*d+headRest)
	if c.HeadLayers > 0 {
		return 2 * (weights - headRest)
	}
	return 2 * (weights - encoderRest)
}
