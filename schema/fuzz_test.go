package schema

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/layago/laya-go/internal/pyjson"
)

// FuzzParse reads its text as a schema, as one property of a schema, and as questions.
func FuzzParse(f *testing.F) {
	for _, row := range append(documentedRows(f, "Supported"), documentedRows(f, "Refused")...) {
		f.Add(row[0], uint(0))
	}
	for pick, seed := range []string{
		`{"type":"object","properties":{"a":{"$ref":"#/definitions/A%20b"},"b":{"anyOf":[{"allOf":[{"$ref":"#/$defs/B"}]},{"type":"null"}]}},` +
			`"definitions":{"A b":{"oneOf":[{"const":1,"description":"x"},{"const":[1.0],"title":"y"}]}},"$defs":{"B":{"type":["integer","null"],"minimum":-2,"maximum":1}}}`,
		`{"type":"integer","minimum":9223372036854775806,"maximum":9223372036854775807}`,
		`{"q":{"type":"choice","instructions":"Which?","criteria":{"a":null,"b":{"c":1}},"option_order":[1,0]}}`,
		`{"q":{"type":"score","instructions":["x"],"criteria":[1,"b"]},"r":{"type":"choice","instructions":"y","criteria":[1,2.50,false]}}`,
		`{"q":{"type":"noul","instructions":"Is it?","labels":{"true":"A","false":"B"},"criteria":{"True":"yes"}}}`,
	} {
		f.Add(seed, uint(pick))
	}
	f.Fuzz(func(t *testing.T, text string, pick uint) {
		for _, data := range [][]byte{[]byte(text), withProperty(text)} {
			if s, err := Parse(data); accepted(t, err) {
				checkQuestions(t, s.Questions())
				checkValues(t, s, pick)
			}
		}
		var qs Questions
		if accepted(t, qs.UnmarshalJSON([]byte(text))) {
			checkQuestions(t, qs)
		}
	})
}

// accepted holds a refusal to being typed, and safe to print.
func accepted(t *testing.T, err error) bool {
	_, refused := errors.AsType[*Error](err)
	_, malformed := errors.AsType[*SyntaxError](err)
	if err != nil && (!refused && !malformed || strings.ContainsAny(err.Error(), "\x1b\r\n")) {
		t.Fatalf("%T: %q", err, err)
	}
	return err == nil
}

func checkQuestions(t *testing.T, qs Questions) {
	if err := qs.Validate(); err != nil {
		t.Fatalf("accepted, and then refused: %v", err)
	}
	checkRoundTrip(t, qs)
	for _, q := range qs {
		seen := make([]bool, q.OptionCount())
		for slot := range q.OptionTexts() {
			seen[q.OptionAt(slot)] = true
		}
		if len(seen) == 0 || slices.Contains(seen, false) {
			t.Fatalf("%v does not show each of its options", q)
		}
	}
}

func checkValues(t *testing.T, s *Schema, pick uint) {
	var picks []int
	for _, q := range s.Questions() {
		picks = append(picks, int(pick%uint(q.OptionCount()+1))+Abstain)
	}
	values, err := s.Values(picks)
	if err != nil || !json.Valid([]byte(values.String())) {
		t.Fatalf("%v, %v", values, err)
	}
	if v, err := pyjson.Parse([]byte(values.String())); err != nil || v.Len() != len(picks) {
		t.Fatalf("%v for %d properties, %v", values, len(picks), err)
	}
}
