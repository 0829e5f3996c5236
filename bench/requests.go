package bench

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/layago/laya-go/bench/workloads"
	"github.com/layago/laya-go/laya"
)

const (
	seededRequests = 256
	// shortestSequence leaves a few tokens of text after the question, when each byte is a token.
	shortestSequence = 32
)

// usualTokens are those of a request of each built-in workload, roughly, with the English tokenizer.
var usualTokens = map[string]int{"one": 50, "ticket": 132, "long": 512, "batch": 48 * 66}

// workload returns the built-in workload of that name. Seeded weights read a token for each byte, so they get random
// letters that come to as many tokens as the real text does.
func (m *Model) workload(name string) (Workload, error) {
	lines, err := workloads.Lines(name)
	if err != nil {
		return Workload{}, err
	}
	w := Workload{Name: name, Requests: make([]laya.Request, len(lines))}
	for i, line := range lines {
		if w.Requests[i], err = laya.ParseRequest(line); err != nil {
			return Workload{}, fmt.Errorf("built-in workload %s: %w", name, err)
		}
	}
	if m.seeded() {
		questions, states := len(w.Requests[0].Questions), len(w.Requests[0].States)
		tokens := usualTokens[name]
		w.Requests = randomRequests(states, questions, (tokens+states*questions/2)/(states*questions))
	}
	return w, nil
}

// randomRequests have sequences of exactly that many tokens: the text is as long by itself, and is cut.
func randomRequests(states, questions, tokens int) []laya.Request {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	var asked laya.Questions
	for i := range questions {
		asked = append(asked, laya.Choice(fmt.Sprint("q", i), "?", "a", "b", "c"))
	}
	random, requests := rand.New(rand.NewPCG(1, 2)), make([]laya.Request, max(1, seededRequests/states))
	for i := range requests {
		requests[i] = laya.Request{Questions: asked, MaxLen: tokens}
		for range states {
			text := make([]byte, tokens)
			for j := range text {
				text[j] = letters[random.IntN(len(letters))]
			}
			requests[i].States = append(requests[i].States, string(text))
		}
	}
	return requests
}

// ofLength returns requests of one sequence of exactly that many tokens.
func (m *Model) ofLength(tokens int) (Workload, error) {
	if m.seeded() {
		return Workload{"length", randomRequests(1, 1, tokens)}, nil
	}
	long, err := m.workload("long")
	w, question := Workload{Name: "length"}, laya.Choice("team", "Which team?", "billing", "support", "sales")
	for first := range long.Requests {
		var words []string // each is at least a token
		for i := first; len(words) < tokens; i++ {
			words = append(words, strings.Fields(fmt.Sprint(long.Requests[i%len(long.Requests)].States[0]))...)
		}
		text := strings.Join(words[:tokens], " ")
		w.Requests = append(w.Requests, laya.Request{States: []any{text}, Questions: laya.Questions{question}, MaxLen: tokens})
	}
	return w, err
}

// inBatches returns the messages of the workload "batch", so many in each request. They repeat if they are too few.
func (m *Model) inBatches(size int) (Workload, error) {
	batch, err := m.workload("batch")
	if err != nil {
		return Workload{}, err
	}
	var states []any
	for len(states) < size {
		for _, r := range batch.Requests {
			states = append(states, r.States...)
		}
	}
	w, request := Workload{Name: batch.Name}, batch.Requests[0]
	for request.States = range slices.Chunk(states[:len(states)/size*size], size) {
		w.Requests = append(w.Requests, request)
	}
	return w, nil
}
