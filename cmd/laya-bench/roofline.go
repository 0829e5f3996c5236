package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/bench"
)

func newRooflineCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "roofline", Short: "Time the kernels alone, against the peaks of arithmetic and memory"}
	return addMachineFlags(cmd, 15*time.Second).measuring(cmd, bench.Suite.Roofline)
}
