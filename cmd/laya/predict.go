package main

import (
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
	queue := addSubmitFlags(cmd)
	cobra.CheckErr(cmd.MarkFlagRequired("input"))
	cobra.CheckErr(cmd.MarkFlagFilename("input", "jsonl", "ndjson"))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		from, err := openSource(cmd, *path, input.Options{Format: input.JSONLines})
		if err != nil {
			return err
		}
		defer from.Close()
		to, err := newSink(cmd, "", from)
		if err != nil {
			return err
		}
		model, err := openBackend(cmd, flags, queue, from, "")
		if err != nil {
			return err
		}
		defer model.Close()
		return printStream(cmd, from, to, &flags.Warnings, model.answerer(predictForm(flags.RouterFlags, *details), to))
	}
	return cmd
}

func predictForm(routing *cli.RouterFlags, details bool) form {
	render := laya.Result.MarshalJSON
	if details {
		render = laya.Result.DetailedJSON
	}
	return form{
		request: func(r input.Record) (laya.Request, error) {
			request, err := laya.ParseRequest(r.Text)
			if request.Lang == "" && request.Task == "" {
				request.Lang, request.Task = routing.Lang, routing.Task
			}
			return request, err
		},
		render: func(_ input.Record, results []laya.Result) (text []byte, _ error) {
			for _, result := range results {
				line, err := render(result)
				if err != nil {
					return nil, err
				}
				text = append(append(text, line...), '\n')
			}
			return text, nil
		},
	}
}
