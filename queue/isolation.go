package queue

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

const (
	maxAttempts   = 3
	timeoutTokens = 4096
	maxCauseRunes = 300
	diedCause     = "its worker died"
)

// failedAttempts counts the attempts at a row that were begun and did not answer it.
type failedAttempts struct {
	Attempts int    `json:"attempts"`
	Cause    string `json:"cause"`
}

// An isolatedRun answers rows one at a time, with nothing else in the model, and stores each attempt as failed before it starts.
// So only what happens during a row's own attempts counts against it: not its neighbours, nor how often it was delivered.
type isolatedRun struct {
	*worker
	job, subject string
	batch        *batch
	failures     map[int64]failedAttempts // by the row's index; nil unless a row had to be isolated
}

// answerRest fills in the outcomes that are missing.
func (r *isolatedRun) answerRest(ctx context.Context, outcomes []*outcome) error {
	if ctx.Err() != nil || !slices.Contains(outcomes, nil) {
		return ctx.Err()
	}
	r.alone.Lock()
	defer r.alone.Unlock()
	if err := r.checkModel(ctx); err != nil {
		return err
	}
	stored, err := r.first(ctx, stateStream, r.subject, 0)
	if err != nil {
		return err
	}
	r.failures = map[int64]failedAttempts{}
	if stored != nil {
		if err := checkVersion(stored.Header); isNewer(err) {
			return err
		}
		_ = json.Unmarshal(stored.Data, &r.failures) // damaged ones only allow more attempts
	}
	for i, task := range r.batch.Tasks {
		for outcomes[i] == nil {
			if outcomes[i], err = r.attempt(ctx, task); err != nil {
				return err
			}
		}
	}
	return nil
}

// attempt returns no outcome if the row failed and may be tried again.
func (r *isolatedRun) attempt(ctx context.Context, task task) (*outcome, error) {
	index := task.Key.Index
	before := r.failures[index]
	if before.Attempts >= maxAttempts {
		failure := &FailedError{before.Attempts, before.Cause}
		r.notifyf("row %d of the job %s was %v", index+1, r.job, failure)
		return &outcome{Key: task.Key, Failure: failure}, nil
	}
	r.failures[index] = failedAttempts{before.Attempts + 1, diedCause}
	var o *outcome
	err := r.save(ctx)
	if err == nil {
		if o, err = r.answer(ctx, r.batch, task); err != nil && ctx.Err() == nil {
			r.failures[index] = failedAttempts{before.Attempts + 1, fmt.Sprintf("%.*s", maxCauseRunes, err.Error())}
			if err := r.save(ctx); err != nil {
				return nil, err
			}
			return nil, r.checkModel(ctx)
		}
	}
	if err != nil { // the worker is stopping, which is not the row's doing
		r.failures[index] = before
		ctx, cancel := cleanupContext(ctx, time.Second)
		defer cancel()
		_ = r.save(ctx)
		return nil, err
	}
	delete(r.failures, index) // stored with the next row's attempt, if the report does not come first
	return o, nil
}

func (r *isolatedRun) save(ctx context.Context) error {
	data, err := json.Marshal(r.failures)
	if err != nil {
		return err
	}
	return r.publish(ctx, versioned(r.subject, data))
}

func (r *isolatedRun) close(ctx context.Context) {
	if r.failures != nil {
		_ = r.purge(ctx, stateStream, r.subject) // or else they go with the job
	}
}
