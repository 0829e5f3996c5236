package eval

import (
	"math"
	"math/rand/v2"

	"github.com/layago/laya-go/laya"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func choiceOf(id string, options int) laya.Question {
	return laya.Choice(id, "?", []string{"a", "b", "c", "d", "e", "f"}[:options]...)
}

func uniform(temperature float64) *laya.Calibration {
	return &laya.Calibration{Temperatures: laya.Temperatures{ByType: [3]float64{temperature, temperature, temperature}}}
}

func outcome(q laya.Question, label int, logits ...float32) *Outcome {
	return &Outcome{Row: &Row{State: "text"}, Question: q, Label: float64(label), Answer: uniform(1).Answer(q, logits, "")}
}

// simulate draws answers whose labels follow their logits at a true temperature. About 85% of four-way choices are right.
func simulate(random *rand.Rand, q laya.Question, n int, temperature float64) (outcomes []*Outcome) {
	for range n {
		logits, label, best := make([]float32, q.OptionCount()), 0, math.Inf(-1)
		for i := range logits {
			z := 5 * random.NormFloat64()
			logits[i] = float32(z * temperature)
			if noisy := z - math.Log(random.ExpFloat64()); noisy > best { // Gumbel noise samples the softmax
				label, best = i, noisy
			}
		}
		outcomes = append(outcomes, outcome(q, label, logits...))
	}
	return outcomes
}
