package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/bench"
	"github.com/layago/laya-go/bench/chart"
	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/internal/atomicfile"
)

func newChartCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "chart RUN.json...",
		Short: "Draw saved runs as SVG: the peers, agreement, the roofline, and speed by length",
		Long: "Chart draws whichever charts each run has figures for, and prints their paths.\n" +
			"Those of RUN.json are RUN-peers.svg, RUN-agreement.svg, RUN-roofline.svg and RUN-length.svg, which replace any earlier ones.",
		Example: "  laya-bench roofline --output board.json && laya-bench chart board.json",
		Args:    cobra.MinimumNArgs(1),
	}
	dir := cmd.Flags().String("dir", "", "write the charts in this `FOLDER` (default: beside each run)")
	cobra.CheckErr(cmd.MarkFlagDirname("dir"))
	cmd.RunE = func(cmd *cobra.Command, runs []string) error {
		charts, err := drawRuns(runs, *dir)
		if err == nil && *dir != "" {
			err = os.MkdirAll(*dir, 0o777)
		}
		if err != nil {
			return err
		}
		for _, c := range charts {
			if err := atomicfile.Write(c.Name, c.SVG); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), cli.Printable(c.Name))
		}
		return nil
	}
	return cmd
}

// drawRuns returns the charts of all runs, each with its path as its name.
func drawRuns(runs []string, dir string) (all []chart.Chart, _ error) {
	sources := map[string]string{}
	for _, run := range runs {
		report, err := bench.ReadReport(run)
		if err != nil {
			return nil, err
		}
		charts, err := chart.Draw(report)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", run, err)
		}
		stem := strings.TrimSuffix(run, filepath.Ext(run))
		if dir != "" {
			stem = filepath.Join(dir, filepath.Base(stem))
		}
		for _, c := range charts {
			c.Name = stem + "-" + c.Name + ".svg"
			if other, taken := sources[c.Name]; taken {
				return nil, fmt.Errorf("%s and %s would both be drawn as %s", other, run, c.Name)
			}
			sources[c.Name], all = run, append(all, c)
		}
	}
	return all, nil
}
