package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/bench"
)

func newStartCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "start", Short: "Measure a new process's time to its first answer, and its memory"}
	return addSuiteFlags(cmd, 10*time.Second).measuring(cmd, bench.Suite.ColdStart)
}
