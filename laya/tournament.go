package laya

import (
	"cmp"
	"context"
	"slices"

	"github.com/layago/laya-go/schema"
)

// DefaultGroupSize is that of the zero [Tournament].
const DefaultGroupSize = 16

// Tournament answers a choice of many options by rounds. The options are split in order into groups of nearly equal
// size, and the winners meet again until one group is left. The answer's probabilities are over that last group.
type Tournament struct {
	GroupSize int // the most options in a group; 0: 16
}

func (t *Tournament) validate() error {
	if t != nil && (t.GroupSize < 0 || t.GroupSize == 1) {
		return refuse("tournament", "a group needs at least 2 options, not %d", t.GroupSize)
	}
	return nil
}

// bracket is one choice about one state, on its way through the rounds.
type bracket struct {
	source   source
	question *Question
	report   *Narrowing
	groups   []Result // of the current round
}

func (j *job) playTournament(ctx context.Context, entrants []entrant) error {
	if j.request.Tournament == nil {
		return nil
	}
	var brackets []*bracket
	for _, e := range entrants {
		questions, reports := e.choices()
		e.result.Tournament = reports
		for i, q := range questions {
			brackets = append(brackets, &bracket{source: e.source, question: q, report: &reports[i]})
		}
	}
	size := cmp.Or(j.request.Tournament.GroupSize, DefaultGroupSize)
	for {
		brackets = slices.DeleteFunc(brackets, func(b *bracket) bool { return len(b.question.Options) <= size })
		if len(brackets) == 0 {
			return nil
		}
		for _, b := range brackets {
			if err := j.askGroups(ctx, b, size); err != nil {
				return err
			}
		}
		if err := j.settle(ctx); err != nil {
			return err
		}
		for _, b := range brackets {
			b.advance()
		}
	}
}

// askGroups makes each group a question of its own, so that a near tie within it is settled like any other.
func (j *job) askGroups(ctx context.Context, b *bracket, size int) error {
	n := len(b.question.Options)
	b.groups = make([]Result, (n+size-1)/size)
	for i := range b.groups {
		group := *b.question
		group.Options, group.Order = group.Options[i*n/len(b.groups):(i+1)*n/len(b.groups)], nil
		if err := j.planAndAsk(ctx, b.source, Questions{group}, nil, &b.groups[i]); err != nil {
			return err
		}
	}
	return nil
}

func (b *bracket) advance() {
	winners := make([]schema.Option, len(b.groups))
	for i, group := range b.groups {
		a := group.Answers[0]
		winners[i] = a.Question.Options[a.Index]
		b.report.Usage.add(group.Usage)
	}
	b.report.Rounds++
	b.report.keep(b.question, winners)
}
