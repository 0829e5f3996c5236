package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/eval"
	"github.com/layago/laya-go/laya"
)

// notForCalibrating are flags that would make the logits, or what is reported of them, depend on the old temperatures.
var notForCalibrating = []string{"long", "min-confidence"}

// calibrator holds the flags of calibrate.
type calibrator struct {
	*labelledRun
	model      *cli.ModelFlags
	fit        eval.FitOptions
	outputPath string
}

func newCalibrateCommand() *cobra.Command {
	c := &calibrator{}
	cmd := &cobra.Command{
		Use:   "calibrate --input FILE --output FILE [--schema FILE | --questions FILE | --preset NAME]",
		Short: "Fit confidences and thresholds on labelled rows",
		Long: `Fit temperatures on half of the labelled rows. On the other half, report calibration before and after, and find for each
field a minimum confidence that keeps the error among accepted answers under --max-error. Apply the file with --calibration.`,
		Example: `  laya calibrate --schema examples/ticket.schema.json --input labelled.csv --max-error 0.02 --output calibration.json
  laya eval --schema examples/ticket.schema.json --input new.csv --calibration calibration.json --min-confidence fitted`,
		Args: cobra.NoArgs,
		RunE: c.run,
	}
	c.labelledRun = addLabelledFlags(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&c.outputPath, "output", "o", "", "write the calibration to `FILE`")
	flags.Float64Var(&c.fit.MaxError, "max-error", 0.05, "the `SHARE` of accepted answers that may be wrong; with 0, fit no thresholds, and temperatures on all rows")
	flags.Float64Var(&c.fit.Assurance, "assurance", eval.DefaultAssurance, "the `PROBABILITY` that a threshold keeps that promise")
	flags.BoolVar(&c.fit.ByBucket, "by-bucket", false, "fit a threshold for each type and number of options, and not for each field")
	flags.BoolVar(&c.fit.ByLanguage, "by-language", false, "also fit temperatures for each language")
	flags.BoolVar(&c.fit.Binning, "binning", false, "also fit histogram binning")
	flags.Float64Var(&c.fit.HoldOut, "hold-out", eval.DefaultHoldOut, "the `SHARE` of rows that test the fit and the thresholds")
	flags.Uint64Var(&c.fit.Seed, "seed", 0, "picks the held-out rows")
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	cobra.CheckErr(cmd.MarkFlagFilename("output", "json"))
	for _, name := range notForCalibrating {
		cobra.CheckErr(flags.MarkHidden(name))
	}
	c.model = cli.AddModelFlags(cmd)
	// Either precision decides at a threshold as exact does, so exact's logits are the ones to fit.
	c.model.Precision, cmd.Flag("precision").DefValue = laya.Exact.String(), laya.Exact.String()
	return cmd
}

func (c *calibrator) check(cmd *cobra.Command) error {
	for _, name := range notForCalibrating {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s cannot be used while calibrating", name)
		}
	}
	if c.fit.HoldOut == 0 || c.fit.Assurance == 0 || c.outputPath == "" {
		return errors.New("--hold-out and --assurance must be above 0, and --output must name a file")
	}
	return cmp.Or(c.fit.Validate(), c.checkOutputs(c.outputPath))
}

func (c *calibrator) run(cmd *cobra.Command, _ []string) error {
	if err := c.check(cmd); err != nil {
		return err
	}
	rows, err := c.readRows(cmd)
	if err != nil {
		return err
	}
	agent, err := c.model.Load(cmd)
	if err != nil {
		return err
	}
	defer agent.Close()
	start, err := agent.Calibration()
	if err != nil {
		return err
	}
	outcomes, err := c.answer(cmd, agent, &c.model.Warnings, rows)
	if err != nil {
		return err
	}
	fitted, r, err := eval.Calibrate(outcomes, start, c.fit)
	if err != nil {
		return err
	}
	if err := writeJSON(cmd, c.outputPath, fitted); err != nil {
		return err
	}
	if err := c.writeReport(cmd, r); err != nil {
		return err
	}
	usage := "--calibration " + c.outputPath
	if fitted.MinConfidence != nil {
		usage += " --min-confidence fitted\nin a request, that is \"min_confidence\": " + fitted.MinConfidence.String()
	}
	cli.Notef(cmd, "apply it with %s", usage)
	return nil
}
