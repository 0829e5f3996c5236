package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/internal/input"
	"github.com/layago/laya-go/internal/output"
	"github.com/layago/laya-go/laya"
)

// decider holds the flags of decide.
type decider struct {
	model  *cli.RoutingFlags
	task   *task
	source *sourceFlags
	queue  *submitFlags
	callFlags

	outputPath, outputFormat string
	details, overwrite       bool
}

func newDecideCommand() *cobra.Command {
	d := &decider{}
	cmd := &cobra.Command{
		Use:   "decide (--schema FILE | --questions FILE | --preset NAME) [TEXT | --input FILE]",
		Short: "Fill in a schema, or answer questions, for a text or for each row of a file",
		Long: `Fill in a JSON schema of enums, booleans and bounded integers, or answer questions, and print the values for each state.
A TEXT of - reads all of standard input as one text.
A bad row is reported with its line and does not stop the rest. With --output, an interrupted run resumes when run again.`,
		Example: `  laya decide --schema examples/ticket.schema.json "I was charged twice, refund me."
  laya decide --preset triage --details "The app crashes when I log in."
  laya decide --preset triage --input tickets.csv --column message --output decided.csv
  laya decide --preset guard --model auto --min-confidence 0.6 --input - < prompts.txt`,
		RunE: d.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	d.task, d.source = addTaskFlags(cmd), addSourceFlags(cmd)
	flags.StringVarP(&d.outputPath, "output", "o", "", "write to `FILE`, or go on with it if the same run was interrupted")
	flags.StringVar(&d.outputFormat, "output-format", "auto", "jsonl, csv, tsv, bars, or auto to go by the name of --output")
	flags.BoolVar(&d.overwrite, "overwrite", false, "replace what --output holds")
	flags.BoolVar(&d.details, "details", false, "add confidences, probabilities and usage; on a terminal, draw them as bars")
	cobra.CheckErr(cmd.MarkFlagFilename("output", "csv", "tsv", "jsonl"))
	cli.Complete(cmd, "output-format", outputFormats...)
	d.addFlags(cmd)
	d.model, d.queue = cli.AddRoutingFlags(cmd), addSubmitFlags(cmd)
	return cmd
}

func (d *decider) run(cmd *cobra.Command, args []string) (err error) {
	if err := d.source.check(args); err != nil {
		return err
	}
	if err := d.task.read(cmd, d.source.path == stdin || slices.Contains(args, stdin)); err != nil {
		return err
	}
	// Before a download, and not once for each row.
	options := append(d.options(cmd), d.model.CallOptions()...)
	noStates := laya.NewRequest(nil, d.task.questions, options...)
	if err := noStates.Validate(); err != nil {
		return err
	}
	from, err := d.source.open(cmd, args)
	if err != nil {
		return err
	}
	defer from.Close()
	d.warnOfMissingField(cmd, from)
	to, err := newSink(cmd, d.outputPath, from)
	if err != nil {
		return err
	}
	render, err := d.newRenderer(from, to)
	if err != nil {
		return err
	}
	if render.header != nil {
		from.warnOfUnlistedKeys()
	}
	model, err := openBackend(cmd, d.model, d.queue, from, to.path)
	if err != nil {
		return err
	}
	defer model.Close()
	// A batch of no states shows whether the questions fit the budgets.
	if err := model.check(cmd.Context(), noStates); err != nil {
		return err
	}

	defer func() { err = to.close(cmd, err) }()
	job := func() (output.Job, error) { return d.job(cmd, from, render.format) }
	if err := to.start(cmd, job, d.overwrite, render.header); err != nil {
		return err
	}
	s := stream{cmd: cmd, source: from, sink: to, refuse: render.refusal, warnings: &d.model.Warnings}
	s.answer = model.answerer(form{
		request: func(r input.Record) (laya.Request, error) {
			return laya.NewRequest([]any{d.task.state(r.State)}, d.task.questions, options...), nil
		},
		render: func(r input.Record, results []laya.Result) ([]byte, error) {
			decision, err := d.task.decision(results[0])
			if err != nil {
				return nil, err
			}
			return render.decision(r, decision)
		},
	}, to)
	return s.run()
}

func (d *decider) warnOfMissingField(cmd *cobra.Command, from *source) {
	preset := d.task.preset
	if preset == nil || from.reader == nil || from.reader.Bare || d.source.options.Column != "" || slices.Contains(from.columns, preset.Field) {
		return
	}
	cli.Notef(cmd, "warning: the preset asks about %q, which the rows lack; pick the text with --column", preset.Field)
}

// job describes all that the rows depend on. Threads and kernels change no decision, and may differ when a run resumes.
func (d *decider) job(cmd *cobra.Command, from *source, format string) (output.Job, error) {
	questions, questionsErr := d.task.questions.MarshalJSON()
	contents, inputErr := from.digest()
	model, modelErr := d.model.Identity(cmd.Context())
	job := output.Job{
		"input":                      contents,
		"schema or set of questions": fmt.Sprintf("%x", sha256.Sum256(slices.Concat(questions, d.task.source))),
		"model":                      model,
		"--output-format":            format,
	}
	for _, name := range []string{
		"column", "format", "delimiter", "header-line", "details", "precision", "lang", "task",
		"min-confidence", "max-len", "head-max-len", "long", "tournament", "refuse-truncation",
	} {
		job["--"+name] = strings.ToLower(cmd.Flag(name).Value.String())
	}
	job["--min-confidence"] += fmt.Sprint(" ", cmd.Flags().Changed("min-confidence")) // 0 is not the same as none
	job["--column"] = d.source.options.Column                                         // columns may differ by letter case alone
	return job, errors.Join(questionsErr, inputErr, modelErr)
}
