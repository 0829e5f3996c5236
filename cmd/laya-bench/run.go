package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/pprof"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/bench"
	"github.com/layago/laya-go/cmd/internal/cli"
)

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "run --workload FILE...",
		Short:   "Time each workload, a file with one request on each line, and print a line of JSON for it",
		Example: "  laya-bench run --model examples/support-desk --threads 2 --workload workloads/*.jsonl",
	}
	model := cli.AddModelFlags(cmd)
	paths := cmd.Flags().StringArrayP("workload", "w", nil, "a JSON Lines `FILE` of requests; more may follow it")
	rounds := cmd.Flags().Int("rounds", 3, "timed passes over each file, after one to warm up")
	profile := cmd.Flags().String("cpuprofile", "", "write a CPU profile of the passes to `FILE`")
	cobra.CheckErr(cmd.MarkFlagRequired("workload"))
	cmd.RunE = func(cmd *cobra.Command, more []string) (err error) {
		if *rounds < 1 {
			return errors.New("--rounds must be at least 1")
		}
		workloads, err := readWorkloads(append(*paths, more...))
		if err != nil {
			return err
		}
		agent, err := model.Load(cmd)
		if err != nil {
			return err
		}
		defer agent.Close()
		stopProfile, err := startProfile(*profile)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, stopProfile()) }()
		for _, w := range workloads {
			for _, request := range w.Requests {
				cli.Warn(cmd, model.Warnings.About(request.Questions...)...)
			}
			timing, err := bench.Run(cmd.Context(), agent, w, *rounds)
			if err != nil {
				return err
			}
			if timing.Rechecked > 0 {
				cli.Notef(cmd, "%s: %d of %d questions were computed again", w.Name, timing.Rechecked, timing.Questions)
			}
			if _, err := fmt.Fprintln(cmd.OutOrStdout(), timing); err != nil {
				return err
			}
		}
		return nil
	}
	return cmd
}

func readWorkloads(paths []string) (workloads []bench.Workload, err error) {
	workloads = make([]bench.Workload, len(paths))
	for i, path := range paths {
		if workloads[i], err = bench.ReadWorkload(path); err != nil {
			return nil, err
		}
	}
	return workloads, nil
}

func startProfile(path string) (stop func() error, err error) {
	if path == "" {
		return func() error { return nil }, nil
	}
	f, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	if err := pprof.StartCPUProfile(f); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return func() error {
		pprof.StopCPUProfile()
		return f.Close()
	}, nil
}
