package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/schema"
)

var longState = strings.Repeat("On and on. ", 200)

func recordedLines(name string) []string {
	return strings.Split(strings.TrimSpace(string(must(os.ReadFile(testenv.Testdata("english", name))))), "\n")
}

// covers reports whether got has all that want has, with numbers to the last decimal but one.
func covers(got, want any) bool {
	switch want := want.(type) {
	case float64:
		f, ok := got.(float64)
		return ok && math.Abs(f-want) < 2.5e-4
	case map[string]any:
		members, _ := got.(map[string]any)
		for key := range want {
			if !covers(members[key], want[key]) {
				return false
			}
		}
		return members != nil
	}
	return reflect.DeepEqual(got, want)
}

func TestResponsesHoldWhatPythonLayaAnswers(t *testing.T) {
	s, expected, compared := start(t, tiny(), Config{}), recordedLines("requests.expected.jsonl"), 0
	for i, line := range recordedLines("requests.jsonl") {
		want := must(pyjson.Parse([]byte(expected[i])))
		if !want.Get("result").Exists() {
			continue
		}
		compared++
		if r := s.expect(s.post(systemOnePath, line), 200); !covers(decoded(r.body), decoded(want.Get("result").Dumps())) {
			t.Errorf("got %s\nwant %s", r.body, want.Dumps())
		}
	}
	if compared < 20 {
		t.Errorf("only %d requests were compared", compared)
	}
}

func TestBatchGivesEachStateItsOwnResultAndSumsTheUsage(t *testing.T) {
	s := start(t, tiny(), Config{})
	batch, total := s.expect(s.post(batchPath, `{"states": ["a", {"b": 1.0}], "sort_by_length": true, `+yesOrNo+`}`), 200), 0
	for i, state := range []string{`"a"`, `{"b": 1.0}`} {
		alone := s.post(systemOnePath, plus(`"state": `+state))
		if got := batch.at("results", i).Dumps(); got != alone.at().Dumps() {
			t.Errorf("got %s; alone it is %s", got, alone.body)
		}
		tokens, _ := alone.at("usage", "input_tokens").AsInt()
		total += tokens
	}
	s.expect(batch, 200, fmt.Sprintf(`"total_usage": {"input_tokens": %d, "output_tokens": 0}`, total))
}

func TestLoneSurrogateIsABadRequestOnEveryRoute(t *testing.T) {
	s := start(t, tiny(), Config{})
	for _, r := range routes {
		if r.method == "POST" {
			s.expect(s.post(r.path, `{"state": "\ud83d", `+yesOrNo+`}`), 400, "surrogate")
			s.expect(s.post(r.path, `{"states": ["\ud83d"], `+yesOrNo+`}`), 400, "surrogate")
		}
	}
}

func TestBadRequestsGetTheStatusAndNameTheCause(t *testing.T) {
	s := start(t, tiny(), Config{MaxTokenBudget: 300})
	for _, c := range []struct {
		path, body string
		status     int
		cause      string
	}{
		{systemOnePath, "", 400, "invalid JSON"},
		{systemOnePath, "[]", 400, "must be an object"},
		{systemOnePath, strings.Repeat("[", 1000), 400, "nested"},
		{systemOnePath, plus(`"state": null`), 400, "state"},
		{systemOnePath, `{"state": "a"}`, 400, "questions"},
		{systemOnePath, batchOf(1, 1, "a", ""), 400, batchPath},
		{batchPath, plainRequest, 400, "states"},
		{batchPath, `{"states": [], ` + yesOrNo + `}`, 400, "at least one"},
		{batchPath, batchOf(maxStates+1, 1, "a", ""), 413, "1025 states"},
		{batchPath, batchOf(1, schema.MaxQuestions+1, "a", ""), 413, "1025 questions"},
		{batchPath, batchOf(320, 320, "a", ""), 413, "the answers would take"},
		{systemOnePath, plus(`"state": [` + strings.Repeat("0,", maxValues) + `0]`), 413, "JSON values"},
		{systemOnePath, plus(`"lang": true`), 422, "lang: must be a string"},
		{systemOnePath, plus(`"max_len": 301`), 422, "at most 300"},
		{systemOnePath, plus(`"sort_by_length": 1`), 422, "sort_by_length"},
		{systemOnePath, plus(`"hooks": []`), 422, "hooks"},
		{systemOnePath, plus(`"images": ["x"]`), 422, "only text"},
		{systemOnePath, plus(`"questions": {"q": {"type": "bool"}}`), 422, "questions.q"},
		{systemOnePath, plus(`"questions": {"q": {"type": "noul", "criteria": {"yes": "happy", "no": "unhappy"}}}`), 422, "questions.q: a noul's"},
		{systemOnePath, plus(`"questions": {"q": {"type": "choice", "criteria": ["a", "a"]}}`), 422, `label 1 (\"a\") repeats label 0`},
		{systemOnePath, plus(`"questions": {"q": {"type": "score", "criteria": ["low", null]}}`), 422, "questions.q: level 1"},
		{systemOnePath, plus(`"questions": {"q": {"type": "noul", "instructions": " "}}`), 422, "questions.q: the instructions are blank"},
		{systemOnePath, `{"max_len": 256, ` + choiceOf(140)[1:], 422, "of 140 options fit in max_len=256 with head_max_len=96"},
		{"/v1/decide", `{"state": "a"}`, 400, "schema"},
		{"/v1/decide", `{"state": "a", "schema": {"properties": {"a": {"type": "string"}}}}`, 422, "schema.properties.a"},
		{"/v1/nothing", plainRequest, 404, "no such route"},
		{"/v1/models", plainRequest, 405, "GET"},
	} {
		if r := s.expect(s.post(c.path, c.body), c.status, c.cause); r.at("error").Text() != r.at("detail").Text() {
			t.Errorf("error and detail differ: %s", r.body)
		}
	}
	s.awaitRequests(0)
}

func TestWhatOtherServersAcceptIsAccepted(t *testing.T) {
	s := start(t, tiny(), Config{})
	want := s.expect(s.post(systemOnePath, plainRequest), 200).body
	s.expect(s.post(systemOnePath, "\xef\xbb\xbf"+plus(`"unknown": 1, "hooks": null, "images": []`)), 200, want)
	s.expect(s.post(decisionsPath, plainRequest), 200, want)
	s.expect(s.post(systemOnePath+"/", plainRequest), 200, want)
	s.expect(s.get("/health/"), 200, `"status": "ok"`)
	unnamed := s.post(systemOnePath, plus(`"questions": {"Is it urgent?": {"type": "noul"}}`))
	s.expect(unnamed, 200, strings.Replace(want, `"q"`, `"Is it urgent?"`, 1))
	s.expect(s.post(systemOnePath, plus(`"questions": {}`)), 200, `"answers": {}, "usage": {"input_tokens": 0, "output_tokens": 0}`)
}

func TestCutStateIsReportedEvenInStrictMode(t *testing.T) {
	s := start(t, tiny(), Config{Strict: true})
	long := fmt.Sprintf(`"state": %q`, longState)
	s.expectHeader(s.post(systemOnePath, plainRequest), "X-Laya-Truncated", "false")
	s.expectHeader(s.expect(s.post(systemOnePath, plus(long)), 200, `"usage": {"input_tokens": 256, "output_tokens": 0}}`), "X-Laya-Truncated", "true")
	s.awaitLog(`"truncated_states":1`)
	s.expect(s.post(systemOnePath, plus(long+`, "refuse_truncation": true`)), 422, "do not fit")
	s.expect(start(t, tiny(), Config{RefuseTruncation: true}).post(systemOnePath, plus(long)), 422, "do not fit")
}

func TestStrictModeSendsOnlyJevsFields(t *testing.T) {
	r := start(t, tiny(), Config{Strict: true}).post(systemOnePath, recordedLines("requests.jsonl")[0])
	for want, v := range map[string]pyjson.Value{
		"model answers usage ":                        r.at(),
		"type choice probabilities confidence ":       r.at("answers", "team"),
		"type score legend probabilities confidence ": r.at("answers", "urgency"),
		"type noul ": r.at("answers", "human"),
	} {
		got := ""
		for key := range v.Members() {
			got += key + " "
		}
		if got != want {
			t.Errorf("got the keys %s; want %s", got, want)
		}
	}
}

func TestJevConfidenceComesBesideTheEntropyOne(t *testing.T) {
	for _, c := range []struct {
		kind          schema.Type
		probabilities []float64
		want          float64
	}{
		{schema.Choice, []float64{0.8, 0.2}, 0.6},
		{schema.Choice, []float64{1}, 1},
		{schema.Choice, []float64{0.3333, 0.3333, 0.3333}, 0},
		{schema.Score, []float64{0.8, 0.1, 0.1}, 0.55}, // 1 - 0.3 / (2/3)
		{schema.Score, []float64{0.5, 0, 0.5}, 0},
	} {
		if got := jevConfidence(c.kind, c.probabilities); got != c.want {
			t.Errorf("%v %v: got %v; want %v", c.kind, c.probabilities, got, c.want)
		}
	}
	r := start(t, tiny(), Config{}).post(systemOnePath, recordedLines("requests.jsonl")[0])
	want := `{"answers": {"team": {"confidence": 0.0079, "x_jev_confidence": 0.0542}, "human": {"x_jev_confidence": null}}}`
	if !covers(decoded(r.body), decoded(want)) {
		t.Errorf("got %s; want %s", r.body, want)
	}
}

func choiceOf(n int) string {
	labels := make([]string, n)
	for i := range labels {
		labels[i] = fmt.Sprintf(`"d%d"`, i)
	}
	return plus(`"questions": {"q": {"type": "choice", "instructions": "Which?", "criteria": [` + strings.Join(labels, ",") + `]}}`)
}

func TestLargeChoiceGoesByRoundsAndKeepsEveryLabel(t *testing.T) {
	for options, config := range map[int]Config{255: {}, 9: {TournamentGroup: 3}} {
		s := start(t, tiny(), config)
		r := s.expect(s.post(systemOnePath, choiceOf(options)), 200, `"x_tournament": {"rounds": 1, "finalists": ["d`)
		a := r.at("answers", "q")
		if a.Get("probabilities").Len() != options || a.Get("probabilities").Get(a.Get("choice").Text()).Dumps() != a.Get("answer_confidence").Dumps() {
			t.Errorf("%d options: %s", options, r.body)
		}
	}
}

func TestFailureIsLoggedAndNotShownToTheClient(t *testing.T) {
	for _, before := range []func(context.Context) error{
		func(context.Context) error { return errors.New("a private cause") },
		func(context.Context) error { panic("a private cause") },
	} {
		s := start(t, wrapped{tiny(), before}, Config{})
		s.expect(s.post(systemOnePath, plainRequest), 500, `{"error": "inference failed", "code": "internal_error", "detail": "inference failed"}`)
		s.awaitLog("a private cause")
		s.awaitRequests(0)
	}
}

func TestDecideGivesTheLibrarysValues(t *testing.T) {
	s := start(t, tiny(), Config{})
	source := must(os.ReadFile("../examples/ticket.schema.json"))
	want := must(tiny().Decide(t.Context(), "Refund me.", must(schema.Parse(source))))
	ask := func(members string) reply {
		return s.post("/v1/decide", fmt.Sprintf(`{"schema": %s, %s}`, source, members))
	}
	brief := fmt.Sprintf(`{"values": %s, "truncated": false}`, want.Values)
	s.expect(ask(`"state": "Refund me."`), 200, brief)
	s.expect(ask(fmt.Sprintf(`"states": ["Refund me.", %q]`, longState)), 200, `{"results": [`+brief, `"truncated": true`)
	s.expect(ask(`"state": "Refund me.", "details": true`), 200, must(valueOf(want)).Get("probabilities").Dumps())
	s.expect(ask(`"state": "Refund me.", "min_confidence": 1`), 200, `{"department": null, "urgency": null, "needs_human": null}`)
	s.expect(ask(`"state": "Refund me.", "min_confidence": {"field:urgency": 1}`), 200, `"urgency": null`)
	s.expect(ask(`"state": "Refund me.", "details": "yes"`), 422, "details")
}

func TestUnusedStateFieldMayBeNull(t *testing.T) {
	s := start(t, tiny(), Config{})
	s.expect(s.post(systemOnePath, `{"state": "a", "states": null, `+yesOrNo+`}`), 200, `"noul": `)
	s.expect(s.post(batchPath, `{"state": null, "states": ["a"], `+yesOrNo+`}`), 200, `"results": `)
}

func FuzzNoBodyFailsTheServer(f *testing.F) {
	f.Add(plainRequest)
	f.Add(openAIRequest)
	f.Add(`{"states": [[1]], "long": true, "window": 1, "schema": {"properties": {"a": {"type": "boolean"}}}}`)
	h := must(New(tiny(), Config{Logger: slog.New(slog.DiscardHandler)}))
	f.Fuzz(func(t *testing.T, body string) {
		for _, r := range routes {
			if w := record(h, r.path, body); w.Code >= 500 || h.admission.current() != (load{}) {
				t.Errorf("%s: %d %s", r.path, w.Code, w.Body)
			}
		}
	})
}
