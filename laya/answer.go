package laya

import (
	"math"
	"slices"
	"strconv"

	"github.com/layago/laya-go/engine"
	"github.com/layago/laya-go/schema"
)

// reading is what turns a question's logits into its answer.
type reading struct {
	question    Question
	temperature float64
	bins        Bins
	gated       bool
	threshold   float64
}

func (r reading) answer(out engine.Result) Answer {
	q := r.question
	p, logits := make([]float32, len(out.Logits)), make([]float32, len(out.Logits))
	for slot, probability := range softmax(out.Logits, float32(r.temperature)) {
		p[q.OptionAt(slot)], logits[q.OptionAt(slot)] = probability, out.Logits[slot]
	}
	a := Answer{
		Question:      q,
		Probabilities: make([]float64, len(p)),
		Confidence:    round4(certainty(p)),
		Logits:        logits,
		Temperature:   r.temperature,
		Gated:         r.gated,
		Threshold:     r.threshold,
		Precision:     out.Precision,
	}
	if len(out.Act) > 0 {
		a.ActProbability = round4(float64(softmax(out.Act, 1)[0]))
	}
	top := float64(slices.Max(p))
	a.AnswerConfidence, _ = r.bins.span(top, top)
	a.LowConfidence = a.AnswerConfidence < r.threshold
	expected := 0.0
	for i, probability := range p {
		a.Probabilities[i] = round4(float64(probability))
		expected += float64(i) * float64(probability)
	}
	// As in Python, a choice is decided before rounding, and a level or a boolean after it.
	switch q.Type {
	case schema.Choice:
		a.Index = argmax(p)
		a.Choice = q.Options[a.Index].Label
	case schema.Score:
		a.Index, a.Score = argmax(a.Probabilities), round4(expected)
	case schema.Noul:
		a.Noul = a.Probabilities[1]
		a.Probabilities[0] = round4(1 - a.Noul)
		a.Confidence = round4(max(expected, 1-expected))
		if a.Noul >= 0.5 {
			a.Index = 1
		}
	}
	return a
}

// softmax works in float32 as Python Laya does; float64 would move the fourth decimal now and then.
func softmax(logits []float32, temperature float32) []float32 {
	p := make([]float32, len(logits))
	top := slices.Max(logits) / temperature
	var sum float32
	for i, logit := range logits {
		p[i] = float32(math.Exp(float64(logit/temperature - top)))
		sum += p[i]
	}
	for i := range p {
		p[i] /= sum
	}
	return p
}

// certainty is 1 minus the entropy as a share of the largest possible.
func certainty(p []float32) float64 {
	if len(p) < 2 {
		return 1
	}
	var entropy float32
	for _, probability := range p {
		// The outer conversion forbids a fused multiply-add, so that every CPU agrees.
		entropy -= float32(probability * float32(math.Log(max(float64(probability), 1e-12))))
	}
	return min(max(1-float64(entropy)/math.Log(float64(len(p))), 0), 1)
}

// round4 rounds the exact value to four decimals, half to even, which scaling by 10,000 would not.
func round4(f float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(f, 'f', 4, 64), 64) // any float parses back
	return rounded
}

func argmax[T float32 | float64](values []T) int { return slices.Index(values, slices.Max(values)) }
