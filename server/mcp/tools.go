package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
)

type tool struct {
	name, description  string
	required, optional []string
	answer             func(context.Context, pyjson.Value) (json.Marshaler, error)
}

var (
	routingArguments  = []string{"model", "task", "lang", "lang_guess"}
	predictArguments  = slices.Concat([]string{"min_confidence", "long", "refuse_truncation", "tournament", "max_len", "head_max_len"}, routingArguments)
	decisionArguments = slices.Concat([]string{"details"}, predictArguments)
)

func (s *server) tools() []tool {
	return []tool{
		{"laya_decide", "Fill in a JSON schema for one text. Returns the values, and the probability of each as answer_confidence.",
			[]string{"state", "schema"}, decisionArguments, s.decide},
		{"laya_predict", "Answer choice, score and yes-or-no questions about one text, with the probability of every option.",
			[]string{"state", "questions"}, predictArguments, s.predict},
		{"laya_batch", "Decide the same things about many texts, faster than one call for each. " +
			"Give one of schema, questions and preset. Returns a result like laya_decide's for each text, in order.",
			[]string{"states"}, slices.Concat(questionSources, decisionArguments), s.batch},
		{"laya_preset", "Answer a ready-made set of questions about one text. Returns a result like laya_decide's.",
			[]string{"state", "preset"}, decisionArguments, s.decide},
		{"laya_route", "Say which model would answer about a text, and why, without answering.",
			[]string{"state"}, slices.Concat([]string{"questions"}, routingArguments), s.route},
		{"laya_status", "Say whether the model has loaded, which models may be named, and any warnings about them.",
			nil, nil, s.status},
	}
}

// Each alternative has a type of its own, since some clients accept no list of types.
const stateTypes = `"anyOf": [{"type": "string"}, {"type": "object"}, {"type": "array", "items": {}}]`

// argumentSchemas describe the arguments to clients. Checking them is left to the laya and schema packages.
var argumentSchemas = map[string]string{
	"state":  `{` + stateTypes + `, "description": "The text, or a JSON object, or a conversation as an array."}`,
	"states": fmt.Sprintf(`{"type": "array", "items": {%s}, "maxItems": %d, "description": "The texts, objects or conversations."}`, stateTypes, maxStates),
	"schema": `{"type": "object", "description": "A JSON schema of type object. Each property is an enum, a boolean, or an integer with a minimum and maximum ` +
		`that span at most 10 values; its description is the question. Free text, arrays and nested objects are refused."}`,
	"questions": `{"type": "object", "description": "Questions by id. Each has instructions (the question) and a type: ` +
		`choice, with criteria as an object of label to description; score, with criteria as an array of levels from lowest to highest; or noul, for yes or no."}`,
	"preset":            presetSchema(),
	"details":           `{"type": "boolean", "description": "Add the probability of every option, and token counts."}`,
	"min_confidence":    `{"type": "number", "minimum": 0, "maximum": 1, "description": "Abstain where the answer's probability is under this."}`,
	"long":              `{"type": "boolean", "description": "Read all of a long text, in overlapping windows."}`,
	"refuse_truncation": `{"type": "boolean", "description": "Fail where a text would be cut."}`,
	"tournament":        `{"type": "boolean", "description": "Narrow a choice of many options by rounds."}`,
	"max_len":           `{"type": "integer", "minimum": 1, "description": "Tokens for a question and its text together."}`,
	"head_max_len":      `{"type": "integer", "minimum": 1, "description": "Tokens for a question's instructions and options."}`,
	"model":             `{"type": "string", "description": "A model that laya_status lists. Usually left out."}`,
	"task":              `{"type": "string", "description": "Route to the model of this name, unless model is given."}`,
	"lang":              `{"type": "string", "description": "Route by this language code, such as de, and not by detection."}`,
	"lang_guess":        `{"type": "string", "description": "A language code to route by if lang names none."}`,
}

func presetSchema() string {
	var summaries []string
	for _, p := range laya.Presets() {
		summaries = append(summaries, p.Name+": "+p.Summary)
	}
	return pyjson.NewObject(
		pyjson.Pair("type", pyjson.NewString("string")),
		pyjson.Pair("enum", pyjson.NewStrings(laya.PresetNames())),
		pyjson.Pair("description", pyjson.NewString(strings.Join(summaries, "; "))),
	).Dumps()
}

func (t tool) arguments() []string { return slices.Concat(t.required, t.optional) }

func (t tool) definition() *sdk.Tool {
	var properties []string
	for _, name := range t.arguments() {
		properties = append(properties, fmt.Sprintf("%q: %s", name, argumentSchemas[name]))
	}
	return &sdk.Tool{
		Name:        t.name,
		Description: t.description,
		InputSchema: json.RawMessage(fmt.Sprintf(`{"type": "object", "properties": {%s}, "required": %s, "additionalProperties": false}`,
			strings.Join(properties, ", "), pyjson.NewStrings(t.required).Dumps())),
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)},
	}
}

// call takes the arguments as they were sent, since the order of keys and the spelling of numbers reach the model.
func (t tool) call(ctx context.Context, sent json.RawMessage) ([]byte, error) {
	if len(sent) == 0 {
		sent = json.RawMessage("{}")
	}
	arguments, err := pyjson.Parse(sent)
	if err != nil {
		return nil, err
	}
	if err := t.check(arguments); err != nil {
		return nil, err
	}
	result, err := t.answer(ctx, arguments)
	if err != nil {
		return nil, err
	}
	return result.MarshalJSON()
}

func (t tool) check(arguments pyjson.Value) error {
	if !arguments.IsNone() && arguments.Kind() != pyjson.Object {
		return fmt.Errorf("the arguments must be an object, not %v", arguments.Kind())
	}
	for name := range arguments.Members() {
		if !slices.Contains(t.arguments(), name) {
			return fmt.Errorf("%s has no argument %.80q; it takes %q", t.name, name, t.arguments())
		}
	}
	for _, name := range t.required {
		if arguments.Get(name).IsNone() {
			return fmt.Errorf("%s needs %q", t.name, name)
		}
	}
	return nil
}
