package cli

import (
	"slices"

	"github.com/layago/laya-go/laya"
)

// Warnings holds back the models' warnings until they bear on an answer, and gives each once.
type Warnings struct {
	router *laya.Router
	seen   map[string]bool // warnings, and the router's models
	held   []laya.Warning
}

// Add returns the warnings that are new and not about one bucket.
func (w *Warnings) Add(warnings []laya.Warning) (due []string) {
	for _, warning := range warnings {
		switch {
		case w.seen[warning.Text]:
		case warning.Bucket != "":
			w.held = append(w.held, warning)
		default:
			due = append(due, warning.Text)
		}
		w.seen[warning.Text] = true
	}
	return due
}

// About returns the warnings that bear on these questions.
func (w *Warnings) About(questions ...laya.Question) (due []string) {
	w.held = slices.DeleteFunc(w.held, func(held laya.Warning) bool {
		bears := slices.ContainsFunc(questions, func(q laya.Question) bool { return laya.Bucket(q) == held.Bucket })
		if bears {
			due = append(due, held.Text)
		}
		return bears
	})
	return due
}

// After returns the warnings that bear on a result, and those of a model that the router loaded for it.
func (w *Warnings) After(result laya.Result) (due []string) {
	if routing := result.Routing; routing != nil && w.router != nil && !w.seen[routing.Model] {
		w.seen[routing.Model] = true
		due = w.Add(w.router.Warnings())
	}
	for _, answer := range result.Answers {
		due = append(due, w.About(answer.Question)...)
	}
	return due
}
