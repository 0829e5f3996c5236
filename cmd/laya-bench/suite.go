package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/bench"
	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/laya"
)

// suiteFlags fill in a bench.Suite.
type suiteFlags struct {
	suite                   bench.Suite
	model, shape, precision string
}

// addMachineFlags gives a command --threads and --budget.
func addMachineFlags(cmd *cobra.Command, budget time.Duration) *suiteFlags {
	f := new(suiteFlags)
	cmd.Flags().IntVar(&f.suite.Threads, "threads", 0, "threads to compute on (default: all CPUs)")
	cmd.Flags().DurationVar(&f.suite.Budget, "budget", budget, "about how long to spend timing, such as 10s or 5m")
	cli.Complete(cmd, "threads")
	cli.Complete(cmd, "budget")
	return f
}

// addSuiteFlags also gives it the choice of a model. Unlike in other commands, the default is no real checkpoint.
func addSuiteFlags(cmd *cobra.Command, budget time.Duration) *suiteFlags {
	f, flags := addMachineFlags(cmd, budget), cmd.Flags()
	flags.StringVarP(&f.model, "model", "m", "", "time a real checkpoint: a folder, a Hugging Face id, english, multilingual or typed-decisions")
	flags.StringVar(&f.shape, "shape", "english", "of the seeded weights that are timed without --model: english, multilingual or tiny")
	flags.StringVar(&f.precision, "precision", laya.Fast.String(), "fast or exact")
	cli.Complete(cmd, "shape", "english", "multilingual", "tiny")
	cli.Complete(cmd, "precision", laya.Fast.String(), laya.Exact.String())
	return f
}

// with runs measure on the suite that the flags describe.
func (f *suiteFlags) with(cmd *cobra.Command, measure func(bench.Suite) error) (err error) {
	suite, progress := f.suite, cli.NewProgress(cmd)
	defer progress.End()
	suite.Progress = func(text string) {
		progress.End()
		cli.Notef(cmd, "%s", text)
	}
	if suite.Budget <= 0 {
		return fmt.Errorf("--budget must be above zero, not %v", suite.Budget)
	}
	if cmd.Flags().Lookup("model") == nil {
		return measure(suite)
	}
	if suite.Precision, err = laya.ParsePrecision(f.precision); err != nil {
		return err
	}
	switch changed := cmd.Flags().Changed; {
	case changed("model") && changed("shape"):
		return errors.New("--shape is for seeded weights, and a --model has its own: give only one")
	case changed("model") && f.model == "":
		return errors.New("--model is empty; leave it out to time seeded weights")
	case changed("model"):
		suite.Model = bench.Checkpoint(f.model, laya.WithProgress(progress.Report))
	default:
		if suite.Model, err = bench.Seeded(f.shape); err != nil {
			return err
		}
	}
	return errors.Join(measure(suite), suite.Model.Close())
}

// measuring makes a command report what one method of its suite measures.
func (f *suiteFlags) measuring(cmd *cobra.Command, method func(bench.Suite, context.Context, *bench.Report) error) *cobra.Command {
	cmd.Args = cobra.NoArgs
	return reporting(cmd, func(cmd *cobra.Command, _ []string, report *bench.Report) error {
		return f.with(cmd, func(suite bench.Suite) error { return method(suite, cmd.Context(), report) })
	})
}
