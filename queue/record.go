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

// record is a job as the queue keeps it. Its submitter writes it again at each heartbeat, so it expires once that stops.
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

// A lease is renewed at each heartbeat, so that a few may be missed.
const heartbeatsPerLease = 5

func (r record) heartbeat() time.Duration { return r.Lease / heartbeatsPerLease }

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
