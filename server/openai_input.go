package server

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/schema"
)

// partKeys gives, for each type of content part that the model can read, the key that holds it.
var partKeys = map[string]string{"input_text": "text", "output_text": "text", "refusal": "refusal", "input_json": "data"}

// openAIState reads a lone user message as its text, and a conversation as an array.
func openAIState(input pyjson.Value) (pyjson.Value, error) {
	switch {
	case input.Kind() == pyjson.String:
		return input, nil
	case input.Kind() != pyjson.Array || input.Len() == 0:
		return input, invalid("input", "must be a string or an array of at least one message")
	}
	turns, err := each(input.Items(), openAITurn)
	if len(turns) == 1 && turns[0].Get("role").Text() == "user" {
		return turns[0].Get("content"), nil
	}
	return pyjson.NewArray(turns...), err
}

func openAITurn(i int, item pyjson.Value) (pyjson.Value, error) {
	path := fmt.Sprintf("input[%d]", i)
	switch kind, _ := item.Get("type").AsString(); {
	case item.Get("role").Kind() == pyjson.String:
		content, err := openAIText(path+".content", item.Get("content"))
		return with(only(item, "role"), text("content", content)), err
	case kind == "function_call" || kind == "custom_tool_call":
		return only(item, "type", "call_id", "name", "arguments", "input"), nil
	case kind == "function_call_output" || kind == "custom_tool_call_output":
		output, err := openAIText(path+".output", item.Get("output"))
		return with(only(item, "type", "call_id"), text("output", output)), err
	}
	return item, invalid(path, "must be a message with a role, a tool call or a tool's output")
}

// openAIText reads a string, or parts, each on a line of its own.
func openAIText(path string, content pyjson.Value) (string, error) {
	if s, ok := content.AsString(); ok {
		return s, nil
	}
	if content.Kind() != pyjson.Array {
		return "", invalid(path, "must be a string or an array of parts")
	}
	lines, err := each(content.Items(), func(i int, part pyjson.Value) (string, error) {
		if key, readable := partKeys[part.Get("type").Text()]; readable && !part.Get(key).IsNone() {
			return part.Get(key).Text(), nil
		}
		return "", invalid(fmt.Sprintf("%s[%d]", path, i), "the model reads only text: give input_text with its text, or input_json with its data")
	})
	return strings.Join(lines, "\n"), err
}

// openAIQuestion uses the place as the id, since names may be missing or repeated.
func openAIQuestion(i int, given pyjson.Value) (q laya.Question, err error) {
	q.ID = strconv.Itoa(i)
	switch kind := given.Get("type").Text(); kind {
	case "predicate":
		q.Type = schema.Noul
	case "choice":
		q.Type = schema.Choice
		q.Options, err = openAIChoices(q.Path()+".choices", given.Get("choices"))
	case "score":
		q.Type = schema.Score
		q.Options, err = openAILevels(q.Path()+".levels", given.Get("levels"))
	default:
		err = invalid(q.Path(), "unknown type %.40q; use predicate, choice or score", kind)
	}
	if name := given.Get("name"); !name.IsNone() && name.Kind() != pyjson.String {
		err = invalid(q.Path()+".name", "must be a string")
	}
	if err == nil {
		q.Instructions, err = openAIText(q.Path()+".instructions", given.Get("instructions"))
	}
	return q, err
}

func openAIChoices(path string, choices pyjson.Value) ([]schema.Option, error) {
	options, err := openAIOptions(path, choices, func(choice pyjson.Value, description string) (schema.Option, bool) {
		value := choice.Get("value")
		isBool := value.Kind() == pyjson.Bool
		return schema.Option{Label: value.Text(), Description: description, Literal: isBool}, isBool || value.Kind() == pyjson.String
	}, `a "value" that is a string or a boolean`)
	// The string "true" and the boolean are different choices, so the string keeps its quotes.
	for _, word := range []string{"true", "false"} {
		place := func(literal bool) int {
			return slices.IndexFunc(options, func(o schema.Option) bool { return o.Label == word && o.Literal == literal })
		}
		if i := place(false); i >= 0 && place(true) >= 0 {
			options[i].Label = strconv.Quote(word)
		}
	}
	return options, err
}

func openAILevels(path string, levels pyjson.Value) ([]schema.Option, error) {
	return openAIOptions(path, levels, func(level pyjson.Value, description string) (schema.Option, bool) {
		label, ok := level.Get("label").AsString()
		if description != "" {
			label += ": " + description
		}
		return schema.Option{Description: label}, ok
	}, `a "label" that is a string`)
}

func openAIOptions(path string, items pyjson.Value, read func(pyjson.Value, string) (schema.Option, bool), needs string) ([]schema.Option, error) {
	if items.Kind() != pyjson.Array || items.Len() == 0 {
		return nil, invalid(path, "must be an array of at least one object")
	}
	return each(items.Items(), func(i int, item pyjson.Value) (schema.Option, error) {
		description := ""
		if given := item.Get("description"); !given.IsNone() {
			description = given.Text()
		}
		option, ok := read(item, description)
		if !ok {
			return option, invalid(fmt.Sprintf("%s[%d]", path, i), "needs %s", needs)
		}
		return option, nil
	})
}
