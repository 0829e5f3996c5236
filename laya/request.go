package laya

import (
	"fmt"

	"github.com/layago/laya-go/engine"
	"github.com/layago/laya-go/internal/pyjson"
)

// Request asks the same questions about each of its states. Every way of calling the model comes down to one.
type Request struct {
	States    []any
	Questions Questions

	MinConfidence Thresholds // nil: no answer is marked
	MaxLen        int        // tokens of a question and its state together; 0: the model's own
	HeadMaxLen    int        // tokens of a question's instructions and options; 0: the model's own

	RefuseTruncation bool // refuse a state that would be cut
	BatchSize        int  // states handed to the model at a time; 0: as many as fill its passes

	// A router picks a model by the first of these that names one. An agent refuses a Model or Task that is not itself.
	Model, Task, Lang, LangGuess string

	Windows    *Windows    // read all of a long state
	Shortlist  *Shortlist  // narrow large choices by embeddings
	Tournament *Tournament // narrow large choices by rounds, after any shortlist

	Hooks []Hooks // run after those of the agent or router
}

// Validate returns the [*InputError] that any model would refuse the request with.
// Whether the options fit the token budgets is known only to [Agent.Do].
func (r Request) Validate() error {
	if err := r.Questions.Validate(); err != nil {
		return err
	}
	if err := r.MinConfidence.validate(); err != nil {
		return err
	}
	for _, b := range r.budgets() {
		if *b.tokens < 0 || *b.tokens > engine.MaxTokens {
			return b.refuse()
		}
	}
	for i := range r.States {
		if _, err := r.state(i); err != nil {
			return err
		}
	}
	return nil
}

func (r Request) state(i int) (state, error) {
	s, err := renderState(r.States[i])
	switch {
	case err == nil:
		return s, nil
	case len(r.States) == 1:
		return s, refuse("state", "%v", err)
	}
	return s, refuse(fmt.Sprintf("states[%d]", i), "%v", err)
}

type budgetField struct {
	name   string
	tokens *int
}

func (r *Request) budgets() []budgetField {
	return []budgetField{{"max_len", &r.MaxLen}, {"head_max_len", &r.HeadMaxLen}}
}

func (b budgetField) refuse() error {
	return refuse(b.name, "must be an integer from 1 to %d", engine.MaxTokens)
}

// ParseRequest reads and validates a request in Laya's wire form: "state" or "states", "questions", and optionally
// "min_confidence", "max_len" and "head_max_len". Other keys are ignored.
func ParseRequest(data []byte) (Request, error) {
	v, err := pyjson.Parse(data)
	if err != nil {
		return Request{}, err
	}
	var r Request
	if err := r.read(v); err != nil {
		return Request{}, err
	}
	return r, r.Validate()
}

func (r *Request) read(v pyjson.Value) (err error) {
	if v.Kind() != pyjson.Object {
		return refuse("", `a request must be an object with "state" and "questions", not %v`, v.Kind())
	}
	if key, meant, found := v.Misspelling("state", "states", "questions", "min_confidence", "max_len", "head_max_len"); found {
		return refuse("", "write %q for %q", meant, key)
	}
	if r.States, err = readStates(v.Get("state"), v.Get("states")); err != nil {
		return err
	}
	questions := v.Get("questions")
	if !questions.Exists() {
		return refuse("", `the request has no "questions"`)
	}
	if err := r.Questions.UnmarshalJSON([]byte(questions.Dumps())); err != nil {
		return err
	}
	for _, b := range r.budgets() {
		if given := v.Get(b.name); !given.IsNone() {
			var whole bool
			if *b.tokens, whole = given.AsInt(); !whole || *b.tokens == 0 {
				return b.refuse()
			}
		}
	}
	r.MinConfidence, err = readThresholds(v.Get("min_confidence"))
	return err
}

func readStates(one, many pyjson.Value) ([]any, error) {
	switch {
	case one.Exists() == many.Exists():
		return nil, refuse("", `a request needs exactly one of "state" and "states"`)
	case one.Exists():
		return []any{one}, nil
	case many.Kind() != pyjson.Array:
		return nil, refuse("states", "must be an array, not %v", many.Kind())
	}
	states := make([]any, many.Len())
	for i, s := range many.Items() {
		states[i] = s
	}
	return states, nil
}
