package laya

import "github.com/layago/laya-go/schema"

// Question is one thing to ask about a state. Write one as a struct to describe its options.
type Question = schema.Question

// Questions are asked together and answered in order.
type Questions = schema.Questions

// Choice asks the model to pick one of the labels.
func Choice(id, instructions string, labels ...string) Question {
	q := Question{ID: id, Type: schema.Choice, Instructions: instructions}
	for _, label := range labels {
		q.Options = append(q.Options, schema.Option{Label: label})
	}
	return q
}

// Score asks the model to rate on ordered levels, the lowest first.
func Score(id, instructions string, levels ...string) Question {
	q := Question{ID: id, Type: schema.Score, Instructions: instructions}
	for _, level := range levels {
		q.Options = append(q.Options, schema.Option{Description: level})
	}
	return q
}

// Noul asks for the probability that a statement holds, or that the answer to a question is yes.
func Noul(id, instructions string) Question {
	return Question{ID: id, Type: schema.Noul, Instructions: instructions}
}
