package main

import (
	"github.com/spf13/cobra"

	"github.com/layago/laya-go/bench"
)

func newOverviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "laya-bench",
		Short: "Measure what this CPU can do, and how near the Laya model comes",
		Long: "With no command, laya-bench measures the CPU's peaks and the model's speed and latency, in under a minute.\n" +
			"It needs no download: unless --model names a checkpoint, it times seeded weights of the real shape.",
		Example: "  laya-bench --price 0.08 --output this-machine.json",
	}
	addPriceFlag(cmd)
	addSuiteFlags(cmd, bench.DefaultBudget).measuring(cmd, bench.Suite.Overview)
	cmd.Args = nil // so that a mistyped command gets a suggestion
	return cmd
}
