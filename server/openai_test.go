package server

import (
	"fmt"
	"strings"
	"testing"

	"github.com/layago/laya-go/internal/pyjson"
)

const openAIRequest = `{"model": "gpt-6-luna", "input": "Refund me.", "safety_identifier": "u", "questions": [
	{"type": "predicate", "instructions": [{"type": "input_text", "text": "Is it urgent?"}]},
	{"type": "choice", "name": "n", "instructions": "Which?", "choices": [{"value": "billing", "description": "fees"}, {"value": "sales"}]},
	{"type": "score", "name": "n", "instructions": "How bad?", "levels": [{"label": "low"}, {"label": "high", "description": "now"}]}]}`

func TestOpenAIAnswersAreThoseOfSystemOne(t *testing.T) {
	s := start(t, tiny(), Config{})
	same := s.post(systemOnePath, plus(`"questions": {"p": {"type": "noul", "instructions": "Is it urgent?"},
		"c": {"type": "choice", "instructions": "Which?", "criteria": {"billing": "fees", "sales": null}},
		"s": {"type": "score", "instructions": "How bad?", "criteria": ["low", "high: now"]}}`))
	at := func(path ...any) string { return same.at(append([]any{"answers"}, path...)...).Dumps() }
	s.expect(s.post(decisionsPath, openAIRequest), 200,
		`{"model": "english", "answers": [{"type": "predicate", "name": null, "probability": `+at("p", "noul")+`}`,
		fmt.Sprintf(`{"type": "choice", "name": "n", "choice": %s, "confidence": %s, "probabilities": [{"value": "billing", "probability": %s}`,
			at("c", "choice"), at("c", "x_jev_confidence"), at("c", "probabilities", 0)),
		`"score": `+at("s", "score"), `{"value": 1, "label": "high", "probability": `+at("s", "probabilities", 1),
		`"total_tokens": `+same.at("usage", "input_tokens").Dumps())
	s.expect(s.post(decisionsPath, `{"min_confidence": 1, `+openAIRequest[1:]), 200, `{"type": "refusal", "name": null}`)
}

func TestOpenAIStringAndBooleanChoicesStayDistinct(t *testing.T) {
	s := start(t, tiny(), Config{})
	ask := func(choices string) reply {
		return s.post(decisionsPath, `{"input": "a", "questions": [{"type": "choice", "instructions": "Which?", "choices": `+choices+`}]}`)
	}
	s.expect(ask(`[{"value": "true"}, {"value": true}]`), 200, `{"value": "true", `, `{"value": true, `)
	s.expect(ask(`[{"value": true}, {"value": true}]`), 422, "repeats")
	s.expect(ask(`[{"value": 1}]`), 422, `{"error": {"message": "questions.0.choices[0]: needs`, `"type": "invalid_request_error"`)
}

func TestOpenAIMessagesBecomeAState(t *testing.T) {
	for input, want := range map[string]string{
		`[{"role": "user", "content": [{"type": "input_text", "text": "a"}, {"type": "input_json", "data": {"b":1}}]}]`:                     "a\n{\"b\": 1}",
		`[{"role": "system", "content": "a", "type": "message"}, {"role": "assistant", "content": [{"type": "output_text", "text": "b"}]}]`: `[{"role": "system", "content": "a"}, {"role": "assistant", "content": "b"}]`,
		`[{"type": "function_call", "name": "f", "arguments": "{}"}, {"type": "function_call_output", "output": "1"}]`:                      `[{"type": "function_call", "name": "f", "arguments": "{}"}, {"type": "function_call_output", "output": "1"}]`,
		`[{"role": "user", "content": [{"type": "input_image", "image_url": "data:,"}]}]`:                                                   "input[0].content[0]: the model reads only text",
		`[1]`: "input[0]: must be a message",
	} {
		state, err := openAIState(must(pyjson.Parse([]byte(input))))
		if err == nil && state.Text() != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %s, %v; want %s", state.Text(), err, want)
		}
	}
}
