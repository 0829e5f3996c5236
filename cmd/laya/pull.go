package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/kernels"
	"github.com/layago/laya-go/laya"
)

func newPullCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pull [MODEL] [--to DIR [--kernels SET]]",
		Short: "Download a model, and print its folder",
		Long: `Download a model into the Hugging Face cache, and print its folder.
With --to, also write a folder that holds all of it, already packed for this kind of CPU,
or for the one whose kernel set --kernels names. ` + "`laya info`" + ` there prints that name.`,
		Example: "  laya pull multilingual\n  laya pull examples/support-desk --to model --kernels dotprod",
		Args:    cobra.MaximumNArgs(1),
	}
	model := cli.AddModelFlags(cmd)
	to := cmd.Flags().String("to", "", "a new or empty `DIR` that will load with no network and no writable disk")
	set := cmd.Flags().String("kernels", "", "the kernel `SET` to pack that folder for: avx2, avx512, neon, dotprod, i8mm, portable...")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 1 {
			if model.Model != "" {
				return errors.New("name the model once, as an argument or with --model")
			}
			model.Model = args[0]
		}
		if *to != "" {
			return export(cmd, model, *to, *set)
		} else if *set != "" {
			return errors.New("--kernels needs --to")
		}
		progress := cli.NewProgress(cmd)
		dir, err := laya.Pull(cmd.Context(), model.Model, laya.WithProgress(progress.Report))
		progress.End()
		if err != nil {
			return err
		}
		return printLine(cmd, []byte(dir))
	}
	return cmd
}

func export(cmd *cobra.Command, model *cli.ModelFlags, dir, set string) error {
	if _, err := kernels.LayoutOf(set); set != "" && err != nil { // before the download and the packing
		return err
	}
	agent, err := model.Load(cmd)
	if err != nil {
		return err
	}
	defer agent.Close()
	if err := agent.ExportFor(cmd.Context(), dir, set); err != nil {
		return err
	}
	return printLine(cmd, []byte(dir))
}
