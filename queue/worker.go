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
	"github.com/nats-io/nats.go/jetstream"

	"github.com/layago/laya-go/laya"
)

const (
	// DefaultDrain fits within the 30 seconds that Kubernetes allows after SIGTERM.
	DefaultDrain = 20 * time.Second
	// DefaultRowTimeout allows for a machine that reads seven tokens a second.
	DefaultRowTimeout = 10 * time.Minute

	lookEvery = 3 * time.Second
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
	presence presence
	warnings []laya.Warning
	appetite *appetite
	rows     atomic.Int64

	// A trial has the model to itself, so that a row which kills the worker is known.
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
		censusSubject: w.answerCensus,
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

	var shifts sync.WaitGroup
	known := map[string]*knownJob{}
	for ctx.Err() == nil {
		if err := w.look(ctx, working, known, &shifts); c.conn.IsClosed() {
			w.fail(nats.ErrConnectionClosed)
		} else if err != nil && ctx.Err() == nil {
			c.remindf("cannot list the jobs: %v", err)
		}
		select {
		case <-changed:
		case <-time.After(lookEvery):
		case <-ctx.Done():
		}
	}
	defer time.AfterFunc(w.Drain, func() { abort(nil) }).Stop()
	shifts.Wait()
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
		Client: c, Worker: config, model: model, warnings: model.Warnings(), appetite: newAppetite(info.Threads),
		presence: presence{
			Version: formatVersion, Name: config.Name, Source: info.Model, Model: storedIdentity(id), Threads: info.Threads, Kernels: info.Kernels,
		},
	}, nil
}

func (w *worker) answerCensus(m *nats.Msg) {
	p := w.presence
	p.Rows = w.rows.Load()
	if data, err := json.Marshal(p); err == nil {
		_ = m.Respond(data) // there will be another census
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

// look starts to serve each new job that the worker can take, and stops serving those that are gone.
func (w *worker) look(taking, working context.Context, known map[string]*knownJob, shifts *sync.WaitGroup) error {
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
		case job.Model != w.presence.Model:
			w.logf("not taking the job %s (%q), which needs %v", job.id, job.Name, job.Model.public())
		default:
			w.logf("taking the job %s (%q)", job.id, job.Name)
			shifts.Go(func() { w.shift(ctx, taking, k) })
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

// shift takes a job's batches while taking lasts, and works on them while ctx does.
func (w *worker) shift(ctx, taking context.Context, job *knownJob) {
	taking, stop := context.WithCancel(taking)
	defer stop()
	defer context.AfterFunc(ctx, stop)()

	var consumer jetstream.Consumer
	for taking.Err() == nil && consumer == nil {
		if w.retry(taking, func(ctx context.Context) (err error) {
			consumer, err = w.js.Consumer(ctx, workStream, job.id)
			return err
		}) != nil {
			consumer = nil
			sleep(taking, retryPause)
		}
	}
	var held sync.WaitGroup
	for w.appetite.wait(taking) {
		pull(taking, consumer, 1, func(m jetstream.Msg) { w.take(ctx, job, m, &held) })
	}
	held.Wait()

	// A report may have been stored after the job's own clean-up.
	ctx, cancel := afterwards(ctx, answerTimeout)
	defer cancel()
	if !w.conn.IsConnected() {
		return
	}
	if current, err := w.record(ctx, job.id); current == nil && err == nil {
		_ = w.remove(ctx, job.id) // or else it expires
		w.logf("the job %s has ended", job.id)
	}
}

// take reads a batch, so that it counts against the worker's appetite before the next is pulled, and starts on it.
func (w *worker) take(ctx context.Context, job *knownJob, m jetstream.Msg, held *sync.WaitGroup) {
	release := keepLease(m, job)
	var b batch
	if err := w.get(ctx, job.id, m.Headers(), m.Data(), &b); err != nil {
		release()
		w.handBack(ctx, job, m, err)
		return
	}
	digested := w.appetite.eat(b.tokens())
	held.Go(func() {
		err := w.work(ctx, job, m, &b)
		release()
		if digested(err == nil); err != nil {
			w.handBack(ctx, job, m, err)
			return
		}
		w.rows.Add(int64(len(b.Tasks)))
		w.discard(ctx, job.id, m)
	})
}

// keepLease signals progress on a message until it is released.
func keepLease(m jetstream.Msg, job *knownJob) (release func()) {
	ctx, release := context.WithCancel(context.Background())
	go func() {
		for last := time.Now(); sleep(ctx, minLease/beatsPerLease); { // in short steps, since the lease may shrink
			if time.Since(last) >= job.lease()/beatsPerLease {
				last = time.Now()
				_ = m.InProgress() // if many fail, another worker does the batch too
			}
		}
	}()
	return release
}

// handBack gives up a batch. If even that fails, its lease runs out.
func (w *worker) handBack(ctx context.Context, job *knownJob, m jetstream.Msg, cause error) {
	switch {
	case ctx.Err() != nil:
		_ = m.Nak()
	case errors.Is(cause, errUnreadable):
		w.remindf("dropping a batch of the job %s: %v", job.id, cause)
		w.discard(ctx, job.id, m)
	default:
		w.remindf("leaving a batch of the job %s to another worker: %v", job.id, cause)
		_ = m.NakWithDelay(job.lease())
	}
}

// work answers a batch, and returns nil once its report is stored.
func (w *worker) work(ctx context.Context, job *knownJob, m jetstream.Msg, b *batch) error {
	outcomes := make([]*outcome, len(b.Tasks))
	// A batch that comes again may be what killed its last worker.
	if about, err := m.Metadata(); err == nil && about.NumDelivered == 1 {
		w.answerTogether(ctx, b, outcomes)
	}
	t := trial{worker: w, subject: stateSubject(job.id, "trial", b.ID), job: job.id, batch: b}
	if err := t.answerRest(ctx, outcomes); err != nil {
		return err
	}
	r := report{Warnings: w.warnings, Rate: w.appetite.rate()}
	for _, o := range outcomes {
		r.Outcomes = append(r.Outcomes, *o)
	}
	if err := w.put(ctx, job.id, resultSubject(job.id), r); err != nil {
		return err
	}
	t.close(ctx)
	return nil
}

// answerTogether lets the rows share passes with each other and with other batches. It leaves out those that fail.
func (w *worker) answerTogether(ctx context.Context, b *batch, outcomes []*outcome) {
	w.alone.RLock()
	defer w.alone.RUnlock()
	var rows sync.WaitGroup
	for i, t := range b.Tasks {
		rows.Go(func() { outcomes[i], _ = w.answer(ctx, b, t) }) // a trial will meet the error again
	}
	rows.Wait()
}
