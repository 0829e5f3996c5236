package engine

import (
	"fmt"

	"github.com/layago/laya-go/kernels"
	"github.com/layago/laya-go/weights"
)

const (
	headSize    = kernels.Strip // so each strip of the QKV product is one attention head
	actHidden   = 256
	actFeatures = 4
	headEpsilon = 1e-5 // the decision head's norms do not follow the encoder's config
)

// A model is a checkpoint's tensors by their place. Large ones stay in the mapped file.
type model struct {
	weights.Config
	embeddings    kernels.Weights
	embeddingNorm *norm
	encoder, head []block
	finalNorms    [questionTypes]*norm // the type embedding, added right after, is each one's bias

	scorerNorm           *norm
	scorerHidden         *exactLinear
	scorer               dense
	actHidden            *exactLinear // the part that reads row 0
	actByFeature, action dense

	linears []*exactLinear // the blocks' projections, in the order that a pass uses them
	exact   plan
}

// A block is a pre-norm transformer layer, of the encoder or of the decision head.
type block struct {
	attentionNorm, mlpNorm *norm
	qkv, out, up, down     int // indices into a plan's linears
	activation             sink
	angles                 angles
	window                 int  // positions that attention sees either side
	blindOptions           bool // options share their positions and cannot see each other
}

type norm struct {
	gain, bias []float32
	epsilon    float32
}

// A dense is a layer small enough to run in plain Go.
type dense struct {
	weights kernels.Matrix
	bias    []float32
}

func (d dense) output(i int, x []float32) float32 {
	sum := float64(d.bias[i])
	for k, w := range d.weights.Row(i) {
		sum += float64(w) * float64(x[k])
	}
	return float32(sum)
}

func loadModel(c *weights.Checkpoint) (*model, error) {
	m := &model{Config: c.Config}
	l := &loader{checkpoint: c, model: m, zeros: kernels.Floats(m.Hidden)}
	d := m.Hidden

	m.embeddings = l.matrix("encoder.embeddings.tok_embeddings.weight", m.Vocabulary, d)
	m.embeddingNorm = l.encoderNorm("encoder.embeddings.norm")
	for i := 0; i < m.Layers && l.err == nil; i++ {
		m.encoder = append(m.encoder, l.encoderBlock(i))
	}
	final, types := l.encoderNorm("encoder.final_norm"), l.floats("type_emb.weight", questionTypes, d)
	for i := 0; i < m.HeadLayers && l.err == nil; i++ {
		m.head = append(m.head, l.headBlock(i))
	}
	m.scorerNorm = l.headNorm("scorer.0")
	m.scorerHidden = &exactLinear{weights: l.matrix("scorer.1.weight", d, d), bias: l.floats("scorer.1.bias", d)}
	m.scorer, m.action = l.dense("scorer.3", 1, d), l.dense("act_head.2", m.Actions, actHidden)
	act, actBias := l.matrix("act_head.0.weight", actHidden, d+actFeatures), l.floats("act_head.0.bias", actHidden)
	if l.err != nil {
		return nil, l.err
	}

	for t := range m.finalNorms {
		m.finalNorms[t] = &norm{final.gain, types[t*d:][:d], final.epsilon}
	}
	m.actByFeature = dense{kernels.Dense(make([]float32, actHidden*actFeatures), actHidden, actFeatures), actBias}
	for i := range actHidden {
		kernels.Widen(m.actByFeature.weights.Row(i), act.Slice(i, i+1).Data[d*act.Format.Size():], act.Format)
	}
	act.Cols = d
	m.actHidden = &exactLinear{weights: act}
	m.exact.precision = Exact
	for _, linear := range m.linears {
		m.exact.linears = append(m.exact.linears, linear)
	}
	return m, nil
}

// A loader fetches tensors by name and shape, and keeps the first error.
type loader struct {
	checkpoint *weights.Checkpoint
	model      *model
	zeros      []float32
	err        error
}

func (l *loader) encoderBlock(i int) block {
	m, name := l.model, fmt.Sprintf("encoder.layers.%d.", i)
	b := block{
		qkv:          l.linear(name+"attn.Wqkv.weight", "", 3*m.Hidden, m.Hidden),
		out:          l.linear(name+"attn.Wo.weight", "", m.Hidden, m.Hidden),
		up:           l.linear(name+"mlp.Wi.weight", "", 2*m.Intermediate, m.Hidden),
		down:         l.linear(name+"mlp.Wo.weight", "", m.Hidden, m.Intermediate),
		mlpNorm:      l.encoderNorm(name + "mlp_norm"),
		activation:   toGatedGELU,
		angles:       localAngles,
		window:       min(m.Window, MaxTokens),
		blindOptions: m.ParallelOptions,
	}
	if i > 0 { // layer 0 reads the embeddings, which are normalised already
		b.attentionNorm = l.encoderNorm(name + "attn_norm")
	}
	if m.Global[i] {
		b.angles, b.window = globalAngles, everywhere
	}
	return b
}

func (l *loader) headBlock(i int) block {
	d, name := l.model.Hidden, fmt.Sprintf("head.layers.%d.", i)
	return block{
		qkv:           l.linear(name+"self_attn.in_proj_weight", name+"self_attn.in_proj_bias", 3*d, d),
		out:           l.linear(name+"self_attn.out_proj.weight", name+"self_attn.out_proj.bias", d, d),
		up:            l.linear(name+"linear1.weight", name+"linear1.bias", 4*d, d),
		down:          l.linear(name+"linear2.weight", name+"linear2.bias", d, 4*d),
		attentionNorm: l.headNorm(name + "norm1"),
		mlpNorm:       l.headNorm(name + "norm2"),
		activation:    toReLU,
		angles:        noAngles,
		window:        everywhere,
	}
}

func (l *loader) linear(weight, bias string, outputs, inputs int) int {
	linear := &exactLinear{name: weight, weights: l.matrix(weight, outputs, inputs)}
	if bias != "" {
		linear.bias = l.floats(bias, outputs)
	}
	l.model.linears = append(l.model.linears, linear)
	return len(l.model.linears) - 1
}

func (l *loader) encoderNorm(name string) *norm {
	return &norm{l.floats(name+".weight", l.model.Hidden), l.zeros, float32(l.model.NormEpsilon)}
}

func (l *loader) headNorm(name string) *norm {
	return &norm{l.floats(name+".weight", l.model.Hidden), l.floats(name+".bias", l.model.Hidden), headEpsilon}
}

func (l *loader) dense(name string, outputs, inputs int) dense {
	w := kernels.Matrix{Data: l.floats(name+".weight", outputs, inputs), Rows: outputs, Cols: inputs, Stride: inputs}
	return dense{w, l.floats(name+".bias", outputs)}
}

func (l *loader) matrix(name string, rows, cols int) kernels.Weights {
	t := l.tensor(name, rows, cols)
	return kernels.Weights{Data: t.Data, Format: t.Format, Rows: rows, Cols: cols, Stride: cols}
}

func (l *loader) floats(name string, shape ...int) []float32 {
	t := l.tensor(name, shape...)
	values := kernels.Floats(len(t.Data) / t.Format.Size())
	kernels.Widen(values, t.Data, t.Format)
	return values
}

func (l *loader) tensor(name string, shape ...int) (t weights.Tensor) {
	if l.err == nil {
		t, l.err = l.checkpoint.Tensor(name, shape...)
	}
	return t
}
