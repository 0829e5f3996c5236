package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/queue"
)

// jobsAction writes rows whose cells tabs separate.
type jobsAction func(cmd *cobra.Command, client *queue.Client, table io.Writer, args []string) error

func newJobsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "jobs [--nats URL]",
		Short: "List, inspect and cancel the jobs on a queue",
		Args:  cobra.NoArgs,
	}
	url := addQueueURLFlag(cmd)
	run := func(action jobsAction) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, args []string) error {
			client, err := connect(cmd, url(), queue.Config{})
			if err != nil {
				return err
			}
			defer client.Close()
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			return cmp.Or(action(cmd, client, table, args), table.Flush())
		}
	}
	cmd.RunE = run(listJobs)
	cmd.AddCommand(
		&cobra.Command{Use: "list", Short: "List the jobs", Args: cobra.NoArgs, RunE: run(listJobs)},
		&cobra.Command{Use: "inspect JOB", Short: "Describe a job, given its id or name", Args: cobra.ExactArgs(1), RunE: run(inspectJob)},
		&cobra.Command{Use: "cancel JOB", Short: "Stop a job, and remove all that is stored for it", Args: cobra.ExactArgs(1), RunE: run(cancelJob)},
		&cobra.Command{Use: "workers", Short: "List the workers that are connected", Args: cobra.NoArgs, RunE: run(listWorkers)},
	)
	return cmd
}

// printCells keeps other users' text within its cell.
func printCells(table io.Writer, cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = onOneLine.Replace(cli.Printable(fmt.Sprint(cell)))
	}
	fmt.Fprintln(table, strings.Join(texts, "\t"))
}

func jobState(j queue.JobInfo) string {
	switch {
	case j.Err != nil:
		return "unreadable"
	case j.Running:
		return "running"
	}
	return "abandoned"
}

func jobProgress(j queue.JobInfo) string {
	if j.Total > 0 {
		return fmt.Sprintf("%d of %d", j.Done, j.Total)
	}
	return fmt.Sprint(j.Done)
}

func moment(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.Local().Format(time.DateTime)
}

func listJobs(cmd *cobra.Command, client *queue.Client, table io.Writer, _ []string) error {
	jobs, err := client.Jobs(cmd.Context())
	if err != nil {
		return err
	}
	printCells(table, "ID", "STATE", "ROWS", "STARTED", "NAME")
	for _, j := range jobs {
		printCells(table, j.ID, jobState(j), jobProgress(j), moment(j.Started), j.Name)
	}
	return nil
}

func findJob(cmd *cobra.Command, client *queue.Client, idOrName string) (queue.JobInfo, error) {
	jobs, err := client.Jobs(cmd.Context())
	if err != nil {
		return queue.JobInfo{}, err
	}
	if i := slices.IndexFunc(jobs, func(j queue.JobInfo) bool { return strings.EqualFold(j.ID, idOrName) }); i >= 0 {
		return jobs[i], nil
	}
	switch jobs = slices.DeleteFunc(jobs, func(j queue.JobInfo) bool { return j.Name != idOrName }); len(jobs) {
	case 0:
		return queue.JobInfo{}, fmt.Errorf("there is no job %.80q; laya jobs lists them", idOrName)
	case 1:
		return jobs[0], nil
	}
	return queue.JobInfo{}, fmt.Errorf("%d jobs are named %.80q; give an id", len(jobs), idOrName)
}

func inspectJob(cmd *cobra.Command, client *queue.Client, table io.Writer, args []string) error {
	j, err := findJob(cmd, client, args[0])
	if err != nil {
		return err
	} else if j.Err != nil {
		return fmt.Errorf("the job %s: %w", j.ID, j.Err)
	}
	workers, err := client.Workers(cmd.Context())
	able := slices.DeleteFunc(slices.Clone(workers), func(w queue.WorkerInfo) bool { return w.Model != j.Model })
	for _, row := range [][2]any{
		{"id", j.ID}, {"name", j.Name}, {"state", jobState(j)}, {"submitted from", j.Host},
		{"model", j.Model.Digest}, {"precision", j.Model.Precision}, {"calibration", cmp.Or(j.Model.Calibration, "none")},
		{"started", moment(j.Started)}, {"last heard from", moment(j.Seen)}, {"expires if silent", moment(j.Expires)},
		{"rows written", jobProgress(j)}, {"rows read", j.Read},
		{"batches", fmt.Sprintf("%d waiting, %d with workers, %d answered", j.Waiting, j.Working, j.Answered)},
		{"workers", fmt.Sprintf("%d of %d can take it", len(able), len(workers))},
	} {
		printCells(table, row[:]...)
	}
	return err
}

func cancelJob(cmd *cobra.Command, client *queue.Client, table io.Writer, args []string) error {
	j, err := findJob(cmd, client, args[0])
	if err != nil {
		return err
	}
	if err := client.Cancel(cmd.Context(), j.ID); err != nil {
		return err
	}
	printCells(table, "cancelled "+j.ID)
	return nil
}

func listWorkers(cmd *cobra.Command, client *queue.Client, table io.Writer, _ []string) error {
	workers, err := client.Workers(cmd.Context())
	if err != nil {
		return err
	}
	printCells(table, "NAME", "THREADS", "KERNELS", "ROWS", "SOURCE", "MODEL")
	for _, w := range workers {
		printCells(table, w.Name, w.Threads, w.Kernels, w.Rows, w.Source, w.Model)
	}
	return nil
}
