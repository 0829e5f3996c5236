package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/internal/input"
	"github.com/layago/laya-go/laya"
)

func newRouteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "route [TEXT | --input FILE]",
		Short: "Say which model --model auto would pick and why, with no model loaded",
		Example: `  laya route "Bitte schalten Sie das Licht aus."
  laya route --input tickets.csv --column message`,
	}
	states, flags := addSourceFlags(cmd), cli.AddRouterFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := states.check(args); err != nil {
			return err
		}
		router, err := flags.NewRouter(cmd.Context())
		if err != nil {
			return err
		}
		defer router.Close()
		from, err := states.open(cmd, args)
		if err != nil {
			return err
		}
		defer from.Close()
		to, err := newSink(cmd, "", from)
		if err != nil {
			return err
		}
		return printStream(cmd, from, to, &cli.Warnings{}, concurrently(func(ctx context.Context, r input.Record) ([]byte, []laya.Result, error) {
			routing, err := router.Route(ctx, r.State, flags.CallOptions()...)
			if err != nil {
				return nil, nil, err
			}
			line, err := routing.MarshalJSON()
			return append(line, '\n'), nil, err
		}))
	}
	return cmd
}
