package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/weights"
)

func newCacheCommand() *cobra.Command {
	list := func(cmd *cobra.Command, _ []string) error {
		cache := weights.DefaultCache()
		entries, err := cache.List()
		if err != nil {
			return err
		}
		return printEntries(cmd, entries, "in "+cache.Dir)
	}
	cmd := &cobra.Command{
		Use:   "cache",
		Short: "List or prune the packed weights, merged adapters and tokenizers",
		Long: `List or prune what is derived from models and kept in LAYA_CACHE. Whatever is removed is made again when needed.
Downloads are in the Hugging Face cache, which this leaves alone.`,
		Args: cobra.NoArgs,
		RunE: list,
	}
	cmd.AddCommand(&cobra.Command{Use: "list", Short: "List the entries, the last used first", Args: cobra.NoArgs, RunE: list}, newPruneCommand())
	return cmd
}

func newPruneCommand() *cobra.Command {
	var options weights.PruneOptions
	cmd := &cobra.Command{
		Use:     "prune",
		Short:   "Remove the entries whose model is gone or has changed",
		Example: "  laya cache prune --unused 720h",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if options.Unused < 0 {
				return errors.New("--unused must not be negative")
			}
			cache := weights.DefaultCache()
			removed, err := cache.Prune(options)
			return errors.Join(printEntries(cmd, removed, "removed from "+cache.Dir), err)
		},
	}
	cmd.Flags().DurationVar(&options.Unused, "unused", 0, "also remove those not used for this long, such as 720h")
	cmd.Flags().BoolVar(&options.All, "all", false, "remove every entry")
	return cmd
}

func printEntries(cmd *cobra.Command, entries []weights.EntryInfo, where string) error {
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	if len(entries) > 0 {
		fmt.Fprintln(table, "KIND\tSIZE\tLAST USED\tSTATE\tMODEL")
	}
	for _, e := range entries {
		state := "current"
		if e.Stale {
			state = "stale"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", e.Kind, megabytes(e.Size), e.LastUsed.Format(time.DateTime), state, printable(e.Source))
	}
	fmt.Fprintf(table, "%s %s\n", summarise(entries), where)
	return table.Flush()
}

func summarise(entries []weights.EntryInfo) string {
	var size int64
	for _, e := range entries {
		size += e.Size
	}
	noun := "entries"
	if len(entries) == 1 {
		noun = "entry"
	}
	return fmt.Sprintf("%d %s (%s)", len(entries), noun, megabytes(size))
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.1f MB", float64(bytes)/1e6) }

// printable keeps control codes in a folder's name from the terminal.
func printable(s string) string {
	if strings.ContainsFunc(s, unicode.IsControl) {
		return strconv.Quote(s)
	}
	return s
}
