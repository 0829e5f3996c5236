package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/bench"
	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/internal/atomicfile"
)

// reporting makes a command measure into a new report, which it prints as --format says and saves in --output.
func reporting(cmd *cobra.Command, measure func(cmd *cobra.Command, args []string, report *bench.Report) error) *cobra.Command {
	output := addOutputFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := output.check(); err != nil {
			return err
		}
		report := bench.NewReport()
		report.Command = commandLine(os.Args[1:])
		err := measure(cmd, args, report)
		report.NoteNoise()
		if err == nil {
			return output.write(cmd, report)
		}
		if len(report.Figures) > 0 { // minutes of a sweep or of sustain are shown, but do not replace a whole saved run
			report.Notef("The run ended early, so these are only some of its figures, and they were not saved.")
			output.path = ""
			err = errors.Join(err, output.write(cmd, report))
		}
		return err
	}
	return cmd
}

type outputFlags struct {
	cmd          *cobra.Command
	format, path string
}

func addOutputFlags(cmd *cobra.Command) *outputFlags {
	o := &outputFlags{cmd: cmd}
	cmd.Flags().StringVar(&o.format, "format", string(bench.Table), "what to print: table, json, or go for benchstat")
	cmd.Flags().StringVarP(&o.path, "output", "o", "", "also save the run in `FILE`.json, for compare and show")
	cli.Complete(cmd, "format", string(bench.Table), string(bench.JSON), string(bench.GoBenchmark))
	return o
}

// addPriceFlag is for a command whose report has rates of decisions.
func addPriceFlag(cmd *cobra.Command) {
	cmd.Flags().Float64("price", 0, "what the machine costs an hour, to show the cost of a million decisions")
	cli.Complete(cmd, "price")
}

func hourlyPrice(cmd *cobra.Command) (price float64, given bool) {
	price, err := cmd.Flags().GetFloat64("price")
	return price, err == nil && cmd.Flags().Changed("price")
}

// check finds what would fail after minutes of measuring.
func (o *outputFlags) check() error {
	if price, given := hourlyPrice(o.cmd); given {
		if err := bench.CheckPrice(price); err != nil {
			return err
		}
	}
	if _, err := bench.ParseFormat(o.format); err != nil || o.path == "" {
		return err
	}
	if !strings.EqualFold(filepath.Ext(o.path), ".json") {
		return fmt.Errorf("--output saves JSON, so %s must end in .json; for another format, redirect what --format prints", o.path)
	}
	return atomicfile.Check(o.path)
}

// write does both even if one fails, so that the measurements are not lost.
func (o *outputFlags) write(cmd *cobra.Command, report *bench.Report) error {
	if price, given := hourlyPrice(cmd); given {
		if err := report.AddCost(price); err != nil {
			return err
		}
	}
	return errors.Join(o.save(report), report.Write(cmd.OutOrStdout(), bench.Format(o.format)))
}

func (o *outputFlags) save(report *bench.Report) error {
	if o.path == "" {
		return nil
	}
	var saved bytes.Buffer
	if err := report.Write(&saved, bench.JSON); err != nil {
		return err
	}
	return atomicfile.Write(o.path, saved.Bytes())
}

func commandLine(args []string) string {
	line := "laya-bench"
	for _, arg := range args {
		if arg == "" || strings.ContainsAny(arg, " \t\"'") {
			arg = strconv.Quote(arg)
		}
		line += " " + arg
	}
	return line
}
