package laya

import (
	"context"
	"math"
	"slices"

	"github.com/layago/laya-go/engine"
	"github.com/layago/laya-go/schema"
)

// chunkTokens is about how much of a batch is handed to the engine at a time: enough for many full passes, so that
// the last and partly filled one costs little.
const chunkTokens = 32 << 10

// contest is one question about one state. It has a sequence for each view of the state, and the best of them answers.
type contest struct {
	reading
	views     []view
	sequences []engine.Sequence
	outputs   []engine.Result
	answer    *Answer
}

func (j *job) enqueue(ctx context.Context, c *contest) error {
	j.waiting = append(j.waiting, c)
	for _, s := range c.sequences {
		j.waitingTokens += len(s.IDs)
	}
	if j.waitingTokens < chunkTokens {
		return nil
	}
	return j.settle(ctx)
}

// settle runs the waiting sequences, and again in finer precisions those in doubt, and fills in the answers.
func (j *job) settle(ctx context.Context) error {
	contests := j.waiting
	j.waiting, j.waitingTokens = nil, 0

	var all batch
	for _, c := range contests {
		c.outputs = make([]engine.Result, len(c.sequences))
		for i := range c.sequences {
			all.add(c, i)
		}
	}
	if err := all.run(ctx, j.agent.engine, j.precision); err != nil {
		return err
	}
	for _, finer := range []Precision{Int16, Exact} {
		var doubtful batch
		for _, c := range contests {
			for _, i := range c.doubtful() {
				if finer == Exact || c.suitsInt16(c.outputs[i], j.agent.info.Packing.Int16Tolerance) {
					doubtful.add(c, i)
				}
			}
		}
		if err := doubtful.run(ctx, j.agent.engine, finer); err != nil {
			return err
		}
	}
	for _, c := range contests {
		c.decide()
	}
	return nil
}

// batch is sequences to run together, and where each one's output goes.
type batch struct {
	sequences []engine.Sequence
	outputs   []*engine.Result
}

func (b *batch) add(c *contest, i int) {
	b.sequences, b.outputs = append(b.sequences, c.sequences[i]), append(b.outputs, &c.outputs[i])
}

func (b *batch) run(ctx context.Context, e runner, p Precision) error {
	if len(b.sequences) == 0 {
		return nil
	}
	outputs, err := e.Run(ctx, b.sequences, p)
	for i, out := range outputs {
		*b.outputs[i] = out
	}
	return err
}

// decide takes the answer of the first view with the highest merit.
func (c *contest) decide() {
	best := -1.0
	for i, out := range c.outputs {
		if a := c.reading.answer(out); merit(a) > best {
			a.Window = c.views[i].window
			*c.answer, best = a, merit(a)
		}
	}
}

// merit ranks the windows' answers. A statement holds if it holds anywhere; otherwise the surest window is believed.
func merit(a Answer) float64 {
	if a.Question.Type == schema.Noul {
		return a.Noul
	}
	return a.AnswerConfidence
}

// doubtful lists the outputs to compute again, so that both the winning view and its decision are those of exact precision.
func (c *contest) doubtful() []int {
	contenders := c.contenders()
	return slices.DeleteFunc(contenders, func(i int) bool {
		return c.outputs[i].Precision == Exact || len(contenders) == 1 && !c.inDoubt(c.outputs[i])
	})
}

// contenders lists the views that could win in exact precision.
func (c *contest) contenders() (indices []int) {
	if len(c.outputs) == 1 {
		return []int{0}
	}
	lowest, highest := make([]float64, len(c.outputs)), make([]float64, len(c.outputs))
	for i, out := range c.outputs {
		lowest[i], highest[i] = c.meritRange(out)
	}
	leader := argmax(lowest)
	for i := range c.outputs {
		if highest[i] > lowest[leader] || highest[i] == lowest[leader] && i <= leader {
			indices = append(indices, i)
		}
	}
	return indices
}

// meritRange bounds the merit that an output would have in exact precision.
func (c *contest) meritRange(out engine.Result) (lowest, highest float64) {
	factor, bounded := c.oddsFactor(out)
	if !bounded {
		return 0, math.Inf(1) // above any other's, so that it is always computed again
	}
	probabilities := softmax(out.Logits, float32(c.temperature))
	slot, bins := argmax(probabilities), c.bins
	if c.question.Type == schema.Noul {
		slot, bins = c.question.OptionAt(1), nil // an order of two is its own inverse
	}
	p := float64(probabilities[slot])
	if out.Precision == Exact {
		return bins.span(p, p)
	}
	scaled := func(p, factor float64) float64 { return p * factor / (p*factor + 1 - p) }
	lowest, highest = scaled(max(p-softmaxSlack, 0), 1/factor), scaled(min(p+softmaxSlack, 1), factor)
	return bins.span(max(lowest-softmaxSlack, 0), highest+softmaxSlack)
}
