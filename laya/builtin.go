package laya

import (
	"bytes"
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

func (a *Agent) calibrationSequences() ([]engine.Sequence, error) {
	requests, err := builtInRequests(calibrationPrompts)
	if err != nil {
		return nil, err
	}
	var sequences []engine.Sequence
	for _, r := range requests {
		p, err := a.plan(r)
		if err != nil {
			continue // the model's budget is too small for this many options, so it is never asked such a question
		}
		if sequences, _, err = p.appendSequences(sequences, 0); err != nil {
			return nil, err
		}
	}
	return sequences, nil
}
