package laya

import (
	"fmt"
	"slices"
)

// Result answers a request's questions about one state. Its JSON has the keys of Python Laya's result, in the same order.
type Result struct {
	Answers []Answer // in the order of the questions
	Usage   Usage
	Routing *Routing // set by a router
	Cached  bool     // it came from an [AnswerCache]

	Shortlist, Tournament []Narrowing // for each choice question, if the request asked for one
}

// Tokens is all that the model read for the result: the InputTokens of its usage, and of a tournament's rounds.
func (r Result) Tokens() int {
	tokens := r.Usage.InputTokens
	for _, n := range r.Tournament {
		tokens += n.Usage.InputTokens
	}
	return tokens
}

// Answer returns the answer to the question with the given id.
func (r Result) Answer(id string) (Answer, bool) {
	i := slices.IndexFunc(r.Answers, func(a Answer) bool { return a.Question.ID == id })
	if i < 0 {
		return Answer{}, false
	}
	return r.Answers[i], true
}

// Answer is the model's reply to one question. Its numbers are rounded to four decimals.
type Answer struct {
	Question Question // as it was asked: after a shortlist or a tournament, with only the options that were left

	Choice string  // of a choice: the most probable label
	Score  float64 // of a score: the expected level, counted from 0
	Noul   float64 // of a noul: the probability that the statement holds

	// Index is the decision: a choice's option, a score's most probable level, or 1 for a noul of 0.5 or more and else 0.
	Index         int
	Probabilities []float64 // by option; for a noul, false and then true

	Confidence       float64 // 1 minus the normalised entropy; for a noul, the larger probability
	AnswerConfidence float64 // the largest probability, or the value of its bin under [Bins]; what thresholds are tested against
	ActProbability   float64 // the model's own estimate that it should answer and not escalate

	Logits      []float32 // by option, unrounded, as the model gave them
	Temperature float64   // what they were divided by

	Gated         bool    // the request gave a minimum confidence
	Threshold     float64 // that minimum, for this question
	LowConfidence bool    // AnswerConfidence is under it

	Window    *Window   // the window that answered, if the state was split
	Precision Precision // what computed this answer: under [Fast], any other marks one that was computed again
}

// Usage counts tokens, and says what the model did not get to read.
type Usage struct {
	InputTokens        int      // summed over the questions, each of which reads the state again
	StateTokens        int      // in the whole state
	StateTokensDropped int      // the most that any question lost of it
	TruncatedQuestions []string // the questions that read only part of the state
	ShortenedQuestions []string // the questions whose own instructions or options were cut
	Collapsed          []Collapse
	Windows            int // how many were read, if the request asked for windows; the counts above are then summed over them
}

func (u *Usage) add(more Usage) {
	u.InputTokens += more.InputTokens
	u.StateTokens += more.StateTokens
	u.StateTokensDropped += more.StateTokensDropped
	u.TruncatedQuestions = union(u.TruncatedQuestions, more.TruncatedQuestions)
	u.ShortenedQuestions = union(u.ShortenedQuestions, more.ShortenedQuestions)
	u.Collapsed = union(u.Collapsed, more.Collapsed)
	u.Windows += more.Windows
}

func union[T comparable](a, b []T) []T {
	if len(a) == 0 || slices.Equal(a, b) {
		return b
	}
	for _, item := range b {
		if !slices.Contains(a, item) {
			a = append(a, item)
		}
	}
	return a
}

// Truncated reports whether the state was cut to fit.
func (u Usage) Truncated() bool { return u.StateTokensDropped > 0 }

// Collapse reports a question with options that read alike once cut to fit, so that the model cannot tell them apart.
type Collapse struct {
	Question        string
	Total, Distinct int
	TokensPerOption int // what each option was cut to; 0 if they fitted the budget together
}

func (c Collapse) String() string {
	return fmt.Sprintf("the model can tell apart only %d of the %d options of %q", c.Distinct, c.Total, c.Question)
}
