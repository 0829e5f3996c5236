package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/internal/input"
	"github.com/layago/laya-go/laya"
)

func newPredictCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "predict --input FILE",
		Short: "Answer requests of a state and questions, one on each line",
		Long: `Answer requests, one JSON object on each line, and print one result for each state.
A refused line gives {"error": ..., "line": N} in its place; the run goes on, and the exit status is 1.`,
		Example: `  echo '{"state": "Refund me.", "questions": {"angry": {"type": "noul", "instructions": "Is the writer angry?"}}}' |
    laya predict --input -`,
		Args: cobra.NoArgs,
	}
	flags := cli.AddRoutingFlags(cmd)
	path := cmd.Flags().StringP("input", "i", "", "a JSON Lines `FILE` of requests, or - for standard input")
	details := cmd.Flags().Bool("details", false, "add the precision that gave each answer, and the questions that were shortened")
	cobra.CheckErr(cmd.MarkFlagRequired("input"))
	cobra.CheckErr(cmd.MarkFlagFilename("input", "jsonl", "ndjson"))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		from, err := openSource(cmd, *path, input.Options{Format: input.JSONLines})
		if err != nil {
			return err
		}
		defer from.Close()
		model, err := flags.Open(cmd)
		if err != nil {
			return err
		}
		defer model.Close()
		render := laya.Result.MarshalJSON
		if *details {
			render = laya.Result.DetailedJSON
		}
		return printStream(cmd, from, &flags.Warnings, func(ctx context.Context, r input.Record) (text []byte, _ []laya.Result, _ error) {
			request, err := laya.ParseRequest(r.Text)
			if err != nil {
				return nil, nil, err
			}
			if request.Lang == "" && request.Task == "" {
				request.Lang, request.Task = flags.Lang, flags.Task
			}
			results, err := model.Do(ctx, request)
			if err != nil {
				return nil, nil, err
			}
			for _, result := range results {
				line, err := render(result)
				if err != nil {
					return nil, nil, err
				}
				text = append(append(text, line...), '\n')
			}
			return text, results, nil
		})
	}
	return cmd
}
