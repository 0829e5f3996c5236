package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/layago/laya-go/laya"
)

// record is a job as the queue keeps it. Its submitter writes it again at each beat, so it expires once that stops.
type record struct {
	Name     string        `json:"name"`
	Key      string        `json:"key,omitempty"` // hashed, as are the contents
	Contents string        `json:"contents,omitempty"`
	Model    identity      `json:"model"`
	Lease    time.Duration `json:"lease_ns"`
	Owner    string        `json:"owner"` // the run that may write this record
	Host     string        `json:"host"`
	Started  time.Time     `json:"started"`
	Done     int64         `json:"done"`
	Read     int64         `json:"read"`
	Total    int64         `json:"total,omitempty"`

	id       string
	revision uint64
	written  time.Time
	err      error // why the rest could not be read
}

// identity is a [laya.Identity] as it is stored.
type identity struct {
	Digest      string `json:"digest"`
	Calibration string `json:"calibration,omitempty"`
	Precision   string `json:"precision"`
}

func storedIdentity(id laya.Identity) identity {
	return identity{id.Digest, id.Calibration, id.Precision.String()}
}

func (id identity) public() laya.Identity {
	precision, _ := laya.ParsePrecision(id.Precision) // another would come with another format
	return laya.Identity{Digest: id.Digest, Calibration: id.Calibration, Precision: precision}
}

// A lease is renewed at each beat, so that a few may be missed.
const beatsPerLease = 5

func (r record) beat() time.Duration { return r.Lease / beatsPerLease }

func readRecord(m *jetstream.RawStreamMsg) record {
	r := record{id: strings.Split(m.Subject, ".")[2], revision: m.Sequence, written: m.Time}
	if r.err = checkVersion(m.Header); r.err == nil {
		r.err = json.Unmarshal(m.Data, &r)
	}
	if r.err == nil && r.Lease < minLease {
		r.err = errUnreadable
	}
	return r
}

// record returns nil if there is no such job.
func (c *Client) record(ctx context.Context, job string) (*record, error) {
	m, err := c.first(ctx, stateStream, stateSubject(job, "job"), 0)
	if m == nil {
		return nil, err
	}
	return new(readRecord(m)), nil
}

// records lists the jobs, the oldest first.
func (c *Client) records(ctx context.Context) ([]record, error) {
	byID := map[string]record{} // one that is written meanwhile is met twice
	err := c.each(ctx, stateStream, stateSubject("*", "job"), func(m *jetstream.RawStreamMsg) error {
		r := readRecord(m)
		byID[r.id] = r
		return nil
	})
	return slices.SortedFunc(maps.Values(byID), func(a, b record) int { return a.Started.Compare(b.Started) }), err
}

// write replaces the revision of the record that was read, or fails.
func (c *Client) write(ctx context.Context, r record) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	m := versioned(stateSubject(r.id, "job"), data)
	m.Header.Set(jetstream.ExpectedLastSubjSeqHeader, fmt.Sprint(r.revision))
	return c.publish(ctx, m)
}

func isOutdated(err error) bool {
	return hasCode(err, jetstream.JSErrCodeStreamWrongLastSequence) || hasCode(err, jetstream.JSErrCodeStreamWrongLastSequenceConstant)
}

// remove deletes all of a job. The record goes first, so that whoever stores more will also see that the job is
// gone, and remove it again.
func (c *Client) remove(ctx context.Context, job string) error {
	if err := c.purge(ctx, stateStream, stateSubject(job, ">")); err != nil {
		return err
	}
	return errors.Join(
		c.deleteConsumer(ctx, workStream, job), c.deleteConsumer(ctx, resultStream, job),
		c.purge(ctx, workStream, workSubject(job)), c.purge(ctx, resultStream, resultSubject(job)),
	)
}

// end removes a job, and tells the workers.
func (c *Client) end(ctx context.Context, job string) error {
	defer c.announce()
	return c.remove(ctx, job)
}

// announce saves workers the wait for their next look at the jobs.
func (c *Client) announce() { _ = c.conn.Publish(changedSubject, nil) }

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
	ctx, cancel := context.WithTimeout(ctx, patience)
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
	ctx, cancel := context.WithTimeout(ctx, patience)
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
