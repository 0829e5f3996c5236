package queue

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/layago/laya-go/laya"
)

const (
	// DefaultLease is how long a worker may be silent before its rows go to another.
	DefaultLease = 10 * time.Second
	// DefaultWindow bounds the bytes of the rows that have been read and not yet passed on, and of their results.
	DefaultWindow = 64 << 20

	minLease     = 500 * time.Millisecond
	maxNameRunes = 200
)

var (
	// ErrCancelled ends the run of a job that was removed from the queue.
	ErrCancelled = errors.New("the job was cancelled, or has expired")
	// ErrTakenOver ends a run once another has resumed its job.
	ErrTakenOver = errors.New("another run has taken the job over")
	// ErrChanged refuses to resume a job with another model or other contents.
	ErrChanged = errors.New("the job was started with another model, input or settings")
)

// Job describes what [Run] is to do. Only the Model is required.
type Job struct {
	Model laya.Identity // only workers that have it take the job
	Name  string        // for people

	// Key makes the job outlast its run: a later run with the same Key resumes it. A job with none ends with its run.
	Key string
	// Contents stands for the input and settings, such as by a digest. Resuming with others gives [ErrChanged].
	// Whatever it says, a stored result is used only for the very request that it answers.
	Contents string
	// Done is how many rows earlier runs have yielded. The rows that are given to this one start after those.
	Done int64
	// Restart discards a job that has the same Key, where it would be resumed.
	Restart bool

	Lease  time.Duration // 0 for [DefaultLease]
	Window int64         // 0 for [DefaultWindow]
	// BatchRows caps the rows in one message. With 0 it is 256, of which only cheap rows get that many.
	BatchRows int
	// Total, if set, tells [Client.Jobs] how many rows there are, or 0 while that is unknown. Another goroutine calls it.
	Total func() int64
}

// Row is a request on its way through the queue, with an item of the caller's that stays in this process.
type Row[T any] struct {
	Item T
	Size int // of the item, in bytes, if that is enough to count towards the window
	// Request must not be changed until the row is back. It can have no hooks and no shortlist.
	Request laya.Request

	Results  []laya.Result  // one for each state
	Warnings []laya.Warning // about the model that answered
	// Err is a refusal, as from an agent, or a [*FailedError]. A row that comes with one keeps its place and is not sent.
	Err error
}

// Run has workers answer the rows, and yields each once, in order. Memory, here and on the queue, does not grow with their
// number.
//
// It waits for as long as ctx lasts for a worker that has the job's model, and for a lost connection. It says why
// within seconds, to [Config.Notify] or else the standard logger. If ctx ends meanwhile, the error wraps ctx's and gives the reason.
//
// An error ends the run, and is the last thing yielded. A row's result stays stored until the loop's body has returned,
// and the job is removed after its last row. The rows are read on another goroutine, which stops at its next row.
func Run[T any](ctx context.Context, c *Client, job Job, rows iter.Seq[Row[T]]) iter.Seq2[Row[T], error] {
	return func(yield func(Row[T], error) bool) {
		s := &submission{Client: c, job: job}
		err := s.open(ctx)
		if err == nil {
			err = s.attend(ctx, func(ctx context.Context) error { return newWindow[T](s).run(ctx, rows, yield) })
		}
		if s.own.id != "" && (err == nil || job.Key == "" || errors.Is(err, ErrCancelled)) {
			s.close(ctx)
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(Row[T]{}, cmp.Or(s.explain(ctx.Err()), err))
		}
	}
}

// errStopped says that the caller left the loop.
var errStopped = errors.New("stopped")

// submission is one run of a job.
type submission struct {
	*Client
	job     Job
	own     record
	results jetstream.Consumer

	// What a resumed job has: rows that are still in the work stream, and how many reports are stored.
	queued map[rowKey]bool
	stored int64

	done, read atomic.Int64
	workers    atomic.Int64           // that can take the job
	mismatch   atomic.Pointer[string] // why no worker could take the job at the last count, if none could
	idle       chan bool              // at each beat: whether the queue has nothing of the job's left to deliver

	background sync.WaitGroup
	fail       context.CancelCauseFunc
}

func hashed(text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
}

func (j *Job) setDefaults() error {
	j.Lease, j.Window, j.BatchRows = cmp.Or(j.Lease, DefaultLease), cmp.Or(j.Window, DefaultWindow), cmp.Or(j.BatchRows, maxBatchRows)
	switch {
	case j.Model.Digest == "":
		return errors.New("the job names no model; laya.Identify returns its identity")
	case j.Lease < minLease:
		return fmt.Errorf("the lease must be at least %v, not %v", minLease, j.Lease)
	case j.Window < 0 || j.Done < 0 || j.BatchRows < 0:
		return errors.New("the job's Window, BatchRows and Done cannot be negative")
	}
	return nil
}

// open creates the job, or takes it over.
func (s *submission) open(ctx context.Context) error {
	if err := s.job.setDefaults(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*patience)
	defer cancel()
	if err := s.ensureStreams(ctx); err != nil {
		return err
	}
	host, _ := os.Hostname() // it is only shown
	own := record{
		id: newID(), Name: fmt.Sprintf("%.*s", maxNameRunes, s.job.Name), Key: hashed(s.job.Key), Contents: hashed(s.job.Contents),
		Model: storedIdentity(s.job.Model), Lease: s.job.Lease, Owner: newID(), Host: host, Started: time.Now().UTC(),
		Done: s.job.Done, Read: s.job.Done,
	}
	earlier, err := s.findEarlier(ctx, own)
	if err != nil {
		return err
	} else if earlier != nil {
		own.id, own.Started = earlier.id, earlier.Started
	}
	s.own = own
	s.done.Store(s.job.Done)
	s.read.Store(s.job.Done)
	if earlier != nil {
		if err := s.takeStock(ctx); err != nil {
			return err
		}
	}
	// The consumers come before the record, so that a worker which sees the job can pull.
	if s.results, err = s.ensureConsumers(ctx); err != nil {
		return fmt.Errorf("cannot set up the job: %w", err)
	}
	s.stored = int64(s.results.CachedInfo().NumPending)
	defer s.announce()
	return s.claim(ctx)
}

func (s *submission) findEarlier(ctx context.Context, own record) (*record, error) {
	if own.Key == "" {
		return nil, nil
	}
	records, err := s.records(ctx)
	i := slices.IndexFunc(records, func(r record) bool { return r.Key == own.Key })
	switch {
	case err != nil || i < 0:
		return nil, err
	case s.job.Restart:
		return nil, s.end(ctx, records[i].id)
	case records[i].Model != own.Model || records[i].Contents != own.Contents:
		return nil, ErrChanged
	}
	return &records[i], nil
}

// takeStock notes the rows that an earlier run left with the workers, and has all stored reports delivered anew.
// Work is read first: a batch that is missed there had its report stored by then.
func (s *submission) takeStock(ctx context.Context) error {
	s.queued = map[rowKey]bool{}
	err := s.each(ctx, workStream, workSubject(s.own.id), func(m *jetstream.RawStreamMsg) error {
		var b batch
		if err := s.get(ctx, s.own.id, m.Header, m.Data, &b); err != nil && !errors.Is(err, errUnreadable) {
			return fmt.Errorf("cannot resume the job: %w", err)
		}
		for _, t := range b.Tasks {
			s.queued[t.Key] = true
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.deleteConsumer(ctx, resultStream, s.own.id)
}

func (s *submission) ensureConsumers(ctx context.Context) (results jetstream.Consumer, _ error) {
	id := s.own.id
	if _, err := s.ensureConsumer(ctx, workStream, workSubject(id), id, s.own.Lease); err != nil {
		return nil, err
	}
	return s.ensureConsumer(ctx, resultStream, resultSubject(id), id, s.own.Lease)
}

// claim writes the record over whichever is there.
func (s *submission) claim(ctx context.Context) error {
	for {
		own := s.own
		if current, err := s.record(ctx, own.id); err != nil {
			return err
		} else if current != nil {
			own.revision = current.revision
		}
		if err := s.write(ctx, own); !isOutdated(err) {
			return err
		}
	}
}

// attend runs a function while the job is kept alive and watched. The first failure of any of them ends all.
func (s *submission) attend(ctx context.Context, run func(context.Context) error) error {
	ctx, s.fail = context.WithCancelCause(ctx)
	defer s.background.Wait()
	defer s.fail(nil)
	s.idle = make(chan bool, 1)
	s.spawn(func() error { return s.keepAlive(ctx) })
	s.spawn(func() error { return s.watchWorkers(ctx) })
	return run(ctx)
}

func (s *submission) spawn(f func() error) {
	s.background.Go(func() {
		if err := f(); err != nil {
			s.fail(err)
		}
	})
}

func (s *submission) close(ctx context.Context) {
	limit := patience
	if ctx.Err() != nil {
		limit = answerTimeout // someone is waiting to stop
	}
	ctx, cancel := afterwards(ctx, limit)
	defer cancel()
	if err := s.end(ctx, s.own.id); err != nil {
		s.notifyf("the job %s could not be removed from the queue, and will expire: %v", s.own.id, err)
	}
}
