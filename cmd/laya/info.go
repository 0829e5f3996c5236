package main

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/kernels"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/weights"
)

func newInfoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "info [--model MODEL]",
		Short: "Show the CPU, the kernels and the cache, and with --model how that model runs",
		Args:  cobra.NoArgs,
	}
	model := cli.AddModelFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		if err := describeMachine(table, cmp.Or(model.Threads, runtime.GOMAXPROCS(0))); err != nil {
			return err
		}
		if cmd.Flags().Changed("model") {
			agent, err := model.Load(cmd)
			if err != nil {
				return err
			}
			defer agent.Close()
			identity, err := agent.Identity()
			if err != nil {
				return err
			}
			fmt.Fprintf(table, "digest\t%s\n", identity.Digest)
			describeModel(table, agent.Info())
		}
		return table.Flush()
	}
	return cmd
}

func describeMachine(w io.Writer, threads int) error {
	set, err := kernels.Select()
	if err != nil {
		return err
	}
	var available []string
	for _, s := range kernels.Available() {
		available = append(available, s.Name)
	}
	cache := weights.DefaultCache()
	entries, err := cache.List()
	contents := summarise(entries)
	if err != nil {
		contents = err.Error()
	}
	fmt.Fprintf(w, "version\t%s\ncpu\t%s\nthreads\t%d\n", version(), kernels.CPU(), threads)
	fmt.Fprintf(w, "kernels\t%s (available: %s)\n", set.Name, strings.Join(available, ", "))
	fmt.Fprintf(w, "cache\t%s: %s\n", cmp.Or(cache.Dir, "in memory"), contents)
	return nil
}

func describeModel(w io.Writer, info laya.Info) {
	fmt.Fprintf(w, "precision\t%v\nmax_len\t%d\nhead_max_len\t%d\n", info.Precision, info.MaxLen, info.HeadMaxLen)
	if info.Precision != laya.Fast {
		return
	}
	p := info.Packing
	fmt.Fprintf(w, "packed\t%s\nlogit tolerance\t%.3g\n", cmp.Or(p.Path, "in memory"), p.Tolerance)
	fmt.Fprintf(w, "kept exact\t%d of %d linear layers %v\n", len(p.KeptExact), p.Linears, p.KeptExact)
}
