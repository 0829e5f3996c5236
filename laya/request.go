package laya

import (
	"cmp"
	"fmt"

	"github.com/layago/laya-go/engine"
)

// Request asks the same questions about each of its states. Every way of calling the model comes down to one.
type Request struct {
	States    []any
	Questions Questions

	MinConfidence Thresholds // nil: no answer is marked
	MaxLen        int        // tokens of a question and its state together; 0: the model's own
	HeadMaxLen    int        // tokens of a question's instructions and options; 0: the model's own

	RefuseTruncation bool // refuse a state that would be cut
	AllowCuts        bool // [Decide] and its batch and stream forms give no [*CutError]
	BatchSize        int  // states handed to the model at a time; 0: as many as fill its passes

	// A router picks a model by the first of these that names one. An agent refuses a Model or Task that is not itself.
	// Lang also picks the temperatures of a [Calibration] that has them by language.
	Model, Task, Lang, LangGuess string

	Windows    *Windows    // read all of a long state
	Shortlist  *Shortlist  // narrow large choices by embeddings
	Tournament *Tournament // narrow large choices by rounds, after any shortlist

	Hooks []Hooks // run after those of the agent or router

	places []int // of a subset: where its states were in the caller's request
}

// Validate returns the [*InputError] that any model would refuse the request with.
// Whether the options fit the token budgets is known only to [Agent.Do].
func (r Request) Validate() error {
	if err := r.Questions.Validate(); err != nil {
		return err
	}
	if err := cmp.Or(r.MinConfidence.validate(), r.MinConfidence.checkFields(r.Questions), r.Windows.validate(), r.Shortlist.validate(), r.Tournament.validate()); err != nil {
		return err
	}
	if r.BatchSize < 0 {
		return refuse("batch_size", "must be at least 1, not %d", r.BatchSize)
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
	if err != nil {
		return s, refuse(r.statePath(i), "%v", err)
	}
	return s, nil
}

// statePath is how an error names a state, by its place in the caller's own request.
func (r Request) statePath(i int) string {
	if r.places == nil && len(r.States) == 1 {
		return "state"
	}
	return fmt.Sprintf("states[%d]", r.place(i))
}

func (r Request) place(i int) int {
	if len(r.places) == len(r.States) {
		return r.places[i]
	}
	return i
}

// subset is the request for some of its states, given in order.
func (r Request) subset(indices []int) Request {
	if len(indices) == len(r.States) {
		return r
	}
	part := r
	part.States, part.places = make([]any, len(indices)), make([]int, len(indices))
	for i, index := range indices {
		part.States[i], part.places[i] = r.States[index], r.place(index)
	}
	return part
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
