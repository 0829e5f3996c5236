package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/schema"
)

const maxSchemaBytes = 4 << 20

func newSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema FILE",
		Short:   "Print the questions that a JSON schema compiles to, with no model loaded",
		Example: "  laya schema examples/ticket.schema.json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := readSchema(cmd, args[0])
			if err != nil {
				return err
			}
			questions, err := s.Questions().MarshalJSON()
			if err != nil {
				return err
			}
			return printLine(cmd, questions)
		},
	}
}

func readSchema(cmd *cobra.Command, path string) (*schema.Schema, error) {
	data, err := readFile(cmd, path, maxSchemaBytes)
	if err != nil {
		return nil, err
	}
	s, err := schema.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", displayName(path), err)
	}
	return s, nil
}
