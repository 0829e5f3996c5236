package queue

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// All jobs share three streams. A job has a subject in each, and a consumer named by its id on the first two.
// Subjects hold only ids made here, never a user's text.
const (
	workStream   = "LAYA_WORK"    // laya.work.JOB: batches of rows, until their results are stored
	resultStream = "LAYA_RESULTS" // laya.result.JOB: their results, until the submitter has passed them on
	stateStream  = "LAYA_STATE"   // laya.state.JOB.job, .trial.BATCH (failed attempts) and .part.MESSAGE.N: the last message of each

	discoverySubject = "laya.workers" // every worker replies
	changedSubject   = "laya.changed" // a job began or ended

	usualReplicas = 3
	// peersWait is how long the servers of a new cluster get to meet, before it is taken to be a small one.
	peersWait  = 10 * time.Second
	maxPullers = 16384
	pullWait   = time.Second
)

func workSubject(job string) string   { return "laya.work." + job }
func resultSubject(job string) string { return "laya.result." + job }

func stateSubject(job string, tokens ...string) string {
	return "laya.state." + job + "." + strings.Join(tokens, ".")
}

func newID() string { return strings.ToLower(rand.Text()[:16]) }

// stream returns a handle, which holds no more than the name and so outlasts the stream's being made again.
func (c *Client) stream(ctx context.Context, name string) (jetstream.Stream, error) {
	if s, known := c.streams.Load(name); known {
		return s.(jetstream.Stream), nil
	}
	s, err := c.js.Stream(ctx, name)
	if err == nil {
		c.streams.Store(name, s)
	}
	return s, err
}

func (c *Client) ensureStreams(ctx context.Context) error {
	replicas := cmp.Or(c.config.Replicas, usualReplicas)
	for _, want := range []jetstream.StreamConfig{
		{Name: workStream, Subjects: []string{workSubject("*")}, Retention: jetstream.WorkQueuePolicy},
		{Name: resultStream, Subjects: []string{resultSubject("*")}, Retention: jetstream.WorkQueuePolicy},
		{Name: stateStream, Subjects: []string{stateSubject("*", ">")}, MaxMsgsPerSubject: 1},
	} {
		for started := time.Now(); ; {
			want.Replicas = replicas
			err := c.retry(ctx, func(ctx context.Context) error { return c.ensureStream(ctx, want) })
			mayShrink := c.config.Replicas == 0 && replicas > 1
			if err == nil {
				break
			} else if mayShrink && hasCode(err, codeNotClustered) {
				replicas = 1
			} else if !mayShrink || !hasCode(err, codeNoPeers) || !sleep(ctx, retryPause) {
				return fmt.Errorf("cannot set up the stream %s: %w", want.Name, err)
			} else if time.Since(started) > peersWait {
				replicas--
				c.notifyf("too few servers are up for %d replicas, so trying %d, which will not outlast the loss of one", replicas+1, replicas)
			}
		}
	}
	return nil
}

// ensureStream creates a stream, or changes of one that exists only what the client's Config sets.
func (c *Client) ensureStream(ctx context.Context, want jetstream.StreamConfig) error {
	s, err := c.js.Stream(ctx, want.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		want.MaxAge = cmp.Or(c.config.Expiry, DefaultExpiry)
		if _, err = c.js.CreateStream(ctx, want); errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
			return nil // by another submitter, just now
		}
		return err
	} else if err != nil {
		return err
	}
	has := s.CachedInfo().Config
	want = has
	want.Replicas, want.MaxAge = cmp.Or(c.config.Replicas, has.Replicas), cmp.Or(c.config.Expiry, has.MaxAge)
	if want.Replicas != has.Replicas || want.MaxAge != has.MaxAge {
		want.Duplicates = 0 // the default, which fits within MaxAge
		_, err = c.js.UpdateStream(ctx, want)
	}
	return err
}

// ensureConsumer makes a job's consumer, which gets as many replicas as its stream.
//
// Deliveries are not limited, since a restart or an election also counts as one: isolated attempts bound a row's retries.
// Nor are unacknowledged messages, which the submitter's window bounds: a limit could hold back the one that it waits for.
func (c *Client) ensureConsumer(ctx context.Context, stream, subject, job string, lease time.Duration) (consumer jetstream.Consumer, _ error) {
	err := c.retry(ctx, func(ctx context.Context) error {
		s, err := c.js.Stream(ctx, stream)
		if err != nil {
			return err
		}
		consumer, err = s.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
			Durable: job, FilterSubject: subject, AckPolicy: jetstream.AckExplicitPolicy, AckWait: lease,
			MaxDeliver: -1, MaxAckPending: -1, MaxWaiting: maxPullers, InactiveThreshold: s.CachedInfo().Config.MaxAge,
		})
		return err
	})
	return consumer, err
}

func (c *Client) deleteConsumer(ctx context.Context, stream, job string) error {
	return unlessAbsent(c.retry(ctx, func(ctx context.Context) error { return c.js.DeleteConsumer(ctx, stream, job) }))
}

func (c *Client) purge(ctx context.Context, stream, subject string) error {
	return unlessAbsent(c.retry(ctx, func(ctx context.Context) error {
		s, err := c.stream(ctx, stream)
		if err != nil {
			return err
		}
		return s.Purge(ctx, jetstream.WithPurgeSubject(subject))
	}))
}

// first returns the first message on a subject from a sequence number on, as the stream's leader has it, or nil.
func (c *Client) first(ctx context.Context, stream, subject string, from uint64) (found *jetstream.RawStreamMsg, _ error) {
	err := c.retry(ctx, func(ctx context.Context) error {
		s, err := c.stream(ctx, stream)
		if err == nil {
			found, err = s.GetMsg(ctx, max(from, 1), jetstream.WithGetMsgSubject(subject))
		}
		return err
	})
	return found, unlessAbsent(err)
}

// each visits the messages on a subject, and consumes none.
func (c *Client) each(ctx context.Context, stream, subject string, visit func(*jetstream.RawStreamMsg) error) error {
	for from := uint64(1); ; {
		m, err := c.first(ctx, stream, subject, from)
		if m == nil || err != nil {
			return err
		}
		if err := visit(m); err != nil {
			return err
		}
		from = m.Sequence + 1
	}
}

func unlessAbsent(err error) error {
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.Code == 404 {
		return nil
	}
	return err
}

// pull asks once for up to n messages, and hands each over as it comes. It pauses after a failure, which the next
// pull may outlast. It is never cut short, since a message on its way would then wait out its lease.
func pull(ctx context.Context, consumer jetstream.Consumer, n int, take func(jetstream.Msg)) {
	batch, err := consumer.Fetch(n, jetstream.FetchMaxWait(pullWait))
	if err == nil {
		for m := range batch.Messages() {
			take(m)
		}
		err = batch.Error()
	}
	if err != nil {
		sleep(ctx, retryPause)
	}
}
