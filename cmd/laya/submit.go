package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/queue"
	"github.com/layago/laya-go/queue/embedded"
)

// submitFlags send a command's rows to workers.
type submitFlags struct {
	url, hostAddr, name string
	submitOnly          bool
	replicas            int
	lease               time.Duration
}

func addSubmitFlags(cmd *cobra.Command) *submitFlags {
	f, flags := &submitFlags{}, cmd.Flags()
	flags.StringVar(&f.url, "nats", "", "have the workers on the queue at this `URL` answer; commas separate a cluster's")
	flags.StringVar(&f.hostAddr, "host-queue", "", "host a queue at `HOST:PORT`, such as "+embedded.DefaultAddr+", and work on it with any workers that join")
	flags.BoolVar(&f.submitOnly, "submit-only", false, "with --host-queue, load no model and leave the work to others")
	flags.StringVar(&f.name, "job-name", "", "the `NAME` that laya jobs shows (default: the input's)")
	flags.IntVar(&f.replicas, "replicas", 0, "with --nats, how many servers keep each message (default: 3, or all of a smaller cluster)")
	flags.DurationVar(&f.lease, "lease", queue.DefaultLease, "how long a worker may be silent before its rows go to another")
	cli.Complete(cmd, "host-queue", embedded.DefaultAddr)
	for _, name := range []string{"nats", "job-name", "replicas", "lease"} {
		cli.Complete(cmd, name)
	}
	return f
}

// used reports whether a queue is asked for, and refuses the flags that would then have no effect.
func (f *submitFlags) used(cmd *cobra.Command) (bool, error) {
	given := cmd.Flags().Changed
	switch outside, hosted := given("nats"), given("host-queue"); {
	case outside && hosted:
		return false, errors.New("give --nats or --host-queue, not both")
	case outside && f.url == "" || hosted && f.hostAddr == "":
		return false, errors.New("the queue's address is empty")
	case f.submitOnly && !hosted:
		return false, errors.New("--submit-only is for --host-queue")
	case given("replicas") && !outside:
		return false, errors.New("--replicas is for --nats")
	case !outside && !hosted && (given("job-name") || given("lease")):
		return false, errors.New("--job-name and --lease are for a queue; add --nats or --host-queue")
	case given("threads") && (outside || f.submitOnly):
		return false, errors.New("--threads has no effect where only workers compute; give it to laya worker")
	default:
		return outside || hosted, nil
	}
}

// remote is the backend of a queue.
type remote struct {
	cmd    *cobra.Command
	model  *cli.RoutingFlags
	job    queue.Job
	client *queue.Client
	host   *host // nil for an outside queue
}

func (f *submitFlags) open(cmd *cobra.Command, model *cli.RoutingFlags, from *source, output string) (_ backend, err error) {
	if model.Routes() {
		return nil, errors.New("--model auto cannot be used with a queue, where a job has one model; split the input with laya route")
	} else if err := model.CheckUnrouted(); err != nil {
		return nil, err
	}
	r := &remote{cmd: cmd, model: model, job: queue.Job{Name: cmp.Or(f.name, filepath.Base(from.name)), Lease: f.lease}}
	cli.OutliveClosedPipe() // or the job, and a hosted queue's folder, would be left behind
	// The queue comes first, so that a wrong address is found before a download.
	if f.hostAddr == "" {
		r.client, err = connect(cmd, f.url, queue.Config{Replicas: f.replicas})
	} else if r.host, err = startHost(cmd, f.hostAddr, output); err == nil {
		r.client = r.host.client
	}
	if err != nil {
		return nil, err
	}
	if r.host != nil && !f.submitOnly {
		r.job.Model, err = r.host.work(cmd, model.ModelFlags)
	} else {
		r.job.Model, err = model.Identify(cmd)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *remote) Close() error {
	if r.host != nil {
		return r.host.close(r.cmd.Context())
	}
	r.client.Close()
	return nil
}

// check is a job of its own, since the output must not be touched before it.
func (r *remote) check(ctx context.Context, noStates laya.Request) error {
	for row, err := range queue.Run(ctx, r.client, r.job, slices.Values([]queue.Row[any]{{Request: noStates}})) {
		cli.Warn(r.cmd, r.model.Warnings.Add(row.Warnings)...)
		if err := cmp.Or(err, row.Err); err != nil {
			return err
		}
	}
	return nil
}

func (r *remote) answerer(f form, to *sink) answerer {
	return func(ctx context.Context, pending iter.Seq[reply], meter *cli.Meter) iter.Seq2[reply, error] {
		job := r.job
		job.Done, job.Total = int64(to.keptRows), meter.Total.Load
		if to.file != nil {
			job.Key, job.Contents, job.Restart = to.file.Key(), fmt.Sprint(to.job), to.overwritten
		}
		rows := func(yield func(queue.Row[reply]) bool) {
			pending(func(p reply) bool { return yield(r.row(f, p)) })
		}
		return func(yield func(reply, error) bool) {
			for row, err := range r.run(ctx, job, rows) {
				answered := row.Item
				if answered.warnings = row.Warnings; err == nil && answered.Err == nil {
					if answered.results = row.Results; row.Err == nil {
						answered.text, row.Err = f.render(answered.Record, row.Results)
					}
					answered.fail(row.Err)
				}
				if !yield(answered, err) {
					return
				}
			}
		}
	}
}

func (r *remote) row(f form, p reply) queue.Row[reply] {
	// A record holds its text several times over: as read, in cells, and parsed.
	row := queue.Row[reply]{Item: p, Size: 2 * len(p.Text), Err: p.Err}
	for _, cell := range p.Cells {
		row.Size += 2*len(cell) + 128
	}
	if row.Err == nil {
		row.Request, row.Err = f.request(p.Record)
	}
	if row.Err == nil {
		// A worker may know the same model by another name.
		row.Err = row.Request.CheckModel(cmp.Or(r.model.Model, "english"))
		row.Request.Model, row.Request.Task = "", ""
	}
	return row
}

// run starts afresh if the queue's job is not this one. The output's journal has already refused to mix two runs' rows.
func (r *remote) run(ctx context.Context, job queue.Job, rows iter.Seq[queue.Row[reply]]) iter.Seq2[queue.Row[reply], error] {
	return func(yield func(queue.Row[reply], error) bool) {
		for row, err := range queue.Run(ctx, r.client, job, rows) {
			if errors.Is(err, queue.ErrChanged) { // before any row was read
				job.Restart = true
				queue.Run(ctx, r.client, job, rows)(yield)
				return
			} else if !yield(row, err) {
				return
			}
		}
	}
}
