package laya

import (
	"bytes"
	"context"
	_ "embed" // for the prompts
	"fmt"

	"github.com/layago/laya-go/engine"
)

// The engine calibrates on the even lines and checks itself on the odd ones, so neighbouring lines are of a kind.
//
//go:embed prompts/calibration.jsonl
var calibrationPrompts []byte

// These share no text with the calibration prompts, which fast precision is fitted to.
//
//go:embed prompts/verify.jsonl
var verifyPrompts []byte

// builtInRequests returns a request for each state of the prompts.
func builtInRequests(prompts []byte) ([]Request, error) {
	var requests []Request
	for line := range bytes.Lines(prompts) {
		r, err := ParseRequest(line)
		if err != nil {
			return nil, fmt.Errorf("built-in prompts: %w", err)
		}
		for _, s := range r.States {
			requests = append(requests, NewRequest([]any{s}, r.Questions))
		}
	}
	return requests, nil
}

func (a *Agent) calibrationSequences(ctx context.Context) ([]engine.Sequence, error) {
	requests, err := builtInRequests(calibrationPrompts)
	if err != nil {
		return nil, err
	}
	var sequences []engine.Sequence
	for _, r := range requests {
		more, err := (&job{agent: a, request: r}).sequences(ctx)
		// A refusal means that the model's budget is too small for this many options, so it is never asked such a question.
		if err != nil && !IsRefusal(err) {
			return nil, err
		}
		sequences = append(sequences, more...)
	}
	return sequences, nil
}
