package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/eval"
)

const maxBaselineBytes = 256 << 20

// evaluator holds the flags of eval.
type evaluator struct {
	*labelledRun
	model        *cli.RoutingFlags
	baselinePath string
	tolerances   map[string]string
}

func newEvalCommand() *cobra.Command {
	e := &evaluator{}
	cmd := &cobra.Command{
		Use:   "eval --input FILE [--schema FILE | --questions FILE | --preset NAME]",
		Short: "Measure accuracy and calibration on labelled rows, and catch regressions",
		Long: `Answer labelled rows, and report accuracy, macro F1, calibration, confusions and the worst mistakes, by field and by slice.
With --baseline, the exit status is 1 if a metric is worse than in that report by more than its tolerance.`,
		Example: `  laya eval --schema examples/ticket.schema.json --input labelled.csv --json baseline.json --html report.html
  laya eval --schema examples/ticket.schema.json --input labelled.csv --baseline baseline.json`,
		Args: cobra.NoArgs,
		RunE: e.run,
	}
	e.labelledRun = addLabelledFlags(cmd)
	cmd.Flag("min-confidence").Usage = "also report on the answers that pass this: a number, a JSON object by field or bucket, or fitted for those in --calibration"
	cmd.Flags().StringVar(&e.baselinePath, "baseline", "", "compare with a report `FILE` that --json saved for the same rows")
	cmd.Flags().StringToStringVar(&e.tolerances, "tolerance", nil, fmt.Sprintf("how far a metric may worsen, as `METRIC=VALUE`; %v for those not given", eval.DefaultTolerance))
	cobra.CheckErr(cmd.MarkFlagFilename("baseline", "json"))
	e.model = cli.AddRoutingFlags(cmd)
	return cmd
}

func (e *evaluator) run(cmd *cobra.Command, _ []string) error {
	tolerances, err := e.readTolerances()
	if err != nil {
		return err
	}
	if err := e.checkOutputs("", append(e.model.CalibrationPaths(), e.baselinePath)...); err != nil {
		return err
	}
	rows, err := e.readRows(cmd)
	if err != nil {
		return err
	}
	baseline, err := e.readBaseline(cmd, rows)
	if err != nil {
		return err
	}
	model, err := e.model.Open(cmd)
	if err != nil {
		return err
	}
	defer model.Close()
	outcomes, err := e.answer(cmd, model, &e.model.Warnings, rows, e.model.CallOptions()...)
	if err != nil {
		return err
	}
	r, err := eval.Evaluate(outcomes)
	if err != nil {
		return err
	}
	if r.Model = cmp.Or(e.model.Model, "english"); baseline == nil {
		return e.writeReport(cmd, r)
	}
	r.Changes, err = r.Compare(baseline, tolerances)
	if err := errors.Join(e.writeReport(cmd, r), err); err != nil {
		return err
	}
	if worse := slices.DeleteFunc(r.Changes, func(c eval.Change) bool { return !c.Regressed }); len(worse) > 0 {
		return fmt.Errorf("%s of %.40q regressed from %.4f to %.4f; regressions in all: %d", worse[0].Metric, worse[0].Section, worse[0].Baseline, worse[0].Value, len(worse))
	}
	cli.Notef(cmd, "no regression against %s", e.baselinePath)
	return nil
}

func (e *evaluator) readTolerances() (_ eval.Tolerances, err error) {
	if len(e.tolerances) > 0 && e.baselinePath == "" {
		return nil, errors.New("--tolerance needs a --baseline")
	}
	tolerances := eval.Tolerances{}
	for name, text := range e.tolerances {
		if tolerances[name], err = strconv.ParseFloat(text, 64); err != nil {
			return nil, fmt.Errorf("the tolerance for %s must be a number, not %q", name, text)
		}
	}
	return tolerances, tolerances.Validate()
}

func (e *evaluator) readBaseline(cmd *cobra.Command, rows []eval.Row) (*eval.Report, error) {
	if e.baselinePath == "" {
		return nil, nil
	}
	data, err := readFile(cmd, e.baselinePath, maxBaselineBytes)
	if err != nil {
		return nil, err
	}
	baseline, err := eval.ParseReport(data)
	if err == nil {
		err = baseline.Covers(rows)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", displayName(e.baselinePath), err)
	}
	return baseline, nil
}
