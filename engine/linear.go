package engine

import "github.com/layago/laya-go/kernels"

// A linear is a layer's weights in one precision. It computes a strip of 64 outputs at a time.
type linear interface {
	shape() (outputs, inputs int)
	// groupRows is how many rows are best multiplied by a strip before moving to the next.
	groupRows() int
	// strip returns the bytes that multiply will read for a strip, so that they can be fetched ahead.
	strip(i int) []byte
	// multiply sets c to a strip of the outputs for c.Rows rows of in, from first.
	multiply(w *worker, c kernels.Matrix, in operand, first, strip int, next []byte)
}

// An operand is a linear's input.
type operand struct {
	values kernels.Matrix
	codes  kernels.Codes // filled only for a fastLinear
}

// A plan is the linears that a pass runs on, in the order of model.linears.
type plan struct {
	linears   []linear
	precision Precision
	tolerance float32
	// observe, if set, is shown each linear's input.
	observe func(linear int, input kernels.Matrix) error
}

// An exactLinear multiplies in fp32, on the weights in the checkpoint's file.
type exactLinear struct {
	name    string
	weights kernels.Weights
	bias    []float32 // nil if there is none
}

func (l *exactLinear) shape() (outputs, inputs int) { return l.weights.Rows, l.weights.Cols }

// Each group widens the weights again, so groups are large.
func (l *exactLinear) groupRows() int { return 288 }

func (l *exactLinear) rows(strip int) kernels.Weights {
	return l.weights.Slice(strip*kernels.Strip, (strip+1)*kernels.Strip)
}

func (l *exactLinear) strip(i int) []byte { return l.rows(i).Data }

func (l *exactLinear) multiply(w *worker, c kernels.Matrix, in operand, first, strip int, next []byte) {
	w.MulWeights(c, in.values.Slice(first, first+c.Rows), l.rows(strip), next, w.scratch)
	if l.bias != nil {
		w.Add(c, c, kernels.Repeat(l.bias[strip*kernels.Strip:][:kernels.Strip], c.Rows))
	}
}

// A fastLinear multiplies in int8, on packed weights.
type fastLinear struct {
	strips []byte
	conditioning
	// ceiling is the coarsest quantisation step of a row that the self-check speaks for.
	ceiling float32
}

func (l *fastLinear) shape() (outputs, inputs int) {
	return len(l.strips) / kernels.StripBytes(len(l.centre)) * kernels.Strip, len(l.centre)
}

// A group's codes stay in the second cache while the weights stream past.
func (l *fastLinear) groupRows() int { return 144 }

func (l *fastLinear) strip(i int) []byte {
	size := kernels.StripBytes(len(l.centre))
	return l.strips[i*size:][:size]
}

// quantize fills in a row's codes, and returns the coarsest step that it took.
func (l *fastLinear) quantize(w *worker, in operand, row int) float32 {
	return w.Quantize(in.codes, row, in.values.Row(row), l.centre, l.factor, w.scratch)
}

func (l *fastLinear) multiply(w *worker, c kernels.Matrix, in operand, first, strip int, next []byte) {
	w.MulCodes(c, in.codes.From(first), l.strip(strip), next)
}
