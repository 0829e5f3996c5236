package synthetic

import (
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"testing/fstest"

	"github.com/edsrzf/mmap-go"

	"github.com/layago/laya-go/weights"
)

// Memory is a checkpoint that is in no file, and that any number of models share.
//
// Of the layers' matrices and the embeddings it has at first only the rows before they repeat. The system gives the
// rest no memory while nothing writes there, so a model that reads packed weights does not pay for both kinds.
type Memory struct {
	data    mmap.MMap
	files   fstest.MapFS
	layout  *weights.Layout
	options Options
	filled  sync.Once
}

// InMemory is Write without a disk. o.Period must be set, and be no less than the tokens of the tokenizer.
func InMemory(c weights.Config, o Options) (*Memory, error) {
	texts, err := textFiles(c, o)
	if err != nil {
		return nil, err
	}
	layout, err := o.layOut(tensorsOf(c))
	if err != nil {
		return nil, err
	}
	// Off the heap, or the collector would let as much garbage gather beside it.
	data, err := mmap.MapRegion(nil, layout.Size(), mmap.RDWR, mmap.ANON, 0)
	if err != nil {
		return nil, fmt.Errorf("making room for %d bytes of seeded weights: %w", layout.Size(), err)
	}
	m := &Memory{data: data, files: fstest.MapFS{weightsFile: {Data: data}}, layout: layout, options: o}
	for name, text := range texts {
		m.files[name] = &fstest.MapFile{Data: text}
	}
	return m, layout.Write(m.data, func(t weights.Tensor) error {
		if o.draw(t); !strings.HasPrefix(t.Name, "encoder.") && !strings.HasPrefix(t.Name, "head.") || len(t.Shape) < 2 {
			o.repeat(t)
		}
		return nil
	})
}

// FillLayers completes the layers' matrices, which the exact precision reads. No model may be running meanwhile.
func (m *Memory) FillLayers() {
	m.filled.Do(func() {
		_ = m.layout.Write(m.data, func(t weights.Tensor) error { // fails only if this does
			if !strings.Contains(t.Name, "embeddings") {
				m.options.repeat(t)
			}
			return nil
		})
	})
}

// Close frees the weights, which no model may be using.
func (m *Memory) Close() error { return m.data.Unmap() }

// Open makes Memory an [fs.FS].
func (m *Memory) Open(name string) (fs.File, error) {
	f, err := m.files.Open(name)
	if err != nil || name != weightsFile {
		return f, err
	}
	return lentFile{f, m.data}, nil
}

// A lentFile is one that package weights uses where it lies.
type lentFile struct {
	fs.File
	data []byte
}

func (f lentFile) LentBytes() []byte { return f.data }
