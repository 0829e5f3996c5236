package main

import (
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/internal/input"
	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
)

func newVerifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify [--input FILE]",
		Short: "Compare fast precision with exact: flipped answers, drift and speed",
		Long: `Answer requests in both precisions, and print how far they differ as one JSON object.
The exit status is 1 if any answer flipped.`,
		Example: "  laya verify --model examples/support-desk --input requests.jsonl",
		Args:    cobra.NoArgs,
	}
	model := cli.AddModelFlags(cmd)
	cobra.CheckErr(cmd.Flags().MarkHidden("precision")) // both are run
	path := cmd.Flags().StringP("input", "i", "", "a JSON Lines `FILE` of requests, or - for standard input (default: built-in ones)")
	cobra.CheckErr(cmd.MarkFlagFilename("input", "jsonl", "ndjson"))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		requests, err := readRequests(cmd, *path)
		if err != nil {
			return err
		}
		model.Precision = laya.Fast.String()
		agent, err := model.Load(cmd)
		if err != nil {
			return err
		}
		defer agent.Close()
		cli.Notef(cmd, "answering each request in fast and in exact precision")
		report, err := agent.Verify(cmd.Context(), requests)
		if err != nil {
			return err
		}
		return printReport(cmd, report)
	}
	return cmd
}

func readRequests(cmd *cobra.Command, path string) ([]laya.Request, error) {
	if path == "" {
		return nil, nil
	}
	f, err := open(cmd, path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return input.Collect(f, displayName(path), laya.ParseRequest)
}

func printReport(cmd *cobra.Command, r laya.Report) error {
	rate := func(d time.Duration) float64 { return float64(r.Tokens) / max(d, time.Nanosecond).Seconds() }
	rounded := func(f, scale float64) pyjson.Value { return pyjson.NewFloat(math.Round(f*scale) / scale) }
	line := pyjson.NewObject(
		pyjson.Pair("questions", pyjson.NewInt(r.Questions)),
		pyjson.Pair("flips", pyjson.NewInt(r.Flips)),
		pyjson.Pair("drift_mean", pyjson.NewFloat(r.DriftMean)),
		pyjson.Pair("drift_p99", pyjson.NewFloat(r.DriftP99)),
		pyjson.Pair("drift_max", pyjson.NewFloat(r.DriftMax)),
		pyjson.Pair("rechecked_share", rounded(float64(r.Rechecked)/float64(r.Questions), 1000)),
		pyjson.Pair("fast_tokens_per_second", rounded(rate(r.FastTime), 1)),
		pyjson.Pair("exact_tokens_per_second", rounded(rate(r.ExactTime), 1)),
		pyjson.Pair("speedup", rounded(rate(r.FastTime)/rate(r.ExactTime), 100)),
	)
	if err := printLine(cmd, []byte(line.Dumps())); err != nil {
		return err
	}
	if r.Flips > 0 {
		return fmt.Errorf("%d of %d answers flipped; use --precision exact with this model", r.Flips, r.Questions)
	}
	return nil
}
