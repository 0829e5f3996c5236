package queue

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/layago/laya-go/laya"
)

const (
	maxAttempts   = 3
	timeoutTokens = 4096
	maxCauseRunes = 300
	diedCause     = "its worker died"
)

// strike counts the attempts at a row that were begun and did not answer it.
type strike struct {
	Attempts int    `json:"attempts"`
	Cause    string `json:"cause"`
}

// A trial answers rows one at a time, with nothing else in the model, and stores a strike against each before it starts.
// So only what happens during a row's own attempts counts against it: not its neighbours, nor how often it was delivered.
type trial struct {
	*worker
	job, subject string
	batch        *batch
	strikes      map[int64]strike // by the row's index; nil unless the trial was needed
}

// answerRest fills in the outcomes that are missing.
func (t *trial) answerRest(ctx context.Context, outcomes []*outcome) error {
	if ctx.Err() != nil || !slices.Contains(outcomes, nil) {
		return ctx.Err()
	}
	t.alone.Lock()
	defer t.alone.Unlock()
	if err := t.checkModel(ctx); err != nil {
		return err
	}
	stored, err := t.first(ctx, stateStream, t.subject, 0)
	if err != nil {
		return err
	}
	t.strikes = map[int64]strike{}
	if stored != nil {
		if err := checkVersion(stored.Header); isNewer(err) {
			return err
		}
		_ = json.Unmarshal(stored.Data, &t.strikes) // damaged ones only allow more attempts
	}
	for i, task := range t.batch.Tasks {
		for outcomes[i] == nil {
			if outcomes[i], err = t.attempt(ctx, task); err != nil {
				return err
			}
		}
	}
	return nil
}

// attempt returns no outcome if the row failed and may be tried again.
func (t *trial) attempt(ctx context.Context, task task) (*outcome, error) {
	index := task.Key.Index
	before := t.strikes[index]
	if before.Attempts >= maxAttempts {
		failure := &FailedError{before.Attempts, before.Cause}
		t.notifyf("row %d of the job %s was %v", index+1, t.job, failure)
		return &outcome{Key: task.Key, Failure: failure}, nil
	}
	t.strikes[index] = strike{before.Attempts + 1, diedCause}
	var o *outcome
	err := t.save(ctx)
	if err == nil {
		if o, err = t.answer(ctx, t.batch, task); err != nil && ctx.Err() == nil {
			t.strikes[index] = strike{before.Attempts + 1, fmt.Sprintf("%.*s", maxCauseRunes, err.Error())}
			if err := t.save(ctx); err != nil {
				return nil, err
			}
			return nil, t.checkModel(ctx)
		}
	}
	if err != nil { // the worker is stopping, which is not the row's doing
		t.strikes[index] = before
		ctx, cancel := afterwards(ctx, time.Second)
		defer cancel()
		_ = t.save(ctx)
		return nil, err
	}
	delete(t.strikes, index) // stored with the next row's strike, if the report does not come first
	return o, nil
}

func (t *trial) save(ctx context.Context) error {
	data, err := json.Marshal(t.strikes)
	if err != nil {
		return err
	}
	return t.publish(ctx, versioned(t.subject, data))
}

func (t *trial) close(ctx context.Context) {
	if t.strikes != nil {
		_ = t.purge(ctx, stateStream, t.subject) // or else they go with the job
	}
}

// probe is a request that any model answers.
var probe = batch{
	Asks:  []ask{{Questions: laya.Questions{laya.Noul("probe", "Is it?")}}},
	Tasks: []task{{States: []state{{Text: "Yes."}}}},
}

// checkModel stops a worker whose model fails whatever it is asked, before it blames that on rows.
func (w *worker) checkModel(ctx context.Context) error {
	_, err := w.answer(ctx, &probe, probe.Tasks[0])
	if err != nil && ctx.Err() == nil {
		w.fail(fmt.Errorf("the model no longer answers: %w", err))
	}
	return err
}

// answer returns a row's results or its refusal. Anything else, even a panic or a call that never returns, is an error.
func (w *worker) answer(ctx context.Context, b *batch, t task) (*outcome, error) {
	request, err := b.request(t)
	if err != nil {
		return nil, err
	}
	limit := time.Duration(min(float64(w.RowTimeout)*float64(1+t.Tokens/timeoutTokens), math.MaxInt64/2))
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	type reply struct {
		results []laya.Result
		err     error
	}
	replies := make(chan reply, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				replies <- reply{err: fmt.Errorf("panic: %v", cause)}
			}
		}()
		results, err := w.model.Do(ctx, request)
		replies <- reply{results, err}
	}()
	select {
	case r := <-replies:
		if r.err == nil || laya.IsRefusal(r.err) {
			return new(answered(t.Key, request, r.results, r.err)), nil
		} else if ctx.Err() == nil {
			return nil, r.err
		}
	case <-ctx.Done():
	}
	return nil, fmt.Errorf("no answer within %v", limit)
}
