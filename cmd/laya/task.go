package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/schema"
)

// task is what is asked about each state: a schema, plain questions or a preset.
type task struct {
	schemaPath, questionsPath, presetName string

	questions laya.Questions
	schema    *schema.Schema
	preset    *laya.Preset
	source    []byte // the schema's text, since its values are not all in its questions
}

func addTaskFlags(cmd *cobra.Command) *task {
	t := &task{}
	flags := cmd.Flags()
	flags.StringVarP(&t.schemaPath, "schema", "s", "", "a JSON schema `FILE`")
	flags.StringVarP(&t.questionsPath, "questions", "q", "", "a JSON `FILE` of questions by id, in place of a schema")
	cobra.CheckErr(cmd.MarkFlagFilename("schema", "json"))
	cobra.CheckErr(cmd.MarkFlagFilename("questions", "json"))
	t.addPresetFlag(cmd)
	return t
}

func (t *task) addPresetFlag(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&t.presetName, "preset", "p", "", "ready-made questions: "+strings.Join(laya.PresetNames(), ", "))
	var presets []string
	for _, p := range laya.Presets() {
		presets = append(presets, cobra.CompletionWithDesc(p.Name, p.Summary))
	}
	cli.Complete(cmd, "preset", presets...)
}

func (t *task) given() (n int) {
	for _, flag := range []string{t.schemaPath, t.questionsPath, t.presetName} {
		if flag != "" {
			n++
		}
	}
	return n
}

func (t *task) read(cmd *cobra.Command, stdinTaken bool) (err error) {
	path := t.schemaPath + t.questionsPath
	switch {
	case t.given() != 1:
		return errors.New("give one of --schema, --questions and --preset")
	case path == stdin && stdinTaken:
		return errors.New("the questions and the text cannot both come from standard input")
	case t.presetName != "":
		preset, err := laya.PresetByName(t.presetName)
		t.preset, t.questions = &preset, preset.Questions
		return err
	}
	if t.source, err = readFile(cmd, path, maxSchemaBytes); err != nil {
		return err
	}
	if t.questionsPath != "" {
		if err = t.questions.UnmarshalJSON(t.source); err == nil && len(t.questions) == 0 {
			err = errors.New("there are no questions")
		}
	} else if t.schema, err = schema.Parse(t.source); err == nil {
		t.questions = t.schema.Questions()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", displayName(path), err)
	}
	return nil
}

// state puts a bare text under the key that a preset's questions refer to.
func (t *task) state(v pyjson.Value) any {
	if text, isText := v.AsString(); isText && t.preset != nil {
		return t.preset.State(text)
	}
	return v
}

func (t *task) decision(result laya.Result) (laya.Decision, error) {
	if t.schema != nil {
		return laya.DecisionFor(t.schema, result)
	}
	return laya.DecisionOf(result), nil
}
