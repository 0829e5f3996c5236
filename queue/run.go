package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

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
			err = s.supervise(ctx, func(ctx context.Context) error { return newWindow[T](s).run(ctx, rows, yield) })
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
