package cli

import (
	"github.com/spf13/cobra"

	"github.com/layago/laya-go/laya"
)

// ModelFlags say which model to load, and how.
type ModelFlags struct {
	Model     string
	Precision string
	Threads   int
}

// AddModelFlags gives a command --model, --precision and --threads.
func AddModelFlags(cmd *cobra.Command) *ModelFlags {
	m := &ModelFlags{}
	flags := cmd.Flags()
	flags.StringVarP(&m.Model, "model", "m", "", "a folder, a Hugging Face id, or english (the default), multilingual or typed-decisions")
	flags.StringVar(&m.Precision, "precision", laya.Fast.String(), "fast or exact")
	flags.IntVar(&m.Threads, "threads", 0, "threads to compute on (default: all CPUs)")
	return m
}

// Load loads the model, with progress and the model's warnings on standard error.
func (m *ModelFlags) Load(cmd *cobra.Command) (*laya.Agent, error) {
	precision, err := laya.ParsePrecision(m.Precision)
	if err != nil {
		return nil, err
	}
	progress := NewProgress(cmd)
	agent, err := laya.Load(cmd.Context(), m.Model, laya.WithPrecision(precision), laya.WithThreads(m.Threads), laya.WithProgress(progress.Report))
	progress.End()
	if err != nil {
		return nil, err
	}
	for _, warning := range agent.Warnings() {
		Notef(cmd, "warning: %s", warning)
	}
	return agent, nil
}
