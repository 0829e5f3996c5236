package main

import (
	"errors"

	"github.com/spf13/cobra"
)

const maxSchemaBytes = 4 << 20

func newSchemaCommand() *cobra.Command {
	t := &task{}
	cmd := &cobra.Command{
		Use:     "schema [FILE | --preset NAME]",
		Short:   "Print the questions of a JSON schema or a preset, with no model loaded",
		Example: "  laya schema examples/ticket.schema.json\n  laya schema --preset triage > questions.json",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 || (len(args) == 1) == (t.presetName != "") {
				return errors.New("give either one FILE or --preset NAME")
			}
			return nil
		},
		ValidArgsFunction: cobra.FixedCompletions([]string{"json"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				t.schemaPath = args[0]
			}
			if err := t.read(cmd, false); err != nil {
				return err
			}
			questions, err := t.questions.MarshalJSON()
			if err != nil {
				return err
			}
			return printLine(cmd, questions)
		},
	}
	t.addPresetFlag(cmd)
	return cmd
}
