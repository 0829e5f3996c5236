package laya

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/layago/laya-go/engine"
	"github.com/layago/laya-go/internal/prompt"
)

// chunkTokens is about how much of a batch is tokenised at a time: enough for many full passes, so that
// the last and partly filled one costs little.
const chunkTokens = 32 << 10

// answerAsItself refuses a request that is meant for another model.
func (a *Agent) answerAsItself(ctx context.Context, r Request) ([]Result, error) {
	field, wanted := "model", r.Model
	if wanted == "" {
		field, wanted = "task", strings.ReplaceAll(r.Task, "_", "-")
	}
	if wanted != "" && !strings.EqualFold(wanted, a.info.Model) {
		return nil, refuse(field, "%.80q was asked for, but the loaded model is %q; a router serves several", wanted, a.info.Model)
	}
	return a.run(ctx, r)
}

// run answers a valid request, whatever model it names, and runs no hooks.
func (a *Agent) run(ctx context.Context, r Request) ([]Result, error) {
	return a.do(ctx, r, a.info.Precision)
}

func (a *Agent) do(ctx context.Context, r Request, precision Precision) ([]Result, error) {
	if err := r.Validate(); err != nil {
		return nil, err
	}
	if err := a.enter(); err != nil {
		return nil, err
	}
	defer a.leave()

	p, err := a.plan(r)
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(r.States))
	for rest := results; len(rest) > 0 && len(p.heads) > 0; {
		var sequences []engine.Sequence
		done, n := len(results)-len(rest), 0
		for tokens := 0; n < len(rest) && tokens < chunkTokens; n++ {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			if sequences, rest[n].Usage, err = p.appendSequences(sequences, done+n); err != nil {
				return nil, err
			}
			tokens += rest[n].Usage.InputTokens
		}
		if err := a.answer(ctx, p, sequences, precision, rest[:n]); err != nil {
			return nil, err
		}
		rest = rest[n:]
	}
	return results, nil
}

// plan is a request with its questions tokenised, once for all of its states.
type plan struct {
	request  Request
	builder  *prompt.Builder
	heads    []*prompt.Head
	readings []reading
}

func (a *Agent) plan(r Request) (*plan, error) {
	p := &plan{request: r, builder: a.builder}
	budget := prompt.Budget{MaxLen: cmp.Or(r.MaxLen, a.info.MaxLen), HeadMaxLen: cmp.Or(r.HeadMaxLen, a.info.HeadMaxLen)}
	for _, q := range r.Questions {
		text := prompt.Question{Type: int(q.Type), TypeName: q.Type.String(), Instructions: q.Instructions, Options: q.OptionTexts()}
		head, err := a.builder.Head(text, budget)
		if err != nil {
			return nil, refuse(q.Path(), "%v", err)
		}
		p.heads = append(p.heads, head)
		p.readings = append(p.readings, reading{
			question: q, temperature: a.temperatures.of(q), gated: r.MinConfidence != nil, threshold: r.MinConfidence.of(q),
		})
	}
	return p, nil
}

// appendSequences adds a sequence for each question about the state with the given index.
func (p *plan) appendSequences(sequences []engine.Sequence, index int) ([]engine.Sequence, Usage, error) {
	s, err := p.request.state(index)
	if err != nil {
		return nil, Usage{}, err
	}
	ids := p.builder.Encode(s.text)
	usage := Usage{StateTokens: len(ids)}
	for i, head := range p.heads {
		q := p.request.Questions[i]
		sequence := head.Sequence(ids, s.keepTail)
		sequences = append(sequences, sequence)
		usage.InputTokens += len(sequence.IDs)
		if dropped := len(ids) - head.Room(); dropped > 0 {
			usage.StateTokensDropped = max(usage.StateTokensDropped, dropped)
			usage.TruncatedQuestions = append(usage.TruncatedQuestions, q.ID)
		}
		if head.Shortened {
			usage.ShortenedQuestions = append(usage.ShortenedQuestions, q.ID)
		}
		if head.Distinct < q.OptionCount() {
			usage.Collapsed = append(usage.Collapsed, Collapse{q.ID, q.OptionCount(), head.Distinct, head.TokensPerOption})
		}
	}
	return sequences, usage, nil
}

// answer runs the sequences of some states, and again in exact precision those in doubt, and fills in the states' results.
func (a *Agent) answer(ctx context.Context, p *plan, sequences []engine.Sequence, precision Precision, results []Result) error {
	outputs, err := a.engine.Run(ctx, sequences, precision)
	if err != nil {
		return err
	}
	questions := len(p.readings)
	var places []int
	var doubtful []engine.Sequence
	for i, out := range outputs {
		if p.readings[i%questions].inDoubt(out) {
			places, doubtful = append(places, i), append(doubtful, sequences[i])
		}
	}
	if len(doubtful) > 0 {
		exact, err := a.engine.Run(ctx, doubtful, Exact)
		if err != nil {
			return err
		}
		for i, place := range places {
			outputs[place] = exact[i]
		}
	}
	for i, out := range outputs {
		reading, result := p.readings[i%questions], &results[i/questions]
		if !isFinite(out) {
			return fmt.Errorf("the model gave no finite answer to question %q; its weights may be damaged", reading.question.ID)
		}
		result.Answers = append(result.Answers, reading.answer(out))
	}
	return nil
}
