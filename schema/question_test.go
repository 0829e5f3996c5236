package schema

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func parseQuestion(fields string) (Questions, error) {
	var qs Questions
	err := qs.UnmarshalJSON([]byte(`{"q": {"instructions": "Well?", ` + fields + `}}`))
	return qs, err
}

// checkRoundTrip fails unless the model would read the same after the questions have been through JSON.
func checkRoundTrip(t *testing.T, qs Questions) {
	t.Helper()
	data, err := qs.MarshalJSON()
	var again Questions
	if err = errors.Join(err, again.UnmarshalJSON(data)); err != nil {
		t.Fatalf("%s: %v", data, err)
	}
	if !slices.EqualFunc(qs, again, func(a, b Question) bool {
		return a.ID == b.ID && a.Type == b.Type && a.Instructions == b.Instructions && slices.Equal(a.OptionTexts(), b.OptionTexts())
	}) {
		t.Fatalf("%v came back as %v", qs, again)
	}
}

func TestOptionsReadAsUpstreamRendersThem(t *testing.T) {
	const no, yes = "no, the statement does not hold", "yes, the statement holds"
	for fields, want := range map[string]string{
		`"type": "choice", "criteria": [1, 2.50, false, "x"]`:                      "1|2.5|False|x",
		`"type": "choice", "criteria": {"z": 0, "b": false, "c": "", "a": null}`:   "z: 0|b: false|c|a",
		`"type": "choice", "criteria": {"a": {"größe":1.0}}`:                       `a: {"größe": 1.0}`,
		`"type": "choice", "criteria": ["a", "b", "c"], "option_order": [2, 0, 1]`: "c|a|b",
		`"type": "score", "criteria": [1, "b"], "option_order": [1, 0]`:            "level 1: b|level 0: 1",
		`"type": "noul"`: "false: " + no + "|true: " + yes,
		`"type": "noul", "criteria": {"True": "happy", "FALSE": 0}`:                 "false: 0|true: happy",
		`"type": "noul", "labels": {"true": " A ", "false": "B"}, "criteria": null`: "B: " + no + "|A: " + yes,
	} {
		qs, err := parseQuestion(fields)
		if err != nil {
			t.Errorf("%s: %v", fields, err)
			continue
		}
		if got := strings.Join(qs[0].OptionTexts(), "|"); got != want {
			t.Errorf("%s reads as %q; want %q", fields, got, want)
		}
		checkRoundTrip(t, qs)
	}
}

func TestStructuredInstructionsKeepTheirLetters(t *testing.T) {
	qs, err := parseQuestion(`"type": "noul", "instructions": {"frage":"Gr\u00f6ße ändern?"}`)
	if err != nil || qs[0].Instructions != `{"frage": "Größe ändern?"}` {
		t.Fatal(qs, err)
	}
}

func TestBadQuestionsAreRefusedByName(t *testing.T) {
	for fields, want := range map[string]string{
		`"type": "bool"`:                                                           `unknown type "bool"`,
		`"type": "noul", "instructions": " "`:                                      "blank",
		`"type": "noul", "instructions": {}`:                                       "no instructions",
		`"type": "noul", "instructions": null`:                                     "no instructions",
		`"type": "noul", "criteria": {"yes": "happy", "no": "unhappy"}`:            `only the keys true and false, not "yes"`,
		`"type": "noul", "criteria": ["a", "b"]`:                                   "found an array",
		`"type": "noul", "Criteria": {"true": "happy"}`:                            `write "criteria"`,
		`"type": "noul", "labels": {"true": "A", "false": "A "}`:                   `both "A"`,
		`"type": "noul", "labels": {"true": "A"}`:                                  "each of false and true",
		`"type": "choice", "criteria": ["a"], "labels": {"true": "", "false": ""}`: "only a noul",
		`"type": "choice"`:                                                         "found nothing",
		`"type": "choice", "criteria": {}`:                                         "empty",
		`"type": "choice", "criteria": ["a", "b", "a"]`:                            `label 2 ("a") repeats label 0`,
		`"type": "choice", "criteria": [1, 1.0]`:                                   `label 1 ("1.0") repeats label 0`,
		`"type": "choice", "criteria": [true, 1]`:                                  `label 1 ("1") repeats label 0`,
		`"type": "choice", "criteria": [false, -0.0]`:                              "repeats label 0",
		`"type": "choice", "criteria": [1, "1"]`:                                   "repeats label 0",
		`"type": "choice", "criteria": ["a", null]`:                                "label 1 must be",
		`"type": "choice", "criteria": ["a", ["b"]]`:                               "label 1 must be",
		`"type": "choice", "criteria": [NaN]`:                                      "label 0 must be",
		`"type": "score", "criteria": ["low", null]`:                               "level 1 is null",
		`"type": "score", "criteria": []`:                                          "empty",
		`"type": "score", "criteria": [1, 2], "option_order": [0, 0]`:              "each of 0 to 1 once",
		`"type": "score", "criteria": [1, 2], "option_order": []`:                  "each of 0 to 1 once",
		`"type": "score", "criteria": [1, 2], "option_order": [false, true]`:       "array of integers",
	} {
		_, err := parseQuestion(fields)
		if e, ok := errors.AsType[*Error](err); !ok || e.Path != "questions.q" || !strings.Contains(e.Reason, want) {
			t.Errorf("%s gave %v; want %q", fields, err, want)
		}
	}
}

func TestQuestionsWrittenInGoAreValidatedToo(t *testing.T) {
	noul := Question{ID: "q", Type: Noul, Instructions: "Well?"}
	for want, qs := range map[string]Questions{
		"two questions have this id":  {noul, noul},
		"over the limit of 1024":      make(Questions, MaxQuestions+1),
		"blank or not valid":          {{Type: Noul, Instructions: "Well?"}},
		"unknown type 9":              {{ID: "q", Type: 9}},
		"instructions are not valid":  {{ID: "q", Type: Noul, Instructions: "\xff"}},
		"option 0 is not valid UTF-8": {{ID: "q", Instructions: "Well?", Options: []Option{{Label: "\xff"}}}},
		"level 0 has a label":         {{ID: "q", Type: Score, Instructions: "Well?", Options: []Option{{Label: "low"}}}},
		"or two for false and true":   {{ID: "q", Type: Noul, Instructions: "Well?", Options: make([]Option, 1)}},
	} {
		if err := qs.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}
