package queue

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// keepAlive renews the job's record at each heartbeat, and ends the run once the record is gone or is another run's.
func (s *submission) keepAlive(ctx context.Context) error {
	for sleep(ctx, s.own.heartbeat()) {
		current, err := s.record(ctx, s.own.id)
		switch {
		case err != nil:
			return err
		case current == nil:
			return ErrCancelled
		case current.Owner != s.own.Owner:
			return ErrTakenOver
		}
		current.Done, current.Read = s.done.Load(), s.read.Load()
		if s.job.Total != nil {
			current.Total = s.job.Total()
		}
		if err := s.write(ctx, *current); err != nil && !isOutdated(err) { // the next heartbeat finds out why it was
			return err
		}
		if err := s.checkBacklog(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *submission) checkBacklog(ctx context.Context) error {
	work, workErr := s.backlog(ctx, workStream, s.own.id)
	results, resultsErr := s.backlog(ctx, resultStream, s.own.id)
	if err := errors.Join(workErr, resultsErr); errors.Is(err, jetstream.ErrConsumerNotFound) {
		_, err = s.ensureConsumers(ctx) // one that no worker has asked for long has expired
		return err
	} else if err != nil {
		return unlessAbsent(err)
	}
	select {
	case s.idle <- work == backlog{} && results.waiting == 0:
	default:
	}
	return nil
}

// watchWorkers counts the workers that can take the job, and says so when there have been none for a while.
func (s *submission) watchWorkers(ctx context.Context) error {
	served, done, complained := time.Now(), s.done.Load(), false
	for ok := true; ok; ok = sleep(ctx, min(s.own.heartbeat(), noticeAfter)) {
		workers, err := s.Workers(ctx)
		if err != nil {
			continue // the lost connection has been reported
		}
		able := int64(0)
		for _, w := range workers {
			if w.Model == s.job.Model {
				able++
			}
		}
		s.workers.Store(able)
		var mismatch *string
		if able == 0 {
			mismatch = new(describeMismatch(s.job.Model, workers))
		}
		s.mismatch.Store(mismatch)
		switch {
		case able > 0 || s.done.Load() != done: // a busy worker may reply late
			if complained && able > 0 {
				s.notifyf("a worker has taken the job")
			}
			served, done, complained = time.Now(), s.done.Load(), false
		case time.Since(served) > min(s.own.Lease, noticeAfter):
			s.remindf("no worker can take the job, so it waits; %s", *mismatch)
			complained = true
		}
	}
	return nil
}

// explain adds to the error of the caller's context what the run was waiting for, if anything.
func (s *submission) explain(ended error) error {
	switch mismatch := s.mismatch.Load(); {
	case ended == nil:
	case !s.conn.IsConnected():
		return fmt.Errorf("%w while the connection to the queue was lost", ended)
	case mismatch != nil:
		return fmt.Errorf("%w while no worker could take the job: %s", ended, *mismatch)
	}
	return ended
}
