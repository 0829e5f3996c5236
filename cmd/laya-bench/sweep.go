package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/bench"
)

func newSweepCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sweep [AXIS[=VALUE,...]]...",
		Short: "Time the model by threads, length, batch, precision or kernels",
		Long:  "Sweep times the model along each axis that is named, or else along all five. Each takes the --budget.",
		Example: "  laya-bench sweep threads\n" +
			"  laya-bench sweep length=64,512,4096 batch --shape multilingual",
	}
	for _, axis := range bench.Axes() {
		cmd.ValidArgs = append(cmd.ValidArgs, string(axis))
	}
	addPriceFlag(cmd)
	flags := addSuiteFlags(cmd, bench.DefaultBudget)
	return reporting(cmd, func(cmd *cobra.Command, args []string, report *bench.Report) error {
		if len(args) == 0 {
			args = cmd.ValidArgs
		}
		return flags.with(cmd, func(suite bench.Suite) error {
			axes, values, err := parseSweeps(suite, args)
			for i := 0; i < len(axes) && err == nil; i++ {
				err = suite.Sweep(cmd.Context(), report, axes[i], values[i]...)
			}
			return err
		})
	})
}

// parseSweeps checks all of them, before the first takes its time.
func parseSweeps(suite bench.Suite, args []string) (axes []bench.Axis, values [][]string, _ error) {
	for i, arg := range args {
		name, list, listed := strings.Cut(arg, "=")
		axis := bench.Axis(strings.ToLower(name))
		if slices.Contains(axes, axis) {
			return nil, nil, fmt.Errorf("%s is named twice; list its values once, as in %[1]s=A,B", axis)
		}
		if axes, values = append(axes, axis), append(values, nil); listed {
			values[i] = strings.Split(list, ",")
		}
		if err := suite.CheckSweep(axis, values[i]...); err != nil {
			return nil, nil, err
		}
	}
	return axes, values, nil
}
