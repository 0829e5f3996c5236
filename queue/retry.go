package queue

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// retry repeats an operation, which must be safe to repeat, until it succeeds, is refused for good, or ctx ends.
func (c *Client) retry(ctx context.Context, operation func(context.Context) error) error {
	for started, limit := time.Now(), answerTimeout; ; {
		attempt, cancel := context.WithTimeout(ctx, limit)
		err := operation(attempt)
		cancel()
		if err == nil || isFinal(err) {
			return err
		}
		if errors.Is(err, context.DeadlineExceeded) {
			err, limit = errors.New("JetStream does not answer"), min(limit+time.Second, operationTimeout) // the link may only be slow
		} else if errors.Is(err, nats.ErrReconnectBufExceeded) {
			err = nats.ErrDisconnected
		} else if errors.Is(err, nats.ErrNoResponders) && c.lacksJetStream(ctx) {
			err = errNoJetStream
		}
		if ctx.Err() == nil && time.Since(started) > noticeAfter {
			c.remindf("waiting for the queue: %v", err)
		}
		if !sleep(ctx, retryPause) {
			return err
		}
	}
}

// Codes of JetStream's errors that its client does not name.
const (
	codeNoPeers      jetstream.ErrorCode = 10005
	codeNoStorage    jetstream.ErrorCode = 10047
	codeNotClustered jetstream.ErrorCode = 10074
)

func hasCode(err error, code jetstream.ErrorCode) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && refusal.ErrorCode == code
}

func isFinal(err error) bool {
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		return refusal.Code == 400 || refusal.Code == 404 || hasCode(err, codeNoStorage) || hasCode(err, codeNotClustered) ||
			hasCode(err, jetstream.JSErrCodeJetStreamNotEnabled) || hasCode(err, jetstream.JSErrCodeJetStreamNotEnabledForAccount)
	}
	return errors.Is(err, nats.ErrConnectionClosed) || errors.Is(err, nats.ErrMaxPayload)
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

// cleanupContext returns a context for tidying up, which does not end with ctx.
func cleanupContext(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), limit)
}
