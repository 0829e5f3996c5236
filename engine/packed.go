package engine

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/layago/laya-go/internal/fault"
	"github.com/layago/laya-go/kernels"
	"github.com/layago/laya-go/weights"
)

// packFormat changes whenever the packed bytes would: their layout, the quantisation, or the self-check.
const packFormat = 2

var errNotPacked = errors.New("the model was loaded without the fast precision")

// Packing describes the weights of the Fast precision.
type Packing struct {
	// Path is the cache file, or empty if they are only in memory.
	Path string
	// These are the tolerances of a Result in Fast and in Int16, as the self-check set them.
	Tolerance, Int16Tolerance float32
	// Linears counts the model's linear layers, and KeptExact names those that the self-check left in fp32.
	Linears   int
	KeptExact []string
}

// Packing returns the zero value if the engine has no Fast precision.
func (e *Engine) Packing() Packing {
	if e.packed == nil {
		return Packing{}
	}
	p := Packing{Path: e.packed.entry.Path, Tolerance: e.packed.plan.tolerance, Linears: len(e.packed.plan.linears)}
	p.Int16Tolerance = e.planFor(Int16).tolerance
	for _, l := range e.packed.plan.linears {
		if exact, ok := l.(*exactLinear); ok {
			p.KeptExact = append(p.KeptExact, exact.name)
		}
	}
	return p
}

type packed struct {
	entry       *weights.Entry
	plan, finer plan // in Fast and in Int16
	cache       weights.Cache
	key         weights.Key // less the layout
	layout      kernels.Layout
	// converted are the copies in other layouts.
	converted []*weights.Entry
	mutex     sync.Mutex
}

func loadPacked(ctx context.Context, c *weights.Checkpoint, p *pass, o Options) (*packed, error) {
	if len(o.Calibration) < 2 {
		return nil, errors.New("the fast precision needs calibration sequences")
	}
	digest, err := c.Digest()
	if err != nil {
		return nil, err
	}
	inputs, byteOrder := fnv.New64a(), binary.NativeEndian.Uint16([]byte{0, 1})
	if err := json.NewEncoder(inputs).Encode([]any{o.Calibration, byteOrder}); err != nil {
		return nil, err
	}
	k := &packed{cache: c.Cache(), layout: o.Kernels.Layout()}
	k.key = weights.Key{Kind: "packed", Model: digest, Variant: fmt.Sprintf("format%d %x ", packFormat, inputs.Sum64())}
	k.entry, err = k.cache.Load(ctx, k.keyFor(k.layout), packSize(p.model), func(buf []byte) error {
		// A pass of its own, so that memory for thousands of rows does not outlive the packing.
		defer debug.FreeOSMemory()
		return pack(ctx, newPass(p.model, o.Kernels, p.pool), splitPack(p.model, buf), o, c.Release)
	})
	if err != nil {
		return nil, err
	}
	err = fault.Catch(func() error {
		file := splitPack(p.model, k.entry.Data)
		k.plan, k.finer = file.plan(p.model, findCommonTokens(o.Calibration)), file.finerPlan(p.model)
		return nil
	})
	return k, err
}

func (k *packed) keyFor(layout kernels.Layout) weights.Key {
	key := k.key
	key.Variant += layout.String()
	return key
}

// PackFor puts into the checkpoint's cache the packed weights as another kernel set reads them, and returns
// their key. The codes are the same, so that set gives the same decisions without packing for itself.
// It must not run beside Close.
func (e *Engine) PackFor(ctx context.Context, layout kernels.Layout) (weights.Key, error) {
	k, m := e.packed, e.pass.model
	if k == nil {
		return weights.Key{}, errNotPacked
	} else if layout == k.layout {
		return k.keyFor(layout), nil
	}
	if _, err := k.convert(ctx, m, k.cache, k.keyFor(layout), layout); err != nil {
		return weights.Key{}, err
	}
	return k.keyFor(layout), nil
}

// convert returns the packed weights in another layout, which it keeps until close.
func (k *packed) convert(ctx context.Context, m *model, cache weights.Cache, key weights.Key, layout kernels.Layout) (*weights.Entry, error) {
	entry, err := cache.Load(ctx, key, len(k.entry.Data), func(buf []byte) error {
		copy(buf, k.entry.Data)
		originals := splitPack(m, k.entry.Data).linears
		for i, l := range splitPack(m, buf).linears {
			outputs, _ := l.shape()
			for strip := range outputs / kernels.Strip {
				dst, _ := l.parts(strip)
				src, _ := originals[i].parts(strip)
				layout.Convert(dst, src, k.layout)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.converted = append(k.converted, entry)
	return entry, nil
}

func (k *packed) close() error {
	err := k.entry.Close()
	for _, entry := range k.converted {
		err = errors.Join(err, entry.Close())
	}
	return err
}

// A packFile is the packed weights, cut into their parts.
type packFile struct {
	tolerance      *float32
	finerTolerance *float32 // zero if Int16 is not to be used
	linears        []fastLinear
	ceilings       []float32 // a linear with none stays in fp32
}

// layOutPack takes the parts from cut in the order of the file, each aligned to a cache line.
func layOutPack(m *model, cut func(bytes int) []byte) (numbers []float32, linears []fastLinear) {
	floats := func(n int) []float32 { return kernels.AsFloats(cut(4 * roundUp(n, kernels.Lanes))) }
	numbers = floats(2 + len(m.linears))
	for _, l := range m.linears {
		outputs, inputs := l.shape()
		centres := kernels.Matrix{Data: floats((1 + ownCentres) * inputs), Rows: 1 + ownCentres, Cols: inputs, Stride: inputs}
		linears = append(linears, fastLinear{centres: centres, factor: floats(inputs), strips: cut(outputs / kernels.Strip * fastStripBytes(inputs))})
	}
	return numbers, linears
}

func packSize(m *model) (size int) {
	layOutPack(m, func(bytes int) []byte {
		size += bytes
		return nil
	})
	return size
}

func splitPack(m *model, data []byte) packFile {
	numbers, linears := layOutPack(m, func(bytes int) (part []byte) {
		part, data = data[:bytes], data[bytes:]
		return part
	})
	return packFile{&numbers[0], &numbers[1], linears, numbers[2:]}
}

func (f packFile) plan(m *model, common commonTokens) plan {
	p := plan{precision: Exact, tolerance: *f.tolerance, common: common}
	for i, fast := range f.linears {
		if fast.ceiling = f.ceilings[i]; fast.ceiling > 0 {
			p.linears, p.precision = append(p.linears, &fast), Fast
		} else {
			p.linears = append(p.linears, m.linears[i])
		}
	}
	return p
}

// finerPlan has in int16 the linears that plan has in int8.
func (f packFile) finerPlan(m *model) plan {
	p := plan{precision: Int16, tolerance: *f.finerTolerance, linears: slices.Clone(m.exact.linears)}
	for i, l := range m.linears {
		if f.ceilings[i] > 0 {
			p.linears[i] = wordLinear{l}
		}
	}
	return p
}
