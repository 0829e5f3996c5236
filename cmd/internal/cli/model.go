package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/laya"
)

// modelNames are Laya's own checkpoints.
var modelNames = []string{"english", "multilingual", "typed-decisions"}

// ModelFlags say which model to load, and how.
type ModelFlags struct {
	Model     string
	Precision string
	Threads   int
	Warnings  Warnings

	calibrations calibrationFlag
	routable     bool // the model may be Auto
}

// AddModelFlags gives a command --model, --precision, --threads and --calibration.
func AddModelFlags(cmd *cobra.Command) *ModelFlags {
	m := &ModelFlags{Warnings: Warnings{seen: map[string]bool{}}}
	flags := cmd.Flags()
	flags.StringVarP(&m.Model, "model", "m", "", "a folder, a Hugging Face id, or english (the default), multilingual or typed-decisions")
	flags.StringVar(&m.Precision, "precision", laya.Fast.String(), "fast or exact")
	flags.IntVar(&m.Threads, "threads", 0, "threads to compute on (default: all CPUs)")
	flags.Var(&m.calibrations, "calibration", "use the temperatures in a `FILE` from laya calibrate; with a router, give one for each model")
	cobra.CheckErr(cmd.MarkFlagFilename("calibration", "json"))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("model", m.completeModel))
	Complete(cmd, "precision", laya.Fast.String(), laya.Exact.String())
	Complete(cmd, "threads")
	return m
}

// Complete has the shell offer the values for a flag, and no files.
func Complete(cmd *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

// completeModel offers the names that fit what was typed, or else folders.
func (m *ModelFlags) completeModel(_ *cobra.Command, _ []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	if m.routable && strings.HasPrefix(Auto, typed) {
		names = append(names, Auto)
	}
	for _, name := range modelNames {
		if strings.HasPrefix(name, typed) {
			names = append(names, name)
		}
	}
	if names == nil {
		return nil, cobra.ShellCompDirectiveFilterDirs
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (m *ModelFlags) options(progress *Progress) ([]laya.Option, error) {
	precision, err := laya.ParsePrecision(m.Precision)
	options := []laya.Option{laya.WithPrecision(precision), laya.WithThreads(m.Threads), laya.WithProgress(progress.Report)}
	for _, c := range m.calibrations.files {
		options = append(options, laya.WithCalibration(c))
	}
	return options, err
}

// Load loads the model, with progress and the model's warnings on standard error.
func (m *ModelFlags) Load(cmd *cobra.Command) (*laya.Agent, error) {
	if isDigest(m.Model) {
		return nil, errors.New("a model cannot be loaded by its digest, which only names it to workers, with --nats or --submit-only")
	}
	progress := NewProgress(cmd)
	defer progress.End()
	options, err := m.options(progress)
	if err != nil {
		return nil, err
	}
	agent, err := laya.Load(cmd.Context(), m.Model, options...)
	if err != nil {
		return nil, err
	}
	progress.End()
	Warn(cmd, m.Warnings.Add(agent.Warnings())...)
	return agent, nil
}

// Identify returns the model's identity, without loading it.
func (m *ModelFlags) Identify(cmd *cobra.Command) (laya.Identity, error) {
	progress := NewProgress(cmd)
	defer progress.End()
	options, err := m.options(progress)
	if err != nil {
		return laya.Identity{}, err
	}
	return laya.Identify(cmd.Context(), m.Model, options...)
}

func isDigest(model string) bool { return strings.HasPrefix(strings.ToLower(model), "sha256:") }
