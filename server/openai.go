package server

import (
	"net/http"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/schema"
)

const decisionsPath = "/v1/decisions"

// decisions speaks OpenAI's protocol, and System One's too, which other servers put at this path.
func decisions(x *exchange, body pyjson.Value) (pyjson.Value, error) {
	given := body.Get("questions")
	switch {
	case given.Kind() == pyjson.Object:
		return predict(x, body)
	case given.Kind() != pyjson.Array:
		return body, malformed(`"questions" must be an array`)
	case body.Get("input").IsNone() || hasBatch(body):
		return body, malformed(`an array of questions takes one "input"`)
	}
	questions, err := each(given.Items(), openAIQuestion)
	if err != nil {
		return body, err
	}
	state, err := openAIState(body.Get("input"))
	if err != nil {
		return body, err
	}
	// This protocol's clients take it that all of the input was read, and have no field to learn otherwise from.
	if refuses, _ := body.Get("refuse_truncation").AsBool(); body.Get("long").IsNone() && !refuses && !x.config.RefuseTruncation {
		body = with(body, flag("long", true))
	}
	_, results, err := x.answer(with(body, pair("state", state)), questions, briefForm)
	if err != nil {
		return body, err
	}
	result := results[0]
	answers := make([]pyjson.Value, len(questions))
	for i, q := range questions {
		answers[i] = openAIAnswer(given.Items()[i], q, result)
	}
	return object(text("model", result.Routing.Model), list("answers", answers), pair("usage", object(
		count("input_tokens", result.Tokens()), count("output_tokens", 0), count("total_tokens", result.Tokens()),
		pair("input_tokens_details", object(count("cached_tokens", 0), count("cache_write_tokens", 0))),
		pair("output_tokens_details", object(count("reasoning_tokens", 0))),
	))), nil
}

func openAIAnswer(given pyjson.Value, q laya.Question, result laya.Result) pyjson.Value {
	head := with(object(pair("type", given.Get("type")), pair("name", pyjson.NewNull())), pair("name", given.Get("name")))
	a, found := result.Answer(q.ID)
	switch {
	case !found || a.LowConfidence:
		return with(head, text("type", "refusal"))
	case q.Type == schema.Noul:
		return with(head, number("probability", a.Noul))
	}
	probabilities := probabilitiesOver(q, a)
	entries, outcome := make([]pyjson.Value, len(probabilities)), number("score", a.Score)
	for i, p := range probabilities {
		if q.Type == schema.Score {
			entries[i] = object(count("value", i), pair("label", given.Get("levels").Items()[i].Get("label")), number("probability", p))
			continue
		}
		value := given.Get("choices").Items()[i].Get("value")
		entries[i] = object(pair("value", value), number("probability", p))
		if q.Options[i].Label == a.Choice {
			outcome = pair("choice", value)
		}
	}
	return with(head, outcome, number("confidence", jevConfidence(q.Type, probabilities)), list("probabilities", entries))
}

func openAIError(f *failure, code string) pyjson.Value {
	kind := "invalid_request_error"
	if f.status >= http.StatusInternalServerError {
		kind = "server_error"
	}
	return object(text("message", f.message), text("type", kind), pair("param", pyjson.NewNull()), text("code", code))
}
