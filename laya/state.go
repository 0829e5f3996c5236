package laya

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/layago/laya-go/internal/pyjson"
)

// MaxStateBytes limits the text of one state.
const MaxStateBytes = 16 << 20

// state is a caller's state as the model reads it.
type state struct {
	text     string
	keepTail bool
}

// Go values are marshalled as by encoding/json, except that invalid UTF-8 is refused and not replaced.
var marshalOptions = json.JoinOptions(jsonv1.DefaultOptionsV1(), jsontext.AllowInvalidUTF8(false))

// StateText returns the text that the model would read for a state, before any cut.
func StateText(state any) (string, error) {
	s, err := NewRequest([]any{state}, nil).state(0)
	return s.text, err
}

func renderState(given any) (state, error) {
	v, err := stateValue(given)
	if err != nil {
		return state{}, err
	}
	s := state{text: v.Text(), keepTail: v.Kind() == pyjson.Array}
	switch {
	case v.IsNone():
		return s, errors.New("must be a string, an object or an array, not null")
	case len(s.text) > MaxStateBytes:
		return s, fmt.Errorf("%d bytes are over the limit of %d", len(s.text), MaxStateBytes)
	case !utf8.ValidString(s.text):
		return s, errors.New("is not valid UTF-8")
	}
	return s, nil
}

func stateValue(given any) (pyjson.Value, error) {
	switch given := given.(type) {
	case string:
		return pyjson.NewString(given), nil
	case []byte:
		return pyjson.NewString(string(given)), nil
	case pyjson.Value:
		return given, nil
	}
	data, err := json.Marshal(given, marshalOptions)
	if err != nil {
		return pyjson.Value{}, err
	}
	return pyjson.Parse(data)
}
