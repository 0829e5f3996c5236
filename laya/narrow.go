package laya

import (
	"cmp"
	"context"
	"slices"

	"github.com/layago/laya-go/schema"
)

// narrowedAtOnce is how many states go through the rounds together, so that each round fills its passes.
const narrowedAtOnce = 64

// Narrowing reports how a shortlist or a tournament cut down a choice before it was answered.
type Narrowing struct {
	Question     string
	Total        int             // options before
	Kept         []schema.Option // options after
	OrderDropped bool            // the question's Order did not apply, since it covers all the options

	Size   int       // of a shortlist: the most that it keeps
	Scores []float64 // of a shortlist: each kept option's cosine similarity; nil if there were too few to rank

	Rounds int   // of a tournament, the final aside
	Usage  Usage // of those rounds together
}

// entrant is a state whose questions are being narrowed.
type entrant struct {
	source
	questions Questions
	result    *Result
}

// keep cuts the question that n reports on down to some of its options.
func (n *Narrowing) keep(q *Question, options []schema.Option) {
	n.Kept, n.OrderDropped = options, n.OrderDropped || q.Order != nil
	q.Options, q.Order = options, nil
}

// choices starts a report for each of the entrant's choice questions, and returns those questions beside them.
func (e *entrant) choices() (questions []*Question, reports []Narrowing) {
	reports = []Narrowing{}
	for i, q := range e.questions {
		if q.Type == schema.Choice {
			questions = append(questions, &e.questions[i])
			reports = append(reports, Narrowing{Question: q.ID, Total: len(q.Options), Kept: q.Options})
		}
	}
	return questions, reports
}

// answerNarrowed cuts down each state's large choices, and then asks what is left.
func (j *job) answerNarrowed(ctx context.Context, results []Result) error {
	shortlist := shortlister{Shortlist: j.request.Shortlist, options: map[string][][]float32{}}
	size := min(cmp.Or(j.request.BatchSize, narrowedAtOnce), narrowedAtOnce)
	for first := 0; first < len(results); first += size {
		entrants := make([]entrant, min(size, len(results)-first))
		for i := range entrants {
			s, err := j.source(ctx, first+i)
			if err != nil {
				return err
			}
			entrants[i] = entrant{s, slices.Clone(j.request.Questions), &results[first+i]}
		}
		if err := shortlist.narrow(ctx, entrants); err != nil {
			return err
		}
		if err := j.playTournament(ctx, entrants); err != nil {
			return err
		}
		for _, e := range entrants {
			if err := j.planAndAsk(ctx, e.source, e.questions, j.request.MinConfidence, e.result); err != nil {
				return err
			}
		}
		if err := j.settle(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) planAndAsk(ctx context.Context, s source, questions Questions, gate Thresholds, result *Result) error {
	p, err := j.plan(questions, gate)
	if err != nil {
		return err
	}
	return j.ask(ctx, s, p, result)
}
