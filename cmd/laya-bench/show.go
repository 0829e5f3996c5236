package main

import (
	"github.com/spf13/cobra"

	"github.com/layago/laya-go/bench"
)

func newShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show RUN.json",
		Short:   "Print a saved run, in any format",
		Example: "  laya-bench show --format go before.json > before.txt",
		Args:    cobra.ExactArgs(1),
	}
	addPriceFlag(cmd)
	output := addOutputFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := output.check(); err != nil {
			return err
		}
		report, err := bench.ReadReport(args[0])
		if err != nil {
			return err
		}
		return output.write(cmd, report)
	}
	return cmd
}
