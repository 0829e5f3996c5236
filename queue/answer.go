package queue

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/layago/laya-go/laya"
)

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
