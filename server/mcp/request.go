package mcp

import (
	"errors"
	"fmt"
	"slices"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/schema"
)

// Limits on one call.
const (
	maxStates  = 1024
	maxAnswers = 8192
)

// questionSources are the arguments that say what to ask.
var questionSources = []string{"schema", "questions", "preset"}

// request is a valid [laya.Request] with what a tool adds to it.
type request struct {
	laya.Request
	schema  *schema.Schema // where the questions came from one
	details bool
}

func (s *server) readRequest(arguments pyjson.Value) (r request, err error) {
	// A schema or a preset supplies its questions below.
	members := []pyjson.Member{pyjson.Pair("questions", pyjson.NewObject())}
	for name, value := range arguments.Members() {
		if !value.IsNone() {
			members = append(members, pyjson.Pair(name, value))
		}
	}
	if r.Request, err = laya.ParseRequest([]byte(pyjson.NewObject(members...).Dumps())); err != nil {
		return r, err
	}
	if r.Lang == "" && r.Task == "" {
		r.Lang, r.Task = s.Lang, s.Task
	}
	if details := arguments.Get("details"); !details.IsNone() {
		var ok bool
		if r.details, ok = details.AsBool(); !ok {
			return r, errors.New("details: must be true or false")
		}
	}
	return r, nil
}

// readQuestions is readRequest for a tool that asks something.
func (s *server) readQuestions(arguments pyjson.Value) (request, error) {
	r, err := s.readRequest(arguments)
	if err != nil {
		return r, err
	}
	switch given := slices.DeleteFunc(slices.Clone(questionSources), func(name string) bool { return arguments.Get(name).IsNone() }); {
	case len(given) != 1:
		err = fmt.Errorf("give exactly one of %q", questionSources)
	case given[0] == "schema":
		err = r.useSchema(arguments.Get("schema"))
	case given[0] == "preset":
		err = r.usePreset(arguments.Get("preset").Text())
	}
	switch {
	case err != nil:
		return r, err
	case len(r.Questions) == 0:
		return r, errors.New("there are no questions")
	case len(r.States) > maxStates:
		return r, fmt.Errorf("%d states are over the limit of %d for one call", len(r.States), maxStates)
	case len(r.States)*len(r.Questions) > maxAnswers:
		return r, fmt.Errorf("%d states by %d questions are over the limit of %d answers for one call", len(r.States), len(r.Questions), maxAnswers)
	}
	return r, nil
}

func (r *request) useSchema(source pyjson.Value) (err error) {
	if r.schema, err = schema.Parse([]byte(source.Dumps())); err != nil {
		return fmt.Errorf("schema: %w", err)
	}
	r.Questions = r.schema.Questions()
	return nil
}

func (r *request) usePreset(name string) error {
	preset, err := laya.PresetByName(name)
	if err != nil {
		return err
	}
	r.Questions = preset.Questions
	for i, state := range r.States {
		if text, isText := state.(string); isText {
			r.States[i] = preset.State(text)
		}
	}
	return nil
}
