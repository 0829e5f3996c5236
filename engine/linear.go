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
	words  kernels.Matrix // for a wordLinear
	// These are for a fastLinear.
	codes   kernels.Codes
	centres []uint8 // which each row is measured from
}

// A plan is the linears that a pass runs on, in the order of model.linears.
type plan struct {
	linears   []linear
	precision Precision
	tolerance float32
	common    commonTokens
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
func (l *exactLinear) groupRows() int { return maxGroupRows }

func (l *exactLinear) rows(strip int) kernels.Weights {
	return l.weights.Slice(strip*kernels.Strip, (strip+1)*kernels.Strip)
}

func (l *exactLinear) strip(i int) []byte { return l.rows(i).Data }

func (l *exactLinear) multiply(w *worker, c kernels.Matrix, in operand, first, strip int, next []byte) {
	w.MulWeights(c, in.values.Slice(first, first+c.Rows), l.rows(strip), next, w.scratch)
	l.addBias(w, c, strip)
}

func (l *exactLinear) addBias(w *worker, c kernels.Matrix, strip int) {
	if l.bias != nil {
		w.Add(c, c, kernels.Repeat(l.bias[strip*kernels.Strip:][:kernels.Strip], c.Rows))
	}
}

// A wordLinear multiplies in int16, on the same weights, which it rounds as it reads them.
type wordLinear struct{ *exactLinear }

func (l wordLinear) multiply(w *worker, c kernels.Matrix, in operand, first, strip int, next []byte) {
	w.MulWords(c, in.words.Slice(first, first+c.Rows), l.rows(strip), next, w.scratch)
	l.addBias(w, c, strip)
}

// A fastLinear multiplies in int8, on packed weights.
//
// An input x is quantised as (x - centre) * factor. The weights were divided by factor, and each centre's
// product is added back like a bias, so in exact arithmetic nothing changes.
type fastLinear struct {
	// Each strip is the kernels' own, whose bias holds the product of centre 0, and then what each other
	// centre adds to that.
	strips  []byte
	centres kernels.Matrix
	factor  []float32
	// ceiling is the coarsest quantisation step of a row that the self-check speaks for.
	ceiling float32
}

func fastStripBytes(inputs int) int { return kernels.StripBytes(inputs) + 4*ownCentres*kernels.Strip }

func (l *fastLinear) shape() (outputs, inputs int) {
	return len(l.strips) / fastStripBytes(len(l.factor)) * kernels.Strip, len(l.factor)
}

// A group's codes stay in the second cache while the weights stream past, and its rows on one core.
func (l *fastLinear) groupRows() int { return 96 }

func (l *fastLinear) strip(i int) []byte {
	size := fastStripBytes(len(l.factor))
	return l.strips[i*size:][:size]
}

func (l *fastLinear) parts(strip int) (packed []byte, offsets kernels.Matrix) {
	all, size := l.strip(strip), kernels.StripBytes(len(l.factor))
	return all[:size], kernels.Dense(kernels.AsFloats(all[size:]), ownCentres, kernels.Strip)
}

// quantize fills in a row's codes, and returns the coarsest step that it took.
func (l *fastLinear) quantize(w *worker, in operand, row int, next []float32) float32 {
	return w.Quantize(in.codes, row, in.values.Row(row), l.centres.Row(int(in.centres[row])), l.factor, next, w.scratch)
}

func (l *fastLinear) multiply(w *worker, c kernels.Matrix, in operand, first, strip int, next []byte) {
	packed, offsets := l.parts(strip)
	w.MulCodes(c, in.codes.From(first), packed, next)
	w.AddChosen(c, offsets, in.centres[first:][:c.Rows])
}
