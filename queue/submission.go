package queue

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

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
	idle       chan bool              // at each heartbeat: whether the queue has nothing of the job's left to deliver

	background sync.WaitGroup
	fail       context.CancelCauseFunc
}

func hashed(text string) string {
	if text == "" {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
}

// open creates the job, or takes it over.
func (s *submission) open(ctx context.Context) error {
	if err := s.job.setDefaults(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*operationTimeout)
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
		if err := s.loadEarlierRun(ctx); err != nil {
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

// loadEarlierRun notes the rows that an earlier run left with the workers, and has all stored reports delivered anew.
// Work is read first: a batch that is missed there had its report stored by then.
func (s *submission) loadEarlierRun(ctx context.Context) error {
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

// supervise runs a function while the job is kept alive and watched. The first failure of any of them ends all.
func (s *submission) supervise(ctx context.Context, run func(context.Context) error) error {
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
	limit := operationTimeout
	if ctx.Err() != nil {
		limit = answerTimeout // someone is waiting to stop
	}
	ctx, cancel := cleanupContext(ctx, limit)
	defer cancel()
	if err := s.end(ctx, s.own.id); err != nil {
		s.notifyf("the job %s could not be removed from the queue, and will expire: %v", s.own.id, err)
	}
}
