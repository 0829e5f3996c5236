// Command laya-bench measures what a CPU can do, and how near the Laya model comes. See docs/benchmarking.md.
package main

import (
	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
)

func main() { cli.Main(newRoot()) }

func newRoot() *cobra.Command {
	root := &cobra.Command{Use: "laya-bench", Short: "Time the Laya model"}
	root.AddCommand(newRunCommand())
	root.AddCommand(newShowCommand())
	root.AddCommand(newPeersCommand())
	return root
}
