package queue

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// serveJob takes a job's batches while taking lasts, and works on them while ctx does.
func (w *worker) serveJob(ctx, taking context.Context, job *knownJob) {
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
	for w.workload.wait(taking) {
		pull(taking, consumer, 1, func(m jetstream.Msg) { w.take(ctx, job, m, &held) })
	}
	held.Wait()

	// A report may have been stored after the job's own clean-up.
	ctx, cancel := cleanupContext(ctx, answerTimeout)
	defer cancel()
	if !w.conn.IsConnected() {
		return
	}
	if current, err := w.record(ctx, job.id); current == nil && err == nil {
		_ = w.remove(ctx, job.id) // or else it expires
		w.logf("the job %s has ended", job.id)
	}
}

// take reads a batch, so that it counts against the worker's workload before the next is pulled, and starts on it.
func (w *worker) take(ctx context.Context, job *knownJob, m jetstream.Msg, held *sync.WaitGroup) {
	release := keepLease(m, job)
	var b batch
	if err := w.get(ctx, job.id, m.Headers(), m.Data(), &b); err != nil {
		release()
		w.handBack(ctx, job, m, err)
		return
	}
	finished := w.workload.hold(b.tokens())
	held.Go(func() {
		err := w.work(ctx, job, m, &b)
		release()
		if finished(err == nil); err != nil {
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
		for last := time.Now(); sleep(ctx, minLease/heartbeatsPerLease); { // in short steps, since the lease may shrink
			if time.Since(last) >= job.lease()/heartbeatsPerLease {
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
	isolated := isolatedRun{worker: w, subject: stateSubject(job.id, "trial", b.ID), job: job.id, batch: b}
	if err := isolated.answerRest(ctx, outcomes); err != nil {
		return err
	}
	r := report{Warnings: w.warnings, Rate: w.workload.rate()}
	for _, o := range outcomes {
		r.Outcomes = append(r.Outcomes, *o)
	}
	if err := w.put(ctx, job.id, resultSubject(job.id), r); err != nil {
		return err
	}
	isolated.close(ctx)
	return nil
}

// answerTogether lets the rows share passes with each other and with other batches. It leaves out those that fail.
func (w *worker) answerTogether(ctx context.Context, b *batch, outcomes []*outcome) {
	w.alone.RLock()
	defer w.alone.RUnlock()
	var rows sync.WaitGroup
	for i, t := range b.Tasks {
		rows.Go(func() { outcomes[i], _ = w.answer(ctx, b, t) }) // it is met again in isolation
	}
	rows.Wait()
}
