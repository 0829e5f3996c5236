package laya

import (
	"cmp"

	"github.com/layago/laya-go/internal/pyjson"
)

var requestKeys = []string{
	"state", "states", "questions", "min_confidence", "max_len", "head_max_len", "model", "task", "lang", "lang_guess",
	"batch_size", "refuse_truncation", "long", "window", "stride", "tournament", "group_size",
}

// maxParsedAnswers keeps a short text from asking for more results than memory holds.
const maxParsedAnswers = 1 << 20

// ParseRequest reads and validates a request in Laya's wire form: "state" or "states", "questions", and optionally
// "min_confidence", "max_len", "head_max_len", "model", "task", "lang", "lang_guess", "batch_size", "refuse_truncation",
// "long" (with "window" and "stride") and "tournament" (with "group_size"). Other keys are ignored.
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
	if key, meant, found := v.Misspelling(requestKeys...); found {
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
	if answers := int64(len(r.States)) * int64(len(r.Questions)); answers > maxParsedAnswers {
		return refuse("states", "%d states by %d questions are over the limit of %d answers; split the request", len(r.States), len(r.Questions), maxParsedAnswers)
	}
	for _, b := range r.budgets() {
		if given := v.Get(b.name); !given.IsNone() {
			var whole bool
			if *b.tokens, whole = given.AsInt(); !whole || *b.tokens == 0 {
				return b.refuse()
			}
		}
	}
	if err := r.readControls(v); err != nil {
		return err
	}
	r.MinConfidence, err = readThresholds(v.Get("min_confidence"))
	return err
}

func readStates(one, many pyjson.Value) ([]any, error) {
	switch {
	case one.Exists() == many.Exists():
		return nil, refuse("", `a request needs exactly one of "state" and "states"`)
	case one.Exists():
		return []any{stateOf(one)}, nil
	case many.Kind() != pyjson.Array:
		return nil, refuse("states", "must be an array, not %v", many.Kind())
	}
	states := make([]any, many.Len())
	for i, s := range many.Items() {
		states[i] = stateOf(s)
	}
	return states, nil
}

// stateOf gives a text as a string, as hooks would expect it.
func stateOf(v pyjson.Value) any {
	if text, ok := v.AsString(); ok {
		return text
	}
	return v
}

func (r *Request) readControls(v pyjson.Value) error {
	var windows Windows
	var tournament Tournament
	var long, rounds bool
	err := cmp.Or(
		readKey(v, "model", &r.Model, pyjson.Value.AsString, "a string"),
		readKey(v, "task", &r.Task, pyjson.Value.AsString, "a string"),
		readKey(v, "lang", &r.Lang, pyjson.Value.AsString, "a string"),
		readKey(v, "lang_guess", &r.LangGuess, pyjson.Value.AsString, "a string"),
		readKey(v, "batch_size", &r.BatchSize, asCount, aCount),
		readKey(v, "refuse_truncation", &r.RefuseTruncation, pyjson.Value.AsBool, "true or false"),
		readKey(v, "long", &long, pyjson.Value.AsBool, "true or false"),
		readKey(v, "window", &windows.Size, asCount, aCount),
		readKey(v, "stride", &windows.Stride, asCount, aCount),
		readKey(v, "tournament", &rounds, pyjson.Value.AsBool, "true or false"),
		readKey(v, "group_size", &tournament.GroupSize, asCount, aCount),
	)
	switch {
	case err != nil:
		return err
	case !long && windows != Windows{}:
		return refuse("long", `must be true for "window" and "stride" to apply`)
	case !rounds && tournament != Tournament{}:
		return refuse("tournament", `must be true for "group_size" to apply`)
	}
	if long {
		r.Windows = &windows
	}
	if rounds {
		r.Tournament = &tournament
	}
	return nil
}

// readKey leaves a field as it is if its key is missing or null.
func readKey[T any](object pyjson.Value, key string, field *T, as func(pyjson.Value) (T, bool), expected string) error {
	if v := object.Get(key); !v.IsNone() {
		var ok bool
		if *field, ok = as(v); !ok {
			return refuse(key, "must be %s", expected)
		}
	}
	return nil
}

const aCount = "an integer of at least 1"

func asCount(v pyjson.Value) (int, bool) {
	n, whole := v.AsInt()
	return n, whole && n > 0
}
