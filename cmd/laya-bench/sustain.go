package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/bench"
)

func newSustainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "sustain",
		Short:   "Keep the model busy, and show whether the machine slows down",
		Example: "  laya-bench sustain --budget 20m",
	}
	addPriceFlag(cmd)
	return addSuiteFlags(cmd, 5*time.Minute).measuring(cmd, bench.Suite.Sustain)
}
