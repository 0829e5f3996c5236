// Command laya-bench measures what a CPU can do, and how near the Laya model comes. See docs/benchmarking.md.
package main

import (
	"github.com/spf13/cobra"

	"github.com/layago/laya-go/bench"
	"github.com/layago/laya-go/cmd/internal/cli"
)

func main() {
	bench.ServeChild()
	cli.Main(newRoot())
}

func newRoot() *cobra.Command {
	root := newOverviewCommand()
	root.AddCommand(newRunCommand())
	root.AddCommand(newShowCommand())
	root.AddCommand(newCompareCommand())
	root.AddCommand(newSweepCommand())
	root.AddCommand(newRooflineCommand())
	root.AddCommand(newStartCommand())
	root.AddCommand(newSustainCommand())
	root.AddCommand(newProfileCommand())
	root.AddCommand(newPeersCommand())
	root.AddCommand(newChartCommand())
	return root
}
