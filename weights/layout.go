package weights

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/go-json-experiment/json"
)

// Layout is the plan of a safetensors file that is yet to be written.
type Layout struct {
	header  []byte
	tensors []Tensor
	ends    []int // of each tensor in the file, after that of the header
}

// NewLayout plans a file for tensors of these names, formats and shapes.
func NewLayout(tensors []Tensor) (*Layout, error) {
	// With wide values first, every tensor is aligned.
	tensors = slices.SortedStableFunc(slices.Values(tensors), func(a, b Tensor) int { return b.Format.Size() - a.Format.Size() })
	entries := map[string]any{"__metadata__": map[string]string{"format": "pt"}}
	ends := []int{0}
	for i, t := range tensors {
		size, ok := byteSize(t.Format, t.Shape)
		if !ok || size > math.MaxInt-maxHeaderBytes-ends[i] {
			return nil, fmt.Errorf("tensor %q of shape %v is too large for this system", t.Name, t.Shape)
		}
		ends = append(ends, ends[i]+size)
		entries[t.Name] = headerEntry{t.Format.String(), t.Shape, [2]int64{int64(ends[i]), int64(ends[i+1])}}
	}
	text, err := json.Marshal(entries, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	text = append(text, bytes.Repeat([]byte(" "), -(8+len(text))&63)...)
	header := append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...)
	for i := range ends {
		ends[i] += len(header)
	}
	return &Layout{header, tensors, ends}, nil
}

// Size returns the length of the file.
func (l *Layout) Size() int { return l.ends[len(l.tensors)] }

// Write makes the file in buf, which has Size bytes. It calls fill, from several goroutines, to set each tensor's Data.
func (l *Layout) Write(buf []byte, fill func(Tensor) error) error {
	copy(buf, l.header)
	return inParallel(len(l.tensors), func(i int) error {
		t := l.tensors[i]
		t.Data = buf[l.ends[i]:l.ends[i+1]:l.ends[i+1]]
		return fill(t)
	})
}
