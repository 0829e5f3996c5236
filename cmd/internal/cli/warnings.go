package cli

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/layago/laya-go/laya"
)

var bucketInWarning = regexp.MustCompile(`temperature for (\w+):(\d+)(?:-(\d+)|(\+))? `)

// Warnings holds back the models' warnings until they bear on an answer, and gives each once.
type Warnings struct {
	router *laya.Router
	seen   map[string]bool // warnings, and the router's models
	held   []heldWarning
}

type heldWarning struct {
	text    string
	bearsOn func(laya.Question) bool
}

// add returns the warnings that are new and not about one bucket.
func (w *Warnings) add(warnings []string) (due []string) {
	for _, text := range warnings {
		if match := bucketInWarning.FindStringSubmatch(text); match != nil && !w.seen[text] {
			w.held = append(w.held, heldWarning{text, inBucket(match)})
		} else if !w.seen[text] {
			due = append(due, text)
		}
		w.seen[text] = true
	}
	return due
}

// About returns the warnings that bear on these questions.
func (w *Warnings) About(questions ...laya.Question) (due []string) {
	w.held = slices.DeleteFunc(w.held, func(held heldWarning) bool {
		bears := slices.ContainsFunc(questions, held.bearsOn)
		if bears {
			due = append(due, held.text)
		}
		return bears
	})
	return due
}

// After returns the warnings that bear on a result, and those of a model that the router loaded for it.
func (w *Warnings) After(result laya.Result) (due []string) {
	if routing := result.Routing; routing != nil && w.router != nil && !w.seen[routing.Model] {
		w.seen[routing.Model] = true
		due = w.add(w.router.Warnings())
	}
	for _, answer := range result.Answers {
		due = append(due, w.About(answer.Question)...)
	}
	return due
}

func inBucket(match []string) func(laya.Question) bool {
	least, _ := strconv.Atoi(match[2])
	most, _ := strconv.Atoi(match[3]) // 0 unless the bucket is a range
	return func(q laya.Question) bool {
		n := max(q.OptionCount(), 2)
		return q.Type.String() == match[1] && n >= least && (n <= max(least, most) || match[4] == "+")
	}
}
