// Package synthetic writes checkpoints of seeded random weights, for tests and benchmarks.
package synthetic

import (
	"errors"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/edsrzf/mmap-go"

	"github.com/layago/laya-go/kernels"
	"github.com/layago/laya-go/weights"
)

const weightsFile = "model.safetensors"

// Options are the choices beyond a model's shape.
type Options struct {
	Seed   uint64
	Format kernels.Format // the zero value is F32; the published checkpoints are F16
	// Tokenizer is the text of tokenizer.json. The default has a token for each byte, then [CLS], [SEP], [MASK]
	// and [PAD], and needs a vocabulary of 260.
	Tokenizer      []byte
	CLS, SEP, Mask string // by default [CLS], [SEP] and [MASK]
	// Period, if set, is after how many rows a tensor repeats itself, which makes a large one quick to write.
	Period int
	// Alter may change a tensor's values before they are rounded and written. Calls are concurrent.
	Alter func(name string, values []float32)
}

// Write makes a Laya checkpoint of shape c in dir. A tensor's values depend only on the seed and its name and shape.
func Write(dir string, c weights.Config, o Options) error {
	files, err := textFiles(c, o)
	if err != nil {
		return err
	}
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(name, text, 0o644); err != nil {
			return err
		}
	}
	return WriteTensors(filepath.Join(dir, weightsFile), tensorsOf(c), o)
}

func tensorsOf(c weights.Config) []weights.Tensor {
	return append(c.Tensors(), weights.Tensor{Name: "temperature", Shape: []int{3}})
}

func (o Options) layOut(tensors []weights.Tensor) (*weights.Layout, error) {
	formatted := make([]weights.Tensor, len(tensors))
	for i, t := range tensors {
		formatted[i] = weights.Tensor{Name: t.Name, Format: o.Format, Shape: t.Shape}
	}
	return weights.NewLayout(formatted)
}

// WriteTensors makes a safetensors file with random tensors of these names and shapes.
func WriteTensors(name string, tensors []weights.Tensor, o Options) (err error) {
	layout, err := o.layOut(tensors)
	if err != nil {
		return err
	}
	_ = os.Remove(name) // whoever has the old file mapped keeps it
	f, err := os.Create(name)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	// Written out, not truncated to size: storing into a hole of a full disk would crash.
	zeros := make([]byte, min(layout.Size(), 1<<20))
	for left := layout.Size(); left > 0; left -= len(zeros) {
		if _, err := f.Write(zeros[:min(left, len(zeros))]); err != nil {
			return err
		}
	}
	buf, err := mmap.Map(f, mmap.RDWR, 0)
	if err != nil {
		return err
	}
	return errors.Join(layout.Write(buf, o.fill), buf.Unmap())
}

func (o Options) fill(t weights.Tensor) error {
	o.draw(t)
	o.repeat(t)
	return nil
}

// distinct returns how many values of t come before they repeat.
func (o Options) distinct(t weights.Tensor) int {
	if o.Period == 0 || len(t.Shape) == 0 || t.Shape[0] <= o.Period {
		return t.Len()
	}
	return t.Len() / t.Shape[0] * o.Period
}

func (o Options) repeat(t weights.Tensor) {
	period := t.Data[:o.distinct(t)*t.Format.Size()]
	for at := len(period); at < len(t.Data); at += len(period) {
		copy(t.Data[at:], period)
	}
}

func (o Options) draw(t weights.Tensor) {
	name := fnv.New64a()
	name.Write([]byte(t.Name))
	random := rand.NewPCG(o.Seed, name.Sum64())
	mean, deviation := distribution(t)
	step := deviation * float32(math.Sqrt(3)) / (1 << 31)
	n, block := o.distinct(t), 1<<14
	if o.Alter != nil {
		block = n
	}
	values := make([]float32, min(block, n))
	for done := 0; done < n; done += len(values) {
		values = values[:min(len(values), n-done)]
		for i := range values {
			values[i] = mean + float32(step*float32(int32(random.Uint64()))) // unfused, so all CPUs agree
		}
		if o.Alter != nil {
			o.Alter(t.Name, values)
		}
		weights.Narrow(t.Data[done*t.Format.Size():], values, t.Format)
	}
}

// distribution keeps activations near 1 from layer to layer.
func distribution(t weights.Tensor) (mean, deviation float32) {
	switch {
	case strings.HasSuffix(t.Name, "bias"):
		return 0, 0.05
	case len(t.Shape) < 2: // a norm's gain
		return 1, 0.1
	case strings.Contains(t.Name, "emb"):
		return 0, 0.5
	}
	return 0, float32(1 / math.Sqrt(float64(t.Shape[1])))
}
