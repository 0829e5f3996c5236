package laya

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
)

func TestBadRequestsAreRefusedWithThePlaceAndCause(t *testing.T) {
	const valid = `{"state": "x", "questions": {}, `
	for text, want := range map[string]string{
		`[]`:                               "must be an object",
		`{"questions": {}}`:                `exactly one of "state" and "states"`,
		`{"state": "x"}`:                   `no "questions"`,
		`{"states": "x", "questions": {}}`: "states: must be an array",
		`{"states": ["x", null], "questions": {}}`: "states[1]: must be a string",
		valid + `"states": []}`:                    "exactly one",
		valid + `"state": "\ud83d"}`:               "surrogate",
		valid + "\"state\": \"caf\xe9\"}":          "not valid UTF-8",
		valid + `"questions": []}`:                 "questions: must be an object",
		valid + `"minConfidence": 0.5}`:            `write "min_confidence"`,
		valid + `"min_confidence": 1.5}`:           "min_confidence: 1.5 is not from 0 to 1",
		valid + `"min_confidence": NaN}`:           "not from 0 to 1",
		valid + `"min_confidence": true}`:          "not a boolean",
		valid + `"min_confidence": {}}`:            "no buckets",
		valid + `"max_len": 0}`:                    "max_len: must be an integer from 1 to 8192",
		valid + `"max_len": 8193}`:                 "max_len: must be",
		valid + `"head_max_len": -1}`:              "head_max_len: must be",
		valid + `"head_max_len": "9"}`:             "head_max_len: must be",

		valid + `"lang": true}`:                          "lang: must be a string",
		valid + `"batch_size": 0}`:                       "batch_size: must be an integer",
		valid + `"window": 99}`:                          "long: must be true",
		valid + `"group_size": 4}`:                       "tournament: must be true",
		valid + `"tournament": true, "group_size": 1}`:   "at least 2 options",
		valid + `"min_confidence": {"choice:3-6": 0.5}}`: `unknown bucket "choice:3-6"`,
	} {
		if _, err := ParseRequest([]byte(text)); !IsRefusal(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v; want %q", text, err, want)
		}
	}
}

func TestGoValuesReadAsPythonWouldWriteThem(t *testing.T) {
	type order struct {
		Z    float64 `json:"z"`
		Note string  `json:"note"`
		Skip int     `json:"skip,omitempty"`
	}
	for _, c := range []struct {
		given any
		want  state
	}{
		{`{"a":1}`, state{`{"a":1}`, false}},
		{[]byte("text"), state{"text", false}},
		{json.RawMessage(`{"z":1.0,"a":"x<y","n":1e16}`), state{`{"z": 1.0, "a": "x<y", "n": 1e+16}`, false}},
		{order{Z: 1.5, Note: "größe < 3"}, state{`{"z": 1.5, "note": "größe < 3"}`, false}},
		{map[string]int{"b": 1, "a": 2}, state{`{"a": 2, "b": 1}`, false}},
		{[]string{"hi", "bye"}, state{`["hi", "bye"]`, true}},
	} {
		if got, err := renderState(c.given); err != nil || got != c.want {
			t.Errorf("%#v gave %v, %v; want %v", c.given, got, err, c.want)
		}
	}
}

func TestStatesThatWouldBeAlteredAreRefused(t *testing.T) {
	for _, bad := range []any{
		nil, (*int)(nil), "caf\xe9", []string{"caf\xe9"}, json.RawMessage(`"\ud83d"`), json.RawMessage(`{`),
		math.NaN(), make(chan int), strings.Repeat("x", MaxStateBytes+1),
	} {
		if err := NewRequest([]any{bad}, nil).Validate(); !IsRefusal(err) || !strings.HasPrefix(err.Error(), "state: ") {
			t.Errorf("a %T gave %v", bad, err)
		}
	}
}
