package weights

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/layago/laya-go/kernels"
)

// merge is the plan for folding an adapter into its base.
type merge struct {
	result  tensorSet // the names, formats and shapes to come
	sources map[string]Tensor
	updates map[string]lowRank
	scale   float64
}

// lowRank is the update b × a.
type lowRank struct{ a, b Tensor }

func planMerge(base, adapter tensorSet, config adapterConfig, bare bool) (*merge, error) {
	m := &merge{
		result:  tensorSet{base.file + " with " + adapter.file, map[string]Tensor{}},
		sources: map[string]Tensor{},
		updates: map[string]lowRank{},
		scale:   config.scale,
	}
	add := func(name string, source Tensor, format kernels.Format) {
		m.sources[name], m.result.tensors[name] = source, Tensor{Name: name, Format: format, Shape: source.Shape}
	}
	add(unusedTensor, ones(3), kernels.F32)
	for name, t := range base.tensors {
		if !bare {
			add(name, t, t.Format)
		} else if rest, ok := strings.CutPrefix(name, "model."); ok { // the others predict masked words
			add("encoder."+rest, t, kernels.F16)
		}
	}
	var modules []string
	for _, key := range adapter.names() {
		if i := strings.LastIndex(key, ".lora_"); i >= 0 && (key[i:] == ".lora_A.weight" || key[i:] == ".lora_B.weight") {
			modules = append(modules, key[:i])
		} else {
			add(strings.TrimPrefix(key, peftPrefix), adapter.tensors[key], adapter.tensors[key].Format)
		}
	}
	for _, module := range slices.Compact(modules) {
		name := strings.TrimPrefix(module, peftPrefix) + ".weight"
		target, ok := m.result.tensors[name]
		if !ok || len(target.Shape) != 2 {
			return nil, fmt.Errorf("%s: it adapts %q, but %s has no such matrix", adapter.file, name, base.file)
		}
		a, err := adapter.get(module+".lora_A.weight", config.rank, target.Shape[1])
		if err != nil {
			return nil, err
		}
		b, err := adapter.get(module+".lora_B.weight", target.Shape[0], config.rank)
		if err != nil {
			return nil, err
		}
		m.updates[name] = lowRank{a, b}
		if target.Format == kernels.BF16 { // its eight bits would round most of the update away
			add(name, m.sources[name], kernels.F16)
		}
	}
	return m, nil
}

const peftPrefix = "base_model.model."

func ones(n int) Tensor {
	t := Tensor{Format: kernels.F32, Shape: []int{n}, Data: make([]byte, 4*n)}
	Narrow(t.Data, slices.Repeat([]float32{1}, n), t.Format)
	return t
}

// load returns the merged safetensors file, from the cache if it is there.
func (m *merge) load(ctx context.Context, cache Cache, key Key) (*Entry, error) {
	var tensors []Tensor
	for _, name := range m.result.names() {
		tensors = append(tensors, m.result.tensors[name])
	}
	layout, err := NewLayout(tensors)
	if err != nil {
		return nil, err
	}
	return cache.Load(ctx, key, layout.Size(), func(buf []byte) error {
		return layout.Write(buf, func(t Tensor) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return m.fill(t)
		})
	})
}

// fill sets t to its source in t's format, plus scale × b × a, summed in float64 and rounded once.
func (m *merge) fill(t Tensor) error {
	source := m.sources[t.Name]
	update, adapted := m.updates[t.Name]
	if source.Format == t.Format && !adapted || t.Len() == 0 {
		copy(t.Data, source.Data)
		return nil
	}
	width := t.Shape[len(t.Shape)-1]
	rows := t.Len() / width
	row, sum := make([]float32, width), make([]float64, width)
	var a, b []float64
	if adapted {
		a, b = widen64(update.a), widen64(update.b)
	}
	rank := len(a) / width
	for i := range rows {
		out := t.Data[i*width*t.Format.Size():]
		kernels.Widen(row, source.Data[i*width*source.Format.Size():], source.Format)
		Narrow(out, row, t.Format)
		clear(sum)
		if adapted {
			if source.Format != t.Format {
				kernels.Widen(row, out, t.Format) // the adapter is added to the rounded base
			}
			addProduct(sum, b[i*rank:][:rank], a)
		}
		for j, w := range row {
			sum[j] = float64(w) + float64(m.scale*sum[j]) // the conversion forbids fusing, so all CPUs agree
			if x := math.Abs(sum[j]); !(x < f16Overflow || t.Format == kernels.F32 && x <= math.MaxFloat32) {
				return fmt.Errorf("%s: tensor %q would hold %g, which does not fit %s", m.result.file, t.Name, sum[j], t.Format)
			}
		}
		if adapted {
			Narrow(out, sum, t.Format)
		}
	}
	return nil
}

// addProduct adds the row b times the matrix a to sum.
func addProduct(sum, b, a []float64) {
	for k, factor := range b {
		for j, x := range a[k*len(sum):][:len(sum)] {
			sum[j] += factor * x
		}
	}
}

func widen64(t Tensor) []float64 {
	narrow, wide := make([]float32, t.Len()), make([]float64, t.Len())
	kernels.Widen(narrow, t.Data, t.Format)
	for i, x := range narrow {
		wide[i] = float64(x)
	}
	return wide
}
