package laya

import (
	"math"

	"github.com/layago/laya-go/engine"
)

const (
	roundingStep = 1e-4 // probabilities closer than this may round to one value
	softmaxSlack = 1e-6 // covers float32's error in a probability
)

// oddsFactor is how far any odds could grow or shrink in exact precision. The engine gives an infinite tolerance with
// logits that are not finite, and fails a call if exact's are not.
func (r reading) oddsFactor(out engine.Result) (factor float64, bounded bool) {
	factor = math.Exp(float64(out.Tolerance) / r.temperature)
	return factor, factor <= math.MaxFloat64
}

// inDoubt reports whether the decision could differ in exact precision, where the difference of any two logits
// may have moved by the result's tolerance.
func (r reading) inDoubt(out engine.Result) bool {
	if out.Precision == engine.Exact {
		return false
	}
	factor, bounded := r.oddsFactor(out)
	if !bounded {
		return true
	}
	// The odds against the top option: of the runner-up, and of all the others together.
	var second, others float64
	top := argmax(out.Logits)
	for i, logit := range out.Logits {
		if i != top {
			odds := math.Exp((float64(logit) - float64(out.Logits[top])) / r.temperature)
			second, others = max(second, odds), others+odds
		}
	}
	lowest, highest := 1/(1+others*factor), 1/(1+others/factor)

	// Levels and booleans are read from rounded probabilities, so a lead must outlast the rounding.
	if lead := lowest * (1 - second*factor); lead <= roundingStep+softmaxSlack {
		return true
	}
	least, most := r.bins.span(lowest-softmaxSlack, highest+softmaxSlack)
	return least < r.threshold && most >= r.threshold
}

// suitsInt16 reports whether Int16, with its tolerance, is likely to settle a doubt. That tolerance does not speak for a
// sequence that Fast's does not, and a tie as close as it would only be computed a third time.
func (r reading) suitsInt16(out engine.Result, tolerance float32) bool {
	_, bounded := r.oddsFactor(out)
	out.Tolerance = tolerance
	return bounded && !r.inDoubt(out)
}
