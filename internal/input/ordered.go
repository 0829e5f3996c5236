package input

import (
	"context"
	"iter"
)

// InOrder runs work on up to about inFlight items at once, and emits each result as soon as those before it are out.
// It stops at the first error from items or emit, or when ctx ends, even if items is waiting for input.
func InOrder[In, Out any](
	ctx context.Context, items iter.Seq2[In, error], inFlight int, work func(context.Context, In) Out, emit func(Out) error,
) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	pending := make(chan chan Out, inFlight)
	var readErr error
	go func() {
		defer close(pending)
		for item, err := range items {
			if err != nil {
				readErr = err
				return
			}
			result := make(chan Out, 1)
			select {
			case pending <- result:
				go func() { result <- work(ctx, item) }()
			case <-ctx.Done():
				return
			}
		}
	}()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case result, more := <-pending:
			if err := ctx.Err(); err != nil {
				return err
			}
			if !more {
				return readErr
			}
			if err := emit(<-result); err != nil {
				return err
			}
		}
	}
}
