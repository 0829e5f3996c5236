// Package eval measures a model on labelled rows, and fits its calibration and thresholds.
//
// [Read] reads the rows, and [Run] has the model answer them, once. [Evaluate] and [Calibrate] then work on those
// outcomes alone, and each gives a [Report].
package eval

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/schema"
)

// Row is a state with the right answers to some questions about it.
type Row struct {
	Line      int // in its file
	State     any
	Questions laya.Questions
	// Labels has the index of the right option for each question; for a noul, 0 is false and 1 is true.
	// A score's may lie between two levels.
	Labels []float64

	Language string              // a code, if it is known
	Model    string              // the model that must answer, if any
	Slices   map[string][]string // the groups that it is also reported in, such as {"channel": {"email"}}
	Lowest   map[string]int      // by id: the number that a score's first level goes by, if not 0
}

// Outcome is the model's answer to one question of a row.
type Outcome struct {
	Row      *Row
	Question laya.Question // with all of its options, which after a tournament the answer's has not
	Label    float64
	Answer   laya.Answer

	Model     string // the one that a router picked
	Truncated bool   // the question read only part of the state
	Collapsed bool   // its options were cut until some read the same
}

// Run answers every row, and calls progress, if it is not nil, after each. The options apply to every row.
func Run(ctx context.Context, d laya.Decider, rows []Row, progress func(), options ...laya.CallOption) (outcomes []*Outcome, _ error) {
	pointers := make([]*Row, len(rows))
	for i := range rows {
		if pointers[i] = &rows[i]; !rows[i].isLabelled() {
			return nil, fmt.Errorf("line %d: each question needs a label that is the index of one of its options", rows[i].Line)
		}
	}
	answer := func(ctx context.Context, row *Row) ([]*Outcome, error) {
		answered, err := row.answer(ctx, d, options)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", row.Line, err)
		}
		return answered, nil
	}
	for answered, err := range laya.Stream(ctx, slices.Values(pointers), answer) {
		if err != nil {
			return nil, err
		}
		if outcomes = append(outcomes, answered...); progress != nil {
			progress()
		}
	}
	return outcomes, nil
}

func (r *Row) isLabelled() bool {
	return slices.EqualFunc(r.Labels, r.Questions, func(label float64, q laya.Question) bool {
		return label >= 0 && label <= float64(q.OptionCount()-1)
	})
}

func (r *Row) answer(ctx context.Context, d laya.Decider, options []laya.CallOption) ([]*Outcome, error) {
	request := laya.NewRequest([]any{r.State}, r.Questions, options...)
	request.Lang, request.Model = cmp.Or(r.Language, request.Lang), cmp.Or(r.Model, request.Model)
	request.MinConfidence = request.MinConfidence.For(r.Questions)
	results, err := d.Do(ctx, request)
	if err != nil {
		return nil, err
	}
	result, outcomes := results[0], make([]*Outcome, len(r.Questions))
	for i, q := range r.Questions {
		answer, found := result.Answer(q.ID)
		if !found || len(answer.Logits) != answer.Question.OptionCount() {
			return nil, fmt.Errorf("the hooks left no answer of the model's to %q", q.ID)
		}
		outcomes[i] = &Outcome{Row: r, Question: q, Label: r.Labels[i], Answer: answer, Truncated: slices.Contains(result.Usage.TruncatedQuestions, q.ID)}
		outcomes[i].Collapsed = slices.ContainsFunc(result.Usage.Collapsed, func(c laya.Collapse) bool { return c.Question == q.ID })
		if result.Routing != nil {
			outcomes[i].Model = result.Routing.Model
		}
	}
	return outcomes, nil
}

func (o *Outcome) label() int { return int(math.Round(o.Label)) }

// target is the index of the right option among those of the answer, or -1 if narrowing dropped it.
func (o *Outcome) target() int {
	if o.Question.Type != schema.Choice || len(o.Answer.Question.Options) == len(o.Question.Options) {
		return o.label()
	}
	return slices.Index(o.Answer.Question.Options, o.Question.Options[o.label()])
}

func (o *Outcome) right() bool { return o.Answer.Index == o.target() }

// names gives the right answer and the model's, as a user would write them.
func (o *Outcome) names() (expected, predicted string) {
	switch o.Question.Type {
	case schema.Choice:
		return o.Question.Options[o.label()].Label, o.Answer.Choice
	case schema.Score:
		lowest := o.Row.Lowest[o.Question.ID]
		return fmt.Sprint(lowest + o.label()), fmt.Sprint(lowest + o.Answer.Index)
	}
	return fmt.Sprint(o.label() == 1), fmt.Sprint(o.Answer.Index == 1)
}

// group divides outcomes by a key, and lists the keys as they first appear.
func group[K comparable](outcomes []*Outcome, key func(*Outcome) K) (keys []K, groups map[K][]*Outcome) {
	groups = map[K][]*Outcome{}
	for _, o := range outcomes {
		k := key(o)
		if groups[k] == nil {
			keys = append(keys, k)
		}
		groups[k] = append(groups[k], o)
	}
	return keys, groups
}

func fieldOf(o *Outcome) string  { return o.Question.ID }
func bucketOf(o *Outcome) string { return laya.Bucket(o.Answer.Question) }
func rowOf(o *Outcome) *Row      { return o.Row }

func only(outcomes []*Outcome, keep func(*Outcome) bool) []*Outcome {
	return slices.DeleteFunc(slices.Clone(outcomes), func(o *Outcome) bool { return !keep(o) })
}
