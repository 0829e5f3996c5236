package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/internal/input"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/schema"
)

// decider holds the flags of decide, and what they lead to.
type decider struct {
	model                         *cli.ModelFlags
	schemaPath, inputPath, format string
	details                       bool
	minConfidence                 float64
	maxLen, headMaxLen            int

	schema  *schema.Schema
	options []laya.CallOption
	agent   *laya.Agent
}

func newDecideCommand() *cobra.Command {
	d := &decider{}
	cmd := &cobra.Command{
		Use:   "decide --schema FILE [TEXT | --input FILE]",
		Short: "Fill in a JSON schema for a text, or for each line of a file",
		Long: `Fill in a JSON schema of enums, booleans and bounded integers, and print one JSON object of values for each state.
A TEXT of - reads all of standard input as one text.`,
		Example: `  laya decide --schema examples/ticket.schema.json "I was charged twice, refund me."
  laya decide --schema examples/ticket.schema.json --input tickets.txt --min-confidence 0.6`,
		RunE: d.run,
	}
	d.model = cli.AddModelFlags(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&d.schemaPath, "schema", "s", "", "the JSON schema `FILE`")
	flags.StringVarP(&d.inputPath, "input", "i", "", "a `FILE` with one state on each line, or - for standard input")
	flags.StringVar(&d.format, "format", string(input.Auto), "how to read --input: jsonl, lines, or auto to go by its name or first line")
	flags.BoolVar(&d.details, "details", false, "add confidences, probabilities, raw answers with their precision, and usage")
	flags.Float64Var(&d.minConfidence, "min-confidence", 0, "give null for a value whose probability is under this")
	flags.IntVar(&d.maxLen, "max-len", 0, "tokens for a question and its text together (default: the model's)")
	flags.IntVar(&d.headMaxLen, "head-max-len", 0, "tokens for a question's instructions and options (default: the model's)")
	cobra.CheckErr(cmd.MarkFlagRequired("schema"))
	return cmd
}

func (d *decider) run(cmd *cobra.Command, args []string) (err error) {
	switch {
	case len(args) > 1:
		return errors.New("give the text as one argument, in quotes")
	case (len(args) == 1) == (d.inputPath != ""):
		return errors.New("give either a TEXT or --input FILE")
	case d.schemaPath == stdin && (d.inputPath == stdin || len(args) == 1 && args[0] == stdin):
		return errors.New("the schema and the text cannot both come from standard input")
	}
	if d.schema, err = readSchema(cmd, d.schemaPath); err != nil {
		return err
	}
	d.options = []laya.CallOption{laya.WithMaxLen(d.maxLen), laya.WithHeadMaxLen(d.headMaxLen)}
	if cmd.Flags().Changed("min-confidence") {
		d.options = append(d.options, laya.WithMinConfidence(d.minConfidence))
	}
	// Before a download, and not once for each line.
	if err := laya.NewRequest(nil, d.schema.Questions(), d.options...).Validate(); err != nil {
		return err
	}
	if len(args) == 1 {
		return d.decideText(cmd, args[0])
	}
	return d.decideLines(cmd)
}

func (d *decider) decideText(cmd *cobra.Command, text string) (err error) {
	if text == stdin {
		data, err := readFile(cmd, stdin, laya.MaxStateBytes)
		if err != nil {
			return err
		}
		// The model would read line endings as tokens, and answer differently by platform.
		text = strings.TrimRight(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n")
	}
	if d.agent, err = d.model.Load(cmd); err != nil {
		return err
	}
	defer d.agent.Close()
	p := printer{cmd: cmd}
	return p.print(d.decide(cmd.Context(), 0, text))
}

func (d *decider) decideLines(cmd *cobra.Command) error {
	format, err := input.FormatOf(d.format, d.inputPath)
	if err != nil {
		return err
	}
	f, err := open(cmd, d.inputPath)
	if err != nil {
		return err
	}
	defer f.Close()
	if d.agent, err = d.model.Load(cmd); err != nil {
		return err
	}
	defer d.agent.Close()
	// A batch of no states shows whether the questions fit the budgets.
	if _, err := d.agent.DecideBatch(cmd.Context(), nil, d.schema, d.options...); err != nil {
		return err
	}
	return stream(cmd, d.inputPath, input.States(f, format), func(ctx context.Context, s input.State) reply {
		if s.Err != nil {
			return refusedLine(s.Line)
		}
		return d.decide(ctx, s.Number, s.Value)
	})
}

func (d *decider) decide(ctx context.Context, line int, state any) reply {
	decision, err := d.agent.Decide(ctx, state, d.schema, d.options...)
	if err != nil {
		return reply{line: line, err: err}
	}
	render := decision.Values.MarshalJSON
	if d.details {
		render = decision.MarshalJSON
	}
	json, err := render()
	return reply{line: line, outputs: []output{{json, decision.Usage}}, err: err}
}
