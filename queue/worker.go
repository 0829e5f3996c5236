package queue

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/layago/laya-go/laya"
)

const (
	// DefaultDrain fits within the 30 seconds that Kubernetes allows after SIGTERM.
	DefaultDrain = 20 * time.Second
	// DefaultRowTimeout allows for a machine that reads seven tokens a second.
	DefaultRowTimeout = 10 * time.Minute

	jobPollInterval = 3 * time.Second
)

// Model is what a worker answers with: a [*laya.Agent], or a type that embeds one.
type Model interface {
	laya.Decider
	Identity() (laya.Identity, error)
	Info() laya.Info
	Warnings() []laya.Warning
}

// Worker sets up [Client.Work]. The zero Worker suits most uses.
type Worker struct {
	Name string // for people; the default is the host's name and the process's id
	// Drain is how long a worker that is stopping goes on with the rows that it holds, before it hands them back.
	// 0 is [DefaultDrain], and less is not at all.
	Drain time.Duration
	// RowTimeout is how long a row may take, for each 4,096 tokens of it, before it counts as hung. 0 is [DefaultRowTimeout].
	RowTimeout time.Duration
	// Quiet leaves out the notices of jobs that begin, end, or need another model.
	Quiet bool
}

type worker struct {
	*Client
	Worker
	model    Model
	status   workerStatus
	warnings []laya.Warning
	workload *workload
	rows     atomic.Int64

	// An isolated row has the model to itself, so that a row which kills the worker is known.
	alone sync.RWMutex
	// fail stops the worker at once.
	fail func(error)
}

// Work answers the rows of all jobs that name the model's identity, until ctx ends. Then it drains, and returns nil.
// It outlasts any loss of the queue. It returns an error if the model itself stops answering, and should then be restarted.
func (c *Client) Work(ctx context.Context, model Model, config Worker) error {
	w, err := c.newWorker(model, config)
	if err != nil {
		return err
	}
	// Rows are taken while ctx lasts, and worked on while working does.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	working, abort := context.WithCancelCause(context.WithoutCancel(ctx))
	defer abort(nil)
	w.fail = func(err error) { abort(err); stop() }

	changed := make(chan struct{}, 1)
	for subject, handle := range map[string]nats.MsgHandler{
		discoverySubject: w.sendStatus,
		changedSubject: func(*nats.Msg) {
			select {
			case changed <- struct{}{}:
			default:
			}
		},
	} {
		subscription, err := c.conn.Subscribe(subject, handle)
		if err != nil {
			return err
		}
		defer func() { _ = subscription.Unsubscribe() }() // it ends with the connection at the latest
	}

	var serving sync.WaitGroup
	known := map[string]*knownJob{}
	for ctx.Err() == nil {
		if err := w.syncJobs(ctx, working, known, &serving); c.conn.IsClosed() {
			w.fail(nats.ErrConnectionClosed)
		} else if err != nil && ctx.Err() == nil {
			c.remindf("cannot list the jobs: %v", err)
		}
		select {
		case <-changed:
		case <-time.After(jobPollInterval):
		case <-ctx.Done():
		}
	}
	defer time.AfterFunc(w.Drain, func() { abort(nil) }).Stop()
	serving.Wait()
	_ = c.conn.FlushTimeout(time.Second) // the last acknowledgements; without them, some rows are done twice
	if err := context.Cause(working); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

func (c *Client) newWorker(model Model, config Worker) (*worker, error) {
	if config.RowTimeout < 0 {
		return nil, fmt.Errorf("the row timeout must be positive, not %v", config.RowTimeout)
	}
	id, err := model.Identity()
	if err != nil {
		return nil, err
	}
	host, _ := os.Hostname() // it is only shown
	config.Name = cmp.Or(config.Name, fmt.Sprintf("%s/%d", host, os.Getpid()))
	config.Drain, config.RowTimeout = cmp.Or(config.Drain, DefaultDrain), cmp.Or(config.RowTimeout, DefaultRowTimeout)
	info := model.Info()
	return &worker{
		Client: c, Worker: config, model: model, warnings: model.Warnings(), workload: newWorkload(info.Threads),
		status: workerStatus{
			Version: formatVersion, Name: config.Name, Source: info.Model, Model: storedIdentity(id), Threads: info.Threads, Kernels: info.Kernels,
		},
	}, nil
}

func (w *worker) sendStatus(m *nats.Msg) {
	p := w.status
	p.Rows = w.rows.Load()
	if data, err := json.Marshal(p); err == nil {
		_ = m.Respond(data) // it will be asked again
	}
}

func (w *worker) logf(format string, args ...any) {
	if !w.Quiet {
		w.notifyf(format, args...)
	}
}

// knownJob is a job that a worker has seen listed.
type knownJob struct {
	id     string
	end    context.CancelFunc
	latest atomic.Pointer[record] // a run that resumes the job may set another lease
}

func (j *knownJob) lease() time.Duration { return max(j.latest.Load().Lease, minLease) }

// syncJobs starts to serve each new job that the worker can take, and stops serving those that are gone.
func (w *worker) syncJobs(taking, working context.Context, known map[string]*knownJob, serving *sync.WaitGroup) error {
	records, err := w.records(taking)
	if err != nil {
		return err
	}
	listed := map[string]bool{}
	for _, job := range records {
		if listed[job.id] = true; known[job.id] != nil {
			known[job.id].latest.Store(&job)
			continue
		}
		ctx, end := context.WithCancel(working)
		k := &knownJob{id: job.id, end: end}
		k.latest.Store(&job)
		switch known[job.id] = k; {
		case job.err != nil:
			w.notifyf("not taking the job %s: %v", job.id, job.err)
		case job.Model != w.status.Model:
			w.logf("not taking the job %s (%q), which needs %v", job.id, job.Name, job.Model.public())
		default:
			w.logf("taking the job %s (%q)", job.id, job.Name)
			serving.Go(func() { w.serveJob(ctx, taking, k) })
		}
	}
	for id, job := range known {
		if !listed[id] {
			job.end()
			delete(known, id)
		}
	}
	return nil
}
