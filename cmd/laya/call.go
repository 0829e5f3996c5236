package main

import (
	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/laya"
)

// callFlags change how each state is answered.
type callFlags struct {
	minConfidence                      *cli.MinConfidence
	maxLen, headMaxLen                 int
	long, tournament, refuseTruncation bool
}

func (c *callFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	c.minConfidence = cli.AddMinConfidence(cmd)
	flags.BoolVar(&c.long, "long", false, "read all of a long text, in overlapping windows")
	flags.BoolVar(&c.refuseTruncation, "refuse-truncation", false, "refuse a text that does not fit, where it would be cut")
	flags.BoolVar(&c.tournament, "tournament", false, "narrow a choice of many options by rounds")
	flags.IntVar(&c.maxLen, "max-len", 0, "tokens for a question and its text together (default: the model's)")
	flags.IntVar(&c.headMaxLen, "head-max-len", 0, "tokens for a question's instructions and options (default: the model's)")
	for _, name := range []string{"max-len", "head-max-len"} {
		cli.Complete(cmd, name)
	}
}

func (c *callFlags) options(cmd *cobra.Command) []laya.CallOption {
	options := []laya.CallOption{laya.WithMaxLen(c.maxLen), laya.WithHeadMaxLen(c.headMaxLen)}
	if cmd.Flags().Changed("min-confidence") {
		options = append(options, laya.WithThresholds(c.minConfidence.Thresholds))
	}
	if c.long {
		options = append(options, laya.WithWindows(laya.Windows{}))
	}
	if c.tournament {
		options = append(options, laya.WithTournament(laya.Tournament{}))
	}
	if c.refuseTruncation {
		options = append(options, laya.WithoutTruncation())
	}
	return options
}
