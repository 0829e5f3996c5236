package engine

import (
	"errors"
	"math"
	"slices"

	"github.com/layago/laya-go/internal/pool"
	"github.com/layago/laya-go/kernels"
)

// A pass runs the model on sequences packed end to end. It keeps its memory from one run to the next.
type pass struct {
	model   *model
	pool    *pool.Pool
	workers []worker
	arena

	plan *plan
	err  error // the first; every step after it does nothing

	// Jobs live here so that starting one allocates nothing.
	embedding  embedding
	finalNorm  finalNorm
	preparing  preparing
	projecting projecting
	attending  attending
}

func newPass(m *model, set *kernels.Set, threads *pool.Pool) *pass {
	p := &pass{model: m, pool: threads, workers: make([]worker, threads.Size())}
	for i := range p.workers {
		p.workers[i].Set = set
	}
	return p
}

// run fills in the items' results. It asks interrupted before each layer.
func (p *pass) run(items []*item, plan *plan, interrupted func() error) error {
	m := p.model
	p.plan, p.err = plan, nil
	p.arrange(items)
	defer clear(p.members)

	p.embed()
	for i := range m.encoder {
		p.layer(&m.encoder[i], len(m.head) == 0 && i == len(m.encoder)-1, interrupted)
	}
	p.normaliseAndAddType()
	for i := range m.head {
		p.layer(&m.head[i], i == len(m.head)-1, interrupted)
	}
	p.score()
	p.act()
	return p.vouch()
}

// layer adds attention and then the MLP to the residual stream. Nothing reads the last layer's output but
// for each sequence's first row and its markers, so past its keys and values it computes only those.
func (p *pass) layer(b *block, last bool, interrupted func() error) {
	if p.err == nil {
		p.err = interrupted()
	}
	if p.err != nil {
		return
	}
	p.apply(b.qkv, b.attentionNorm, p.residual, toHeads, b.angles)
	attended := p.attend(b, last)
	if last {
		p.keepReadRows()
	}
	p.apply(b.out, nil, attended, toResidual, noAngles)
	hidden := p.apply(b.up, b.mlpNorm, p.residual, b.activation, noAngles)
	p.apply(b.down, nil, hidden, toResidual, noAngles)
}

// apply runs one of the plan's linears on x, normalised first if n is set.
func (p *pass) apply(index int, n *norm, x kernels.Matrix, to sink, turn angles) kernels.Matrix {
	l := p.plan.linears[index]
	in := p.prepare(l, n, x)
	if p.plan.observe != nil && p.err == nil {
		p.err = p.plan.observe(index, in.values)
	}
	return p.project(l, in, to, turn, p.plan.linears[(index+1)%len(p.plan.linears)])
}

func (p *pass) score() {
	m := p.model
	hidden := p.project(m.scorerHidden, p.prepare(m.scorerHidden, m.scorerNorm, p.residual), toGELU, noAngles, m.actHidden)
	for i := 0; i < len(p.members) && p.err == nil; i++ {
		s := &p.members[i]
		for option := range s.Logits {
			s.Logits[option] = m.scorer.output(0, hidden.Row(s.firstRead+1+option))
		}
	}
}

func (p *pass) act() {
	m := p.model
	fromRows := p.project(m.actHidden, operand{values: p.residual}, toHidden, noAngles, p.plan.linears[0])
	for i := 0; i < len(p.members) && p.err == nil; i++ {
		s := &p.members[i]
		hidden, features := fromRows.Row(s.firstRead), actInputs(s.Logits)
		for j, x := range hidden {
			hidden[j] = kernels.GELU(x + m.actByFeature.output(j, features[:]))
		}
		for action := range s.Act {
			s.Act[action] = m.action.output(action, hidden)
		}
	}
}

// actInputs describes the untempered softmax: its top, the top's lead, its entropy, and its size.
func actInputs(logits []float32) [actFeatures]float32 {
	var sum, top, second, entropy float64
	largest := float64(slices.Max(logits))
	for _, z := range logits {
		sum += math.Exp(float64(z) - largest)
	}
	for _, z := range logits {
		probability := math.Exp(float64(z)-largest) / sum
		top, second = max(top, probability), max(second, min(top, probability))
		entropy -= probability * math.Log(max(probability, 1e-9))
	}
	options := float64(max(len(logits), 2))
	return [...]float32{float32(top), float32(top - second), float32(entropy / math.Log(options)), float32(options / 255)}
}

var errNotFinite = errors.New("the model gave a logit that is not a finite number: its weights are damaged")

// vouch says in each result how far it can be trusted.
func (p *pass) vouch() error {
	for i := 0; i < len(p.members) && p.err == nil; i++ {
		s := &p.members[i]
		s.Precision, s.Tolerance = p.plan.precision, p.plan.tolerance
		finite := allFinite(s.Logits) && allFinite(s.Act)
		if !finite && s.Precision == Exact {
			return errNotFinite
		} else if !finite || s.unusual.Load() {
			s.Tolerance = float32(math.Inf(1))
		}
	}
	return p.err
}

func allFinite(x []float32) bool {
	return !slices.ContainsFunc(x, func(v float32) bool { return v-v != 0 })
}

func (p *pass) do(tasks int, job pool.Job) {
	if p.err == nil {
		p.err = p.pool.Run(tasks, job)
	}
}
