package weights

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/layago/laya-go/kernels"
)

// Tensor is a named array of little-endian numbers, in row-major order.
type Tensor struct {
	Name   string
	Format kernels.Format
	Shape  []int
	Data   []byte // read-only, and valid until the checkpoint is closed
}

// Len returns the number of values.
func (t Tensor) Len() int {
	n := 1
	for _, d := range t.Shape {
		n *= d
	}
	return n
}

const (
	maxHeaderBytes = 16 << 20
	maxDimensions  = 16
	maxNameBytes   = 1024
)

var formats = map[string]kernels.Format{"F32": kernels.F32, "F16": kernels.F16, "BF16": kernels.BF16}

// headerEntry describes one tensor in a safetensors header.
type headerEntry struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

// tensorSet is the contents of a safetensors file.
type tensorSet struct {
	file    string // for errors
	tensors map[string]Tensor
}

func (s tensorSet) names() []string { return slices.Sorted(maps.Keys(s.tensors)) }

func (s tensorSet) get(name string, shape ...int) (Tensor, error) {
	t, ok := s.tensors[name]
	if !ok {
		return Tensor{}, fmt.Errorf("%s: tensor %q is missing", s.file, name)
	}
	if !slices.Equal(t.Shape, shape) {
		return Tensor{}, fmt.Errorf("%s: tensor %q has shape %v, but the config calls for %v", s.file, name, t.Shape, shape)
	}
	return t, nil
}

func parseSafetensors(name string, data []byte) (tensorSet, error) {
	tensors, err := parseTensors(data)
	if err != nil {
		return tensorSet{}, fmt.Errorf("%s: %w", name, err)
	}
	return tensorSet{name, tensors}, nil
}

func parseTensors(data []byte) (map[string]Tensor, error) {
	header, body, err := splitHeader(data)
	if err != nil {
		return nil, err
	}
	var raw map[string]jsontext.Value
	if err := json.Unmarshal(header, &raw); err != nil {
		return nil, fmt.Errorf("bad safetensors header: %w", err)
	}
	delete(raw, "__metadata__")
	names := slices.Sorted(maps.Keys(raw))
	tensors := make(map[string]Tensor, len(raw))
	spans := make(map[string][2]int64, len(raw))
	for _, name := range names {
		if len(name) > maxNameBytes {
			return nil, fmt.Errorf("tensor %.40q: its name is over the limit of %d bytes", name, maxNameBytes)
		}
		var entry headerEntry
		if err = json.Unmarshal(raw[name], &entry); err == nil {
			tensors[name], err = entry.tensor(name, body)
		}
		if err != nil {
			return nil, fmt.Errorf("tensor %q: %w", name, err)
		}
		spans[name] = entry.Offsets
	}
	return tensors, checkTiling(names, spans, int64(len(body)))
}

func splitHeader(data []byte) (header, body []byte, err error) {
	if bytes.HasPrefix(data, []byte("version https://git-lfs")) {
		return nil, nil, errors.New("this is a Git LFS pointer, not the weights; run git lfs pull")
	}
	if len(data) < 8 {
		return nil, nil, fmt.Errorf("the file is cut short: it has %d bytes", len(data))
	}
	size, rest := binary.LittleEndian.Uint64(data), data[8:]
	if size > maxHeaderBytes {
		return nil, nil, fmt.Errorf("not a safetensors file: its header claims %d bytes, over the limit of %d", size, maxHeaderBytes)
	}
	if size > uint64(len(rest)) {
		return nil, nil, fmt.Errorf("the file is cut short: its header claims %d bytes, and %d follow", size, len(rest))
	}
	return rest[:size], rest[size:], nil
}

func (e headerEntry) tensor(name string, body []byte) (Tensor, error) {
	format, ok := formats[e.Type]
	if !ok {
		return Tensor{}, fmt.Errorf("type %.40q is not supported; save the weights as F16, BF16 or F32", e.Type)
	}
	if len(e.Shape) > maxDimensions {
		return Tensor{}, fmt.Errorf("its %d dimensions are over the limit of %d", len(e.Shape), maxDimensions)
	}
	size, ok := byteSize(format, e.Shape)
	if !ok {
		return Tensor{}, fmt.Errorf("shape %v is impossible", e.Shape)
	}
	start, end := e.Offsets[0], e.Offsets[1]
	if start < 0 || end < start || end-start != int64(size) {
		return Tensor{}, fmt.Errorf("offsets %v do not span the %d bytes of %s %v", e.Offsets, size, format, e.Shape)
	}
	if end > int64(len(body)) {
		return Tensor{}, fmt.Errorf("the file is cut short: the tensor ends at byte %d of the data, which has %d", end, len(body))
	}
	return Tensor{name, format, e.Shape, body[start:end:end]}, nil
}

func byteSize(format kernels.Format, shape []int) (size int, ok bool) {
	size = format.Size()
	for _, d := range shape {
		if d < 0 || d > 0 && size > math.MaxInt/d {
			return 0, false
		}
		size *= d
	}
	return size, true
}

// checkTiling holds a file to the format's rule that every byte of the data is in exactly one tensor.
func checkTiling(names []string, spans map[string][2]int64, size int64) error {
	slices.SortStableFunc(names, func(a, b string) int {
		return cmp.Or(cmp.Compare(spans[a][0], spans[b][0]), cmp.Compare(spans[a][1], spans[b][1]))
	})
	var end int64
	for i, name := range names {
		if start := spans[name][0]; start < end {
			return fmt.Errorf("tensor %q overlaps tensor %q", name, names[i-1])
		} else if start > end {
			return fmt.Errorf("the %d bytes before tensor %q belong to no tensor", start-end, name)
		}
		end = spans[name][1]
	}
	if end != size {
		return fmt.Errorf("the last %d bytes belong to no tensor", size-end)
	}
	return nil
}
