package laya

import (
	"context"
	"iter"
	"sync"

	"github.com/layago/laya-go/schema"
)

// streamAhead is enough short requests to fill the engine's next pass while it works on one.
const streamAhead = 64

// Stream calls answer on up to 64 items at once, so that their calls share passes through the model, and yields each
// outcome as soon as those before it are out. Memory does not grow with the number of items.
//
// An item's error is yielded in its place, and the stream goes on. If ctx ends, its error is the last thing yielded.
// No call of answer outlasts the loop. The items are read on another goroutine, which stops at its next item.
func Stream[In, Out any](ctx context.Context, items iter.Seq[In], answer func(context.Context, In) (Out, error)) iter.Seq2[Out, error] {
	type outcome struct {
		out Out
		err error
	}
	return func(yield func(Out, error) bool) {
		var working sync.WaitGroup
		defer working.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()

		incoming := feed(ctx, items)
		var pending []chan outcome
		for ctx.Err() == nil {
			var read <-chan In
			var oldest chan outcome
			if len(pending) < streamAhead {
				read = incoming
			}
			if len(pending) > 0 {
				oldest = pending[0]
			} else if incoming == nil {
				return
			}
			select {
			case item, more := <-read:
				if !more {
					incoming = nil
					continue
				}
				done := make(chan outcome, 1)
				pending = append(pending, done)
				working.Go(func() {
					out, err := answer(ctx, item)
					done <- outcome{out, err}
				})
			case o := <-oldest:
				if pending = pending[1:]; ctx.Err() == nil && !yield(o.out, o.err) {
					return
				}
			case <-ctx.Done():
			}
		}
		var none Out
		yield(none, ctx.Err())
	}
}

// feed reads items on its own goroutine, so that a source that waits for input holds back no outcome.
func feed[T any](ctx context.Context, items iter.Seq[T]) <-chan T {
	fed := make(chan T)
	go func() {
		defer close(fed)
		for item := range items {
			select {
			case fed <- item:
			case <-ctx.Done():
				return
			}
		}
	}()
	return fed
}

// PredictStream is [Agent.Predict] for each state of a [Stream].
func PredictStream[S any](ctx context.Context, d Decider, states iter.Seq[S], questions Questions, options ...CallOption) iter.Seq2[Result, error] {
	return Stream(ctx, states, func(ctx context.Context, state S) (Result, error) {
		return only(d.Do(ctx, NewRequest([]any{state}, questions, options...)))
	})
}

// DecisionStream is [Agent.Decide] for each state of a [Stream].
func DecisionStream[S any](ctx context.Context, d Decider, states iter.Seq[S], s *schema.Schema, options ...CallOption) iter.Seq2[Decision, error] {
	return Stream(ctx, states, func(ctx context.Context, state S) (Decision, error) {
		return only(decide(ctx, d, []any{state}, s, options))
	})
}

// DecideStream is [Decide] for each state of a [Stream].
func DecideStream[T, S any](ctx context.Context, d Decider, states iter.Seq[S], options ...CallOption) iter.Seq2[T, error] {
	return Stream(ctx, states, func(ctx context.Context, state S) (T, error) { return Decide[T](ctx, d, state, options...) })
}
