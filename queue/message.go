package queue

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
)

// batch is a message of work.
type batch struct {
	ID    string
	Asks  []ask
	Tasks []task
}

// ask is a request less its states. Rows usually share one.
type ask struct {
	Questions          []laya.Question
	MinConfidence      map[string]float64
	MaxLen, HeadMaxLen int
	RefuseTruncation   bool
	BatchSize          int
	Model, Task, Lang  string
	Windows            *laya.Windows
	Tournament         *laya.Tournament
}

// task is one row's request.
type task struct {
	Key    rowKey
	Ask    int // its place in the batch's
	States []state
	Tokens int64 // a guess at how many the model will read
}

// rowKey ties a result to the very request that it answers, so that no run can be given another's.
type rowKey struct {
	Index int64
	Sum   [16]byte
}

type state struct {
	Text string
	JSON bool // it is not a string
}

// report is a message of results, one for each task of a batch.
type report struct {
	Outcomes []outcome
	Warnings []laya.Warning // about the worker's model
	Rate     float64        // guessed tokens that the worker reads in a second
}

type outcome struct {
	Key     rowKey
	Results []laya.Result // an answer's Question is left out if it is as the request has it
	Refusal *laya.InputError
	Failure *FailedError
}

// FailedError is the error of a row that no worker could answer.
type FailedError struct {
	Attempts int
	Cause    string // of the last
}

func (e *FailedError) Error() string {
	return fmt.Sprintf("given up after %d attempts: %s", e.Attempts, e.Cause)
}

func askOf(r laya.Request) ask {
	return ask{r.Questions, r.MinConfidence, r.MaxLen, r.HeadMaxLen, r.RefuseTruncation, r.BatchSize, r.Model, r.Task, r.Lang, r.Windows, r.Tournament}
}

func (b *batch) request(t task) (laya.Request, error) {
	if t.Ask < 0 || t.Ask >= len(b.Asks) {
		return laya.Request{}, errUnreadable
	}
	a := b.Asks[t.Ask]
	r := laya.Request{
		Questions: a.Questions, MinConfidence: a.MinConfidence, MaxLen: a.MaxLen, HeadMaxLen: a.HeadMaxLen, RefuseTruncation: a.RefuseTruncation,
		BatchSize: a.BatchSize, Model: a.Model, Task: a.Task, Lang: a.Lang, Windows: a.Windows, Tournament: a.Tournament,
	}
	for _, s := range t.States {
		var value any = s.Text
		if s.JSON {
			var err error
			if value, err = pyjson.Parse([]byte(s.Text)); err != nil {
				return r, err
			}
		}
		r.States = append(r.States, value)
	}
	return r, nil
}

func (b *batch) tokens() (sum int64) {
	for _, t := range b.Tasks {
		sum += t.Tokens
	}
	return sum
}

// answered is the outcome of a request that was answered or refused.
func answered(key rowKey, r laya.Request, results []laya.Result, refusal error) outcome {
	o := outcome{Key: key, Results: slices.Clone(results)}
	if refusal != nil {
		var plain bool
		if o.Refusal, plain = refusal.(*laya.InputError); !plain { //nolint:errorlint // a wrapped one keeps all its words
			o.Refusal = &laya.InputError{Reason: refusal.Error()}
		}
	}
	for i := range o.Results {
		answers := slices.Clone(o.Results[i].Answers) // a cache may hold the originals
		for j := range min(len(answers), len(r.Questions)) {
			if reflect.DeepEqual(&answers[j].Question, &r.Questions[j]) {
				answers[j].Question = laya.Question{}
			}
		}
		o.Results[i].Answers = answers
	}
	return o
}

// restore returns what the worker's agent did, given the request.
func (o outcome) restore(r laya.Request) ([]laya.Result, error) {
	switch {
	case o.Failure != nil:
		return nil, o.Failure
	case o.Refusal != nil:
		return nil, o.Refusal
	case len(o.Results) != len(r.States):
		return nil, &FailedError{1, fmt.Sprintf("a worker gave %d results for %d states", len(o.Results), len(r.States))}
	}
	for i := range o.Results {
		result := &o.Results[i]
		for j := range min(len(result.Answers), len(r.Questions)) {
			if result.Answers[j].Question.Instructions == "" {
				result.Answers[j].Question = r.Questions[j]
			}
		}
		if r.Tournament != nil && result.Tournament == nil {
			result.Tournament = []laya.Narrowing{} // a gob does not tell empty from nil, and a result's JSON does
		}
	}
	return o.Results, nil
}
