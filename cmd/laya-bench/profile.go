package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/bench"
	"github.com/layago/laya-go/internal/atomicfile"
)

func newProfileCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "profile [WORKLOAD.jsonl...]",
		Short:   "Show where the time goes, by stage and by kernel",
		Example: "  laya-bench profile --cpuprofile cpu.pprof && go tool pprof -top cpu.pprof",
	}
	flags := addSuiteFlags(cmd, 15*time.Second)
	path := cmd.Flags().String("cpuprofile", "", "also write the profile to `FILE`, for go tool pprof")
	return reporting(cmd, func(cmd *cobra.Command, files []string, report *bench.Report) error {
		workloads, err := readWorkloads(files)
		if err == nil && *path != "" {
			err = atomicfile.Check(*path)
		}
		if err != nil {
			return err
		}
		return flags.with(cmd, func(suite bench.Suite) error {
			profile, err := suite.Profile(cmd.Context(), report, workloads...)
			if err != nil || *path == "" {
				return err
			}
			return atomicfile.Write(*path, profile)
		})
	})
}
