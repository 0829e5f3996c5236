package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/bench"
	"github.com/layago/laya-go/cmd/internal/cli"
)

func newCompareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare BEFORE.json AFTER.json",
		Short: "Set two saved runs side by side, and say which differences are more than noise",
	}
	name := cmd.Flags().String("format", string(bench.Table), "what to print: table or json")
	cli.Complete(cmd, "format", string(bench.Table), string(bench.JSON))
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if len(paths) != 2 {
			return errors.New("compare takes two runs, each saved with --output FILE.json")
		}
		format, formatErr := bench.ParseFormat(*name)
		before, beforeErr := bench.ReadReport(paths[0])
		after, afterErr := bench.ReadReport(paths[1])
		if err := errors.Join(formatErr, beforeErr, afterErr); err != nil {
			return err
		}
		comparison, err := bench.Compare(before, after)
		if err != nil {
			return err
		}
		return comparison.Write(cmd.OutOrStdout(), format)
	}
	return cmd
}
