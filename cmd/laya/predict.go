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
	model := cli.AddModelFlags(cmd)
	path := cmd.Flags().StringP("input", "i", "", "a JSON Lines `FILE` of requests, or - for standard input")
	details := cmd.Flags().Bool("details", false, "add the precision that gave each answer, and the questions that were shortened")
	cobra.CheckErr(cmd.MarkFlagRequired("input"))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		f, err := open(cmd, *path)
		if err != nil {
			return err
		}
		defer f.Close()
		agent, err := model.Load(cmd)
		if err != nil {
			return err
		}
		defer agent.Close()
		render := laya.Result.MarshalJSON
		if *details {
			render = laya.Result.DetailedJSON
		}
		return stream(cmd, *path, input.Lines(f), func(ctx context.Context, line input.Line) reply {
			if line.Err != nil {
				return refusedLine(line)
			}
			outputs, err := predict(ctx, agent, line.Text, render)
			return reply{line: line.Number, outputs: outputs, err: err}
		})
	}
	return cmd
}

func predict(ctx context.Context, agent *laya.Agent, line []byte, render func(laya.Result) ([]byte, error)) ([]output, error) {
	request, err := laya.ParseRequest(line)
	if err != nil {
		return nil, err
	}
	results, err := agent.Do(ctx, request)
	if err != nil {
		return nil, err
	}
	outputs := make([]output, len(results))
	for i, result := range results {
		outputs[i].usage = result.Usage
		if outputs[i].json, err = render(result); err != nil {
			return nil, err
		}
	}
	return outputs, nil
}
