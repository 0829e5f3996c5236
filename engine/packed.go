package engine

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"math"

	"github.com/layago/laya-go/kernels"
	"github.com/layago/laya-go/weights"
)

// packFormat changes whenever the packed bytes would: their layout, the quantisation, or the self-check.
const packFormat = 1

// Packing describes the weights of the Fast precision.
type Packing struct {
	// Path is the cache file, or empty if they are only in memory.
	Path string
	// Tolerance is that of a Result, as the self-check set it.
	Tolerance float32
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
	for _, l := range e.packed.plan.linears {
		if exact, ok := l.(*exactLinear); ok {
			p.KeptExact = append(p.KeptExact, exact.name)
		}
	}
	return p
}

type packed struct {
	entry *weights.Entry
	plan  plan
}

func loadPacked(ctx context.Context, c *weights.Checkpoint, p *pass, o Options) (*packed, error) {
	if len(o.Calibration) < 2 {
		return nil, errors.New("the fast precision needs calibration sequences")
	}
	digest, err := c.Digest()
	if err != nil {
		return nil, err
	}
	inputs := fnv.New64a()
	if err := json.NewEncoder(inputs).Encode([]any{c.Config, o.Calibration}); err != nil {
		return nil, err
	}
	key := weights.Key{Kind: "packed", Model: digest, Variant: fmt.Sprintf("%d %v %x", packFormat, o.Kernels.Layout(), inputs.Sum64())}
	entry, err := c.Cache().Load(ctx, key, packSize(p.model), func(buf []byte) error {
		// A pass of its own, so that memory for thousands of rows does not outlive the packing.
		return pack(ctx, newPass(p.model, o.Kernels, p.pool), splitPack(p.model, buf), o, c.Release)
	})
	if err != nil {
		return nil, err
	}
	return &packed{entry, splitPack(p.model, entry.Data).plan(p.model)}, nil
}

// A packFile is the packed weights, cut into their parts. Numbers are little-endian float32s.
type packFile struct {
	tolerance []byte
	records   []record
}

// A record is one linear of a packFile. A ceiling of zero keeps it in fp32.
type record struct{ ceiling, centre, factor, strips []byte }

// layOutPack takes the parts from cut in the order of the file. Single numbers get a cache line each, which
// keeps the strips aligned.
func layOutPack(m *model, cut func(bytes int) []byte) packFile {
	const line = 64
	f := packFile{tolerance: cut(line)}
	for _, l := range m.linears {
		outputs, inputs := l.shape()
		f.records = append(f.records, record{cut(line), cut(4 * inputs), cut(4 * inputs), cut(outputs / kernels.Strip * kernels.StripBytes(inputs))})
	}
	return f
}

func packSize(m *model) (size int) {
	layOutPack(m, func(bytes int) []byte {
		size += bytes
		return nil
	})
	return size
}

func splitPack(m *model, data []byte) packFile {
	return layOutPack(m, func(bytes int) (part []byte) {
		part, data = data[:bytes], data[bytes:]
		return part
	})
}

func (f packFile) plan(m *model) plan {
	p := plan{precision: Exact, tolerance: getFloats(f.tolerance)[0]}
	for i, r := range f.records {
		if fast := r.linear(); fast.ceiling > 0 {
			p.linears, p.precision = append(p.linears, fast), Fast
		} else {
			p.linears = append(p.linears, m.linears[i])
		}
	}
	return p
}

func (r record) linear() *fastLinear {
	return &fastLinear{r.strips, conditioning{getFloats(r.centre), getFloats(r.factor)}, getFloats(r.ceiling)[0]}
}

func getFloats(data []byte) []float32 {
	values := kernels.Floats(len(data) / 4)
	kernels.Widen(values, data, kernels.F32)
	return values
}

func putFloats(data []byte, values ...float32) {
	for i, x := range values {
		binary.LittleEndian.PutUint32(data[4*i:], math.Float32bits(x))
	}
}
