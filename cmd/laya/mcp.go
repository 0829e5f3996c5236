package main

import (
	"context"
	"io"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/server/mcp"
)

func newMCPCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "mcp",
		Short:   "Offer the model as tools to an MCP client, over standard input and output",
		Example: "  laya mcp --model auto",
		Args:    cobra.NoArgs,
	}
	flags := cli.AddRoutingFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if _, err := laya.ParsePrecision(flags.Precision); err != nil {
			return err
		}
		transport := &sdk.IOTransport{Reader: io.NopCloser(cmd.InOrStdin()), Writer: keptOpen{cmd.OutOrStdout()}}
		return mcp.Serve(cmd.Context(), transport, mcp.Config{
			Version: version(), Lang: flags.Lang, Task: flags.Task,
			Open: func(ctx context.Context) (mcp.Model, error) {
				loading := *cmd // with a context that ends when the client leaves
				loading.SetContext(ctx)
				model, err := flags.Open(&loading)
				if err != nil {
					if ctx.Err() == nil {
						cli.Notef(cmd, "%v", err)
					}
					return nil, err
				}
				return model.(mcp.Model), nil
			},
		})
	}
	return cmd
}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }
