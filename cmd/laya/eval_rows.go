package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/eval"
	"github.com/layago/laya-go/internal/atomicfile"
	"github.com/layago/laya-go/internal/input"
	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/internal/report"
	"github.com/layago/laya-go/laya"
)

// labelledRun holds what eval and calibrate share: labelled rows in, and reports out.
type labelledRun struct {
	task   *task
	source *sourceFlags
	callFlags
	reading            eval.ReadOptions
	jsonPath, htmlPath string
}

func addLabelledFlags(cmd *cobra.Command) *labelledRun {
	flags := cmd.Flags()
	flags.SortFlags = false
	l := &labelledRun{task: addTaskFlags(cmd), source: addSourceFlags(cmd)}
	cmd.Flag("input").Usage = "a `FILE` of labelled rows: JSON Lines, CSV or TSV, or - for standard input"
	cmd.Flag("column").Usage = "the `NAME` of the column or key that holds the text (default: the one that has no other use)"
	cmd.Flag("format").Usage = "how to read --input: jsonl, csv, tsv, or auto to go by its name or first line"
	flags.StringToStringVar(&l.reading.LabelColumns, "label", nil, "read a field's labels from a column of another name, as `FIELD=COLUMN`")
	flags.StringVar(&l.reading.LanguageColumn, "language-column", "", "the `NAME` of a column of language codes")
	flags.StringArrayVar(&l.reading.SliceColumns, "slice", nil, "also report by the values of the column of this `NAME`; may be repeated")
	flags.BoolVar(&l.reading.SkipUnlabelled, "skip-unlabelled", false, "pass over missing labels, which are otherwise errors")
	flags.StringVar(&l.jsonPath, "json", "", "write the report as JSON to `FILE`, or with - print it in place of the tables")
	flags.StringVar(&l.htmlPath, "html", "", "write the report, with charts, as one page to `FILE`")
	cobra.CheckErr(cmd.MarkFlagRequired("input"))
	cobra.CheckErr(cmd.MarkFlagFilename("json", "json"))
	cobra.CheckErr(cmd.MarkFlagFilename("html", "html"))
	l.addFlags(cmd)
	return l
}

// checkOutputs refuses, before the model runs, a file that cannot be written or that the run also uses otherwise.
func (l *labelledRun) checkOutputs(output string, inputs ...string) error {
	if l.htmlPath == stdin || output == stdin {
		return errors.New("only --json can go to standard output; name a file")
	}
	taken := append(inputs, l.source.path, l.task.schemaPath, l.task.questionsPath)
	for _, path := range []string{output, l.jsonPath, l.htmlPath} {
		if path == "" || path == stdin {
			continue
		}
		for _, other := range taken {
			if isSameFile(path, other) {
				return fmt.Errorf("%s is named twice, and would be overwritten; give each output a file of its own", path)
			}
		}
		if err := atomicfile.Check(path); err != nil {
			return err
		}
		taken = append(taken, path)
	}
	return nil
}

func isSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return filepath.Clean(a) == filepath.Clean(b) || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func (l *labelledRun) readRows(cmd *cobra.Command) ([]eval.Row, error) {
	path, o := l.source.path, l.reading
	if l.task.given() > 0 {
		if err := l.task.read(cmd, path == stdin); err != nil {
			return nil, err
		}
	}
	format, err := input.FormatOf(l.source.format, path)
	if err != nil {
		return nil, err
	}
	o.Schema, o.Questions, o.Format = l.task.schema, l.task.questions, string(format)
	o.Column, o.Delimiter, o.HeaderLine = l.source.options.Column, l.source.options.Delimiter, l.source.options.HeaderLine
	if strings.EqualFold(o.Delimiter, "tab") || o.Delimiter == `\t` {
		o.Delimiter = "\t"
	}
	o.Warn = func(warning string) { cli.Warn(cmd, displayName(path)+": "+warning) }
	f, err := open(cmd, path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	rows, err := eval.Read(f, o)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", displayName(path), err)
	}
	seen := map[string]bool{}
	for i, row := range rows {
		rows[i].State = l.task.state(row.State.(pyjson.Value))
		for _, q := range row.Questions {
			seen[q.ID] = true
		}
	}
	// Each row takes only the thresholds of its own fields, so one for a field that no row has is caught here.
	for key := range l.minConfidence.Thresholds {
		if id, isField := strings.CutPrefix(key, laya.FieldPrefix); isField && !seen[id] {
			return nil, fmt.Errorf("--min-confidence: no row has a label for %.40q", id)
		}
	}
	// The other flags are checked before a model loads, on a request with no questions and so no fields' thresholds.
	return rows, laya.NewRequest(nil, nil, append(l.options(cmd), laya.WithThresholds(l.minConfidence.Thresholds.For(nil)))...).Validate()
}

func (l *labelledRun) answer(cmd *cobra.Command, model laya.Decider, warnings *cli.Warnings, rows []eval.Row, options ...laya.CallOption) ([]*eval.Outcome, error) {
	meter := cli.NewMeter(cmd, 0)
	meter.Total.Store(int64(len(rows)))
	outcomes, err := eval.Run(cmd.Context(), model, rows, meter.Add, append(l.options(cmd), options...)...)
	meter.Clear()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", displayName(l.source.path), err)
	}
	for _, o := range outcomes {
		cli.Warn(cmd, warnings.After(laya.Result{Answers: []laya.Answer{o.Answer}, Routing: &laya.Routing{Model: o.Model}})...)
	}
	return outcomes, nil
}

func (l *labelledRun) writeReport(cmd *cobra.Command, r *eval.Report) (err error) {
	if l.htmlPath != "" {
		page, err := report.HTML(r)
		if err == nil {
			err = atomicfile.Write(l.htmlPath, page)
		}
		if err != nil {
			return err
		}
	}
	if l.jsonPath != "" {
		if err = writeJSON(cmd, l.jsonPath, r); err != nil || l.jsonPath == stdin {
			return err
		}
	}
	_, err = io.WriteString(cmd.OutOrStdout(), report.Text(r, cli.Printable))
	return err
}

func writeJSON(cmd *cobra.Command, path string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	if path == stdin {
		return printLine(cmd, data)
	}
	return atomicfile.Write(path, append(data, '\n'))
}
