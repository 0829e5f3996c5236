package server

import (
	"fmt"
	"strings"
	"testing"
)

// desks lists 30 options that read alike in one pass of the tiny model, and not in groups of 15 if they are short.
func desks(format, prefix string) string {
	options := make([]string, 30)
	for i := range options {
		options[i] = fmt.Sprintf(format, fmt.Sprint(prefix, " ", i))
	}
	return "[" + strings.Join(options, ", ") + "]"
}

func TestOptionsThatReadAlikeAreReportedWhereTheResponseHasRoom(t *testing.T) {
	s, labels := start(t, tiny(), Config{}), desks("%q", "send this to desk")
	s.expectHeader(s.post(systemOnePath, plainRequest), "X-Laya-Collapsed", "false")
	r := s.post(systemOnePath, plus(`"questions": {"q": {"type": "choice", "criteria": `+labels+`}}`))
	s.expectHeader(s.expect(r, 200, `"options": {"q": {"total": 30, "distinct": 1, "tokens_per_option": 4}}`), "X-Laya-Collapsed", "true")
	s.awaitLog(`"collapsed_questions":1`)
	s.expect(s.post("/v1/decide", `{"state": "a", "schema": {"properties": {"desk": {"enum": `+labels+`}}}}`), 200, `"collapsed_questions": ["desk"]`)
}

func TestBriefResponsesNeverPickAmongOptionsThatReadAlike(t *testing.T) {
	s := start(t, tiny(), Config{Strict: true})
	for path, request := range map[string]func(prefix string) string{
		systemOnePath: func(prefix string) string {
			return `"state": "a", "questions": {"q": {"type": "choice", "criteria": ` + desks("%q", prefix) + `}}}`
		},
		decisionsPath: func(prefix string) string {
			return `"input": "a", "questions": [{"type": "choice", "instructions": "Which?", "choices": ` + desks(`{"value": %q}`, prefix) + `}]}`
		},
	} {
		ask := func(members, prefix string) reply {
			return s.post(path, `{"head_max_len": 145, `+members+request(prefix))
		}
		const short = "to the a"
		s.expectHeader(s.expect(ask(`"tournament": false, `, short), 200), "X-Laya-Collapsed", "true")
		s.expectHeader(s.expect(ask("", short), 200, ask(`"tournament": true, `, short).body), "X-Laya-Collapsed", "false")
		s.expect(ask("", longState[:200]), 422, "can tell apart only 1 of")
	}
}

func TestOpenAIInputIsReadToItsEndUnlessTheRequestOrServerSaysOtherwise(t *testing.T) {
	s := start(t, tiny(), Config{})
	request := fmt.Sprintf(`"input": %q, "questions": [{"type": "predicate", "instructions": "Is it urgent?"}]}`, longState)
	windowed := s.post(systemOnePath, plus(fmt.Sprintf(`"state": %q, "long": true`, longState)))
	whole := s.expect(s.post(decisionsPath, "{"+request), 200, `"total_tokens": `+windowed.at("usage", "input_tokens").Dumps())
	s.expectHeader(whole, "X-Laya-Truncated", "false")
	s.expectHeader(s.post(decisionsPath, `{"long": false, `+request), "X-Laya-Truncated", "true")
	s.expect(s.post(decisionsPath, `{"refuse_truncation": true, `+request), 422, "do not fit")
	s.expect(start(t, tiny(), Config{RefuseTruncation: true}).post(decisionsPath, "{"+request), 422, "do not fit")
}
