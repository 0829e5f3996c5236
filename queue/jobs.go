package queue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/layago/laya-go/laya"
)

// JobInfo describes a job that is on the queue. Its texts are its submitter's, and may hold anything.
type JobInfo struct {
	ID, Name  string
	Host      string // the submitter's
	Model     laya.Identity
	Started   time.Time
	Seen      time.Time // when its submitter last reported
	Expires   time.Time // unless that happens again; zero for never
	Resumable bool      // it has a [Job.Key]
	Running   bool      // its submitter has reported within a lease

	// Rows that the submitter has passed on, has read, and has in all; the last is 0 if it does not know.
	Done, Read, Total int64
	// Batches of rows that wait for a worker, that workers have, and whose results are stored and not yet passed on.
	Waiting, Working, Answered int64

	Err error // why only the ID and the times are known, such as a [*VersionError]
}

// Jobs lists the jobs that are running or can be resumed, the oldest first.
func (c *Client) Jobs(ctx context.Context) ([]JobInfo, error) {
	ctx, cancel := context.WithTimeout(ctx, operationTimeout)
	defer cancel()
	records, err := c.records(ctx)
	if err != nil || len(records) == 0 {
		return nil, err
	}
	var state *jetstream.StreamInfo
	if err := c.retry(ctx, func(ctx context.Context) error {
		s, err := c.js.Stream(ctx, stateStream)
		if err == nil {
			state = s.CachedInfo()
		}
		return err
	}); err != nil {
		return nil, err
	}
	jobs := make([]JobInfo, len(records))
	for i, r := range records {
		work, workErr := c.backlog(ctx, workStream, r.id)
		results, resultsErr := c.backlog(ctx, resultStream, r.id)
		if err := errors.Join(unlessAbsent(workErr), unlessAbsent(resultsErr)); err != nil {
			return nil, err
		}
		jobs[i] = JobInfo{
			ID: r.id, Name: r.Name, Host: r.Host, Model: r.Model.public(), Started: r.Started, Seen: r.written, Err: r.err, Resumable: r.Key != "",
			Running: state.TimeStamp.Sub(r.written) < r.Lease, // both by the servers' clocks
			Done:    r.Done, Read: r.Read, Total: r.Total,
			Waiting: work.waiting, Working: work.held, Answered: results.waiting + results.held,
		}
		if age := state.Config.MaxAge; age > 0 {
			jobs[i].Expires = r.written.Add(age)
		}
	}
	return jobs, nil
}

// backlog counts a consumer's messages.
type backlog struct{ waiting, held int64 }

func (c *Client) backlog(ctx context.Context, stream, job string) (b backlog, _ error) {
	err := c.retry(ctx, func(ctx context.Context) error {
		consumer, err := c.js.Consumer(ctx, stream, job)
		if err == nil {
			info := consumer.CachedInfo()
			b = backlog{int64(info.NumPending), int64(info.NumAckPending)}
		}
		return err
	})
	return b, err
}

// Cancel removes the job with an ID, and all that is stored for it. Its [Run] ends with [ErrCancelled].
func (c *Client) Cancel(ctx context.Context, id string) error {
	ctx, cancel := context.WithTimeout(ctx, operationTimeout)
	defer cancel()
	// The id goes into a subject only once it is known to be one, so that "*" cancels nothing.
	records, err := c.records(ctx)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(records, func(r record) bool { return r.id == id }) {
		return fmt.Errorf("there is no job %.80q", id)
	}
	return c.end(ctx, id)
}
