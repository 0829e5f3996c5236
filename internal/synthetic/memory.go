package synthetic

import (
	"io/fs"
	"strings"
	"sync"
	"testing/fstest"

	"github.com/layago/laya-go/weights"
)

// Memory is a checkpoint that is in no file, and that any number of models share.
//
// Of the layers' matrices and the embeddings it has at first only the rows before they repeat. The system gives the
// rest no memory while nothing writes there, so a model that reads packed weights does not pay for both kinds.
type Memory struct {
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
	m := &Memory{files: fstest.MapFS{weightsFile: {Data: make([]byte, layout.Size())}}, layout: layout, options: o}
	for name, text := range texts {
		m.files[name] = &fstest.MapFile{Data: text}
	}
	return m, layout.Write(m.files[weightsFile].Data, func(t weights.Tensor) error {
		if o.draw(t); !strings.HasPrefix(t.Name, "encoder.") && !strings.HasPrefix(t.Name, "head.") || len(t.Shape) < 2 {
			o.repeat(t)
		}
		return nil
	})
}

// FillLayers completes the layers' matrices, which the exact precision reads. No model may be running meanwhile.
func (m *Memory) FillLayers() {
	m.filled.Do(func() {
		_ = m.layout.Write(m.files[weightsFile].Data, func(t weights.Tensor) error { // fails only if this does
			if !strings.Contains(t.Name, "embeddings") {
				m.options.repeat(t)
			}
			return nil
		})
	})
}

// Open makes Memory an [fs.FS].
func (m *Memory) Open(name string) (fs.File, error) {
	f, err := m.files.Open(name)
	if err != nil || name != weightsFile {
		return f, err
	}
	return lentFile{f, m.files[name].Data}, nil
}

// A lentFile is one that package weights uses where it lies.
type lentFile struct {
	fs.File
	data []byte
}

func (f lentFile) LentBytes() []byte { return f.data }
