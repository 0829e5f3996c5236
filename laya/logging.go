package laya

import (
	"context"
	"errors"
	"log/slog"
	"time"
)

// LogHooks logs each call, failure, load and eviction, with counts and times. It logs no state, instruction, label or
// answer, and so not the reason for a refusal, which may quote them. Other errors, your hooks' among them, are logged in full.
func LogHooks(logger *slog.Logger) Hooks {
	return Hooks{
		End: func(ctx context.Context, call *Call) error {
			logger.InfoContext(ctx, "laya answered", append(callAttributes(call), resultAttributes(call.Results)...)...)
			return nil
		},
		Error: func(ctx context.Context, call *Call, err error) {
			switch attributes := callAttributes(call); {
			case IsRefusal(err):
				logger.WarnContext(ctx, "laya refused a request", attributes...)
			case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
				logger.InfoContext(ctx, "laya was interrupted", attributes...)
			default:
				logger.ErrorContext(ctx, "laya failed", append(attributes, "error", err)...)
			}
		},
		Load: func(ctx context.Context, e ModelEvent) {
			logger.InfoContext(ctx, "laya loaded a model", "model", e.Model, "elapsed", e.Elapsed)
		},
		Evict: func(ctx context.Context, e ModelEvent) {
			logger.InfoContext(ctx, "laya unloaded a model", "model", e.Model, "reason", e.Reason)
		},
	}
}

func callAttributes(call *Call) []any {
	return []any{"states", len(call.Request.States), "questions", len(call.Request.Questions), "elapsed", time.Since(call.Started)}
}

func resultAttributes(results []Result) []any {
	var tokens, cached, truncated, abstained int
	models := map[string]int{}
	for _, r := range results {
		if r.Cached {
			cached++
		} else {
			tokens += r.Tokens()
		}
		if r.Truncated() {
			truncated++
		}
		if r.Routing != nil {
			models[r.Routing.Model]++
		}
		for _, a := range r.Answers {
			if a.LowConfidence {
				abstained++
			}
		}
	}
	attributes := []any{"tokens", tokens, "cached", cached, "truncated", truncated, "abstained", abstained}
	if len(models) > 0 {
		attributes = append(attributes, "models", models)
	}
	return attributes
}
