// Command laya answers typed questions about texts. See docs/cli.md, or laya --help.
package main

import (
	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
)

func main() { cli.Main(newRoot()) }

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:     "laya",
		Short:   "Answer typed questions about texts with the Laya model, on the CPU",
		Version: version(),
	}
	root.AddCommand(
		newDecideCommand(), newPredictCommand(), newRouteCommand(), newSchemaCommand(), newVerifyCommand(),
		newServeCommand(), newWorkerCommand(), newJobsCommand(), newMCPCommand(), newCalibrateCommand(), newEvalCommand(),
		newPullCommand(), newCacheCommand(), newInfoCommand(), newVersionCommand(),
	)
	return root
}
