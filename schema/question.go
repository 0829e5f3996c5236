package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/layago/laya-go/internal/pyjson"
)

// Limits of one request.
const (
	MaxQuestions = 1024
	MaxOptions   = 2048 // no more can fit in the longest sequence
)

// Type is the kind of a question. The values are the model's own numbering.
type Type uint8

// The three kinds of question.
const (
	Choice Type = iota // pick one of the options
	Score              // rate on ordered levels
	Noul               // give the probability that a statement holds
)

var typeNames = []string{"choice", "score", "noul"}

func (t Type) String() string {
	if int(t) >= len(typeNames) {
		return strconv.Itoa(int(t))
	}
	return typeNames[t]
}

// Question is one thing to ask about a state.
type Question struct {
	ID           string // names the answer; the model does not read it
	Type         Type
	Instructions string
	// Options are a choice's labels, with or without descriptions; or a score's levels from the lowest, as descriptions.
	// A noul has none, or two that reword false and true, in that order.
	Options []Option
	// Order, if set, lists the indices of the options in the order that the model reads them.
	// Answers keep the order of Options.
	Order []int
}

// Option is one possible answer.
type Option struct {
	Label       string
	Description string
	Literal     bool // Label is a JSON number or boolean, which an answer's JSON gives without quotes
}

// Questions are asked together and answered in order. In JSON they are an object keyed by ID.
type Questions []Question

var noulDefaults = []Option{
	{Label: "false", Description: "no, the statement does not hold"},
	{Label: "true", Description: "yes, the statement holds"},
}

// Clone returns a copy that shares no memory that could be changed.
func (q Question) Clone() Question {
	q.Options, q.Order = slices.Clone(q.Options), slices.Clone(q.Order)
	return q
}

// Clone returns a copy that shares no memory that could be changed.
func (qs Questions) Clone() Questions {
	qs = slices.Clone(qs)
	for i, q := range qs {
		qs[i] = q.Clone()
	}
	return qs
}

// OptionCount is the number of possible answers.
func (q Question) OptionCount() int {
	if q.Type == Noul {
		return len(noulDefaults)
	}
	return len(q.Options)
}

// OptionTexts returns what the model reads for each option of a valid question, in the order that it reads them.
func (q Question) OptionTexts() []string {
	texts := make([]string, q.OptionCount())
	for slot := range texts {
		texts[slot] = q.optionText(q.OptionAt(slot))
	}
	return texts
}

// OptionAt returns the index of the option that the model reads in the given place.
func (q Question) OptionAt(slot int) int {
	if q.Order == nil {
		return slot
	}
	return q.Order[slot]
}

func (q Question) optionText(i int) string {
	if q.Type == Score {
		return fmt.Sprintf("level %d: %s", i, q.Options[i].Description)
	}
	var o Option
	if q.Type == Noul {
		o = q.noulOption(i)
	} else {
		o = q.Options[i]
	}
	if o.Description == "" {
		return o.label().Str()
	}
	return o.label().Str() + ": " + o.Description
}

func (q Question) noulOption(i int) Option {
	if len(q.Options) == 0 {
		return noulDefaults[i]
	}
	return Option{
		Label:       cmp.Or(strings.TrimSpace(q.Options[i].Label), noulDefaults[i].Label),
		Description: cmp.Or(q.Options[i].Description, noulDefaults[i].Description),
	}
}

// label is the label with its JSON type, or a missing value for a literal that is not JSON.
func (o Option) label() pyjson.Value {
	if !o.Literal {
		return pyjson.NewString(o.Label)
	}
	v, _ := pyjson.Parse([]byte(o.Label))
	return v
}

// Validate returns an [*Error] that names the first question which cannot be asked.
func (qs Questions) Validate() error {
	if len(qs) > MaxQuestions {
		return errorAt("questions", "%d questions are over the limit of %d", len(qs), MaxQuestions)
	}
	seen := make(map[string]bool, len(qs))
	for _, q := range qs {
		if strings.TrimSpace(q.ID) == "" || !utf8.ValidString(q.ID) {
			return errorAt("questions", "the id %q is blank or not valid UTF-8", q.ID)
		}
		if seen[q.ID] {
			return errorAt(q.Path(), "two questions have this id")
		}
		seen[q.ID] = true
		if err := q.validate(); err != nil {
			return errorAt(q.Path(), "%v", err)
		}
	}
	return nil
}

// Path is how an [Error] names the question.
func (q Question) Path() string { return "questions." + q.ID }

func (q Question) validate() error {
	switch {
	case q.Type > Noul:
		return fmt.Errorf("unknown type %v", q.Type)
	case strings.TrimSpace(q.Instructions) == "":
		return errors.New("the instructions are blank; give the text that the model should answer")
	case !utf8.ValidString(q.Instructions):
		return errors.New("the instructions are not valid UTF-8")
	case q.OptionCount() == 0:
		return fmt.Errorf("the criteria are empty; a %v needs at least one option", q.Type)
	case len(q.Options) > MaxOptions:
		return fmt.Errorf("%d options are over the limit of %d", len(q.Options), MaxOptions)
	case q.Order != nil && !isPermutation(q.Order, q.OptionCount()):
		return fmt.Errorf("option_order must hold each of 0 to %d once", q.OptionCount()-1)
	}
	for i, o := range q.Options {
		if !utf8.ValidString(o.Label) || !utf8.ValidString(o.Description) {
			return fmt.Errorf("option %d is not valid UTF-8", i)
		}
	}
	switch q.Type {
	case Choice:
		return validateLabels(q.Options)
	case Score:
		if i := slices.IndexFunc(q.Options, func(o Option) bool { return o.Label != "" }); i >= 0 {
			return fmt.Errorf("level %d has a label, which the model would not read; give a level a description only", i)
		}
	case Noul:
		if n := len(q.Options); n != 0 && n != 2 {
			return fmt.Errorf("a noul takes no options, or two for false and true, not %d", n)
		}
		if label := q.noulOption(0).Label; label == q.noulOption(1).Label {
			return fmt.Errorf("the labels of false and true are both %q", label)
		}
	}
	return nil
}

// validateLabels refuses labels that would share an answer key, here or in Python, where 1, 1.0 and true are one key.
func validateLabels(options []Option) error {
	places := make(map[any]int, len(options))
	for i, o := range options {
		keys := []any{o.Label}
		if o.Literal {
			number, ok := numericKey(o.label())
			if !ok {
				return fmt.Errorf("label %d must be a string, a finite number or a boolean", i)
			}
			keys = append(keys, number)
		}
		for _, key := range keys {
			if first, repeated := places[key]; repeated {
				return fmt.Errorf("label %d (%q) repeats label %d (%q); each option needs its own", i, o.Label, first, options[first].Label)
			}
			places[key] = i
		}
	}
	return nil
}

// number is the decimal digits of a label's value.
type number string

func numericKey(label pyjson.Value) (number, bool) {
	switch label.Kind() {
	case pyjson.Bool:
		if yes, _ := label.AsBool(); yes {
			return "1", true
		}
		return "0", true
	case pyjson.Int:
		return number(label.Dumps()), true
	case pyjson.Float:
		f, _ := label.AsFloat()
		if f == 0 { // -0.0 too
			return "0", true
		}
		return number(strconv.FormatFloat(f, 'f', -1, 64)), label.Finite()
	}
	return "", false
}

func isPermutation(order []int, n int) bool {
	for want, got := range slices.Sorted(slices.Values(order)) {
		if got != want {
			return false
		}
	}
	return len(order) == n
}
