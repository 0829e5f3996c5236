package laya

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/layago/laya-go/engine"
	"github.com/layago/laya-go/internal/prompt"
)

// answerAsItself refuses a request that is meant for another model.
func (a *Agent) answerAsItself(ctx context.Context, r Request) ([]Result, error) {
	if err := r.CheckModel(a.info.Model); err != nil {
		return nil, err
	}
	return a.run(ctx, r, a.info.Precision)
}

// CheckModel returns the [*InputError] that an agent loaded by this name gives if the request names another model.
func (r Request) CheckModel(loaded string) error {
	field, wanted := "model", r.Model
	if LeavesChoice(wanted) || slices.Contains(familyNames, strings.ToLower(wanted)) {
		field, wanted = "task", strings.ReplaceAll(r.Task, "_", "-")
	}
	if wanted != "" && !isSameModel(wanted, loaded) {
		return refuse(field, "%.80q was asked for, but the loaded model is %q; a router serves several", wanted, loaded)
	}
	return nil
}

// run answers a valid request, whatever model it names, and runs no hooks.
func (a *Agent) run(ctx context.Context, r Request, precision Precision) ([]Result, error) {
	if err := a.enter(); err != nil {
		return nil, err
	}
	defer a.leave()

	j := &job{agent: a, request: r, precision: precision}
	results := make([]Result, len(r.States))
	answer := j.answerWhole
	if r.Shortlist != nil || r.Tournament != nil {
		answer = j.answerNarrowed
	}
	if err := answer(ctx, results); err != nil {
		a.noteFault(err)
		return nil, err
	}
	return results, nil
}

// job is one request on its way through one agent.
type job struct {
	agent     *Agent
	request   Request
	precision Precision

	waiting       []*contest // asked, and not yet run
	waitingTokens int
}

// answerWhole asks every state the request's questions as they are.
func (j *job) answerWhole(ctx context.Context, results []Result) error {
	p, err := j.plan(j.request.Questions, j.request.MinConfidence)
	if err != nil {
		return err
	}
	for i := range results {
		s, err := j.source(ctx, i)
		if err != nil {
			return err
		}
		if err := j.ask(ctx, s, p, &results[i]); err != nil {
			return err
		}
		if size := j.request.BatchSize; size > 0 && (i+1)%size == 0 {
			if err := j.settle(ctx); err != nil {
				return err
			}
		}
	}
	return j.settle(ctx)
}

// plan is some questions, tokenised once for any number of states.
type plan struct {
	heads    []*prompt.Head
	readings []reading
	budget   prompt.Budget
}

func (j *job) plan(questions Questions, gate Thresholds) (*plan, error) {
	a, r := j.agent, j.request
	p := &plan{budget: prompt.Budget{MaxLen: cmp.Or(r.MaxLen, a.info.MaxLen), HeadMaxLen: cmp.Or(r.HeadMaxLen, a.info.HeadMaxLen)}}
	for _, q := range questions {
		text := prompt.Question{Type: int(q.Type), TypeName: q.Type.String(), Instructions: q.Instructions, Options: q.OptionTexts()}
		head, err := a.builder.Head(text, p.budget)
		if err != nil {
			return nil, refuse(q.Path(), "%v", err)
		}
		p.heads = append(p.heads, head)
		read := a.calibration.reading(q, r.Lang)
		read.gated, read.threshold = gate != nil, gate.of(q)
		p.readings = append(p.readings, read)
	}
	return p, nil
}

// source is one of the request's states, tokenised.
type source struct {
	state
	path string
	ids  []int32
}

func (j *job) source(ctx context.Context, index int) (source, error) {
	if err := ctx.Err(); err != nil {
		return source{}, err
	}
	s, err := j.request.state(index)
	return source{s, j.request.statePath(index), j.agent.builder.Encode(s.text)}, err
}

// ask queues a plan's questions about a state. The result has its usage at once, and its answers after settle.
func (j *job) ask(ctx context.Context, s source, p *plan, result *Result) error {
	if len(p.heads) == 0 {
		return nil
	}
	views, err := j.views(s, p)
	if err != nil {
		return err
	}
	for _, v := range views {
		result.Usage.add(p.usage(len(v.ids)))
	}
	if u := result.Usage; j.request.RefuseTruncation && u.Truncated() {
		return refuse(s.path, "%d of its %d tokens do not fit for %q; shorten it, raise max_len or read it in windows",
			u.StateTokensDropped, u.StateTokens, u.TruncatedQuestions)
	}
	if j.request.Windows != nil {
		result.Usage.Windows = len(views)
	}
	result.Answers = make([]Answer, len(p.heads))
	for i, head := range p.heads {
		c := &contest{reading: p.readings[i], views: views, answer: &result.Answers[i]}
		for _, v := range views {
			c.sequences = append(c.sequences, head.Sequence(v.ids, v.keepTail))
		}
		if err := j.enqueue(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

// usage is what asking the plan's questions about a state of this many tokens takes, and loses.
func (p *plan) usage(stateTokens int) Usage {
	u := Usage{StateTokens: stateTokens}
	for i, head := range p.heads {
		q := p.readings[i].question
		u.InputTokens += head.Length(stateTokens)
		if dropped := stateTokens - head.Room(); dropped > 0 {
			u.StateTokensDropped = max(u.StateTokensDropped, dropped)
			u.TruncatedQuestions = append(u.TruncatedQuestions, q.ID)
		}
		if head.Shortened {
			u.ShortenedQuestions = append(u.ShortenedQuestions, q.ID)
		}
		if head.Distinct < q.OptionCount() {
			u.Collapsed = append(u.Collapsed, Collapse{q.ID, q.OptionCount(), head.Distinct, head.TokensPerOption})
		}
	}
	return u
}

// sequences returns what the model would read for each of the request's states and questions.
func (j *job) sequences(ctx context.Context) (sequences []engine.Sequence, _ error) {
	p, err := j.plan(j.request.Questions, nil)
	if err != nil {
		return nil, err
	}
	for i := range j.request.States {
		s, err := j.source(ctx, i)
		if err != nil {
			return nil, err
		}
		for _, head := range p.heads {
			sequences = append(sequences, head.Sequence(s.ids, s.keepTail))
		}
	}
	return sequences, nil
}
