package bench

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/layago/laya-go/internal/input"
	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
)

// Workload is a named list of requests.
type Workload struct {
	Name     string
	Requests []laya.Request
}

// ReadWorkload reads a file with one request on each line, and names the workload after it.
func ReadWorkload(path string) (Workload, error) {
	f, err := os.Open(path)
	if err != nil {
		return Workload{}, err
	}
	defer f.Close()
	requests, err := input.Collect(f, path, laya.ParseRequest)
	return Workload{Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), Requests: requests}, err
}

// Timing is how long a workload took.
type Timing struct {
	Peer, Workload            string
	Threads, Requests, Tokens int
	Questions, Rechecked      int             // Rechecked of the Questions were computed again
	Rounds                    []time.Duration // of each pass over the whole workload
}

// Run sends the requests one after another: once to warm up, and then rounds times against the clock.
// The times include tokenising, and the guards of fast precision.
func Run(ctx context.Context, agent *laya.Agent, w Workload, rounds int) (Timing, error) {
	if rounds < 1 || len(w.Requests) == 0 {
		return Timing{}, fmt.Errorf("%s: timing needs at least one round and one request", w.Name)
	}
	results, err := Interleave(ctx, Plan{WarmUps: 1, Rounds: rounds}, w.trial(agent))
	if err != nil {
		return Timing{}, err
	}
	info, first := agent.Info(), results[0][0]
	t := Timing{
		Peer: "laya-go-" + info.Precision.String(), Workload: w.Name, Threads: info.Threads, Requests: len(w.Requests),
		Tokens: first.tokens, Questions: first.questions, Rechecked: first.rechecked,
	}
	for _, p := range results[0] {
		t.Rounds = append(t.Rounds, p.elapsed)
	}
	return t, nil
}

// A pass is the sending of a workload's requests, one after another.
type pass struct {
	elapsed                      time.Duration
	latencies                    []time.Duration
	tokens, questions, rechecked int
}

func (w Workload) trial(agent *laya.Agent) Trial[pass] {
	asked := agent.Info().Precision
	return func(ctx context.Context) (p pass, _ error) {
		for i, request := range w.Requests {
			var results []laya.Result
			took, err := Timed(func(ctx context.Context) (err error) {
				results, err = agent.Do(ctx, request)
				return err
			})(ctx)
			if err != nil {
				return p, fmt.Errorf("%s, request %d: %w", w.Name, i+1, err)
			}
			p.elapsed, p.latencies = p.elapsed+took, append(p.latencies, took)
			p.count(results, asked)
		}
		return p, nil
	}
}

func (p *pass) count(results []laya.Result, asked laya.Precision) {
	for _, result := range results {
		p.tokens += result.Usage.InputTokens
		for _, answer := range result.Answers {
			p.questions++
			if answer.Precision != asked {
				p.rechecked++
			}
		}
	}
}

func (p pass) tokenRate() float64    { return float64(p.tokens) / p.elapsed.Seconds() }
func (p pass) decisionRate() float64 { return float64(p.questions) / p.elapsed.Seconds() }

// String is one line of JSON, with the figures of the median round.
func (t Timing) String() string {
	seconds := max(quantile(sample(t.Rounds, time.Duration.Seconds), 0.5), 1e-9)
	return pyjson.NewObject(
		pyjson.Pair("peer", pyjson.NewString(t.Peer)),
		pyjson.Pair("workload", pyjson.NewString(t.Workload)),
		pyjson.Pair("threads", pyjson.NewInt(t.Threads)),
		pyjson.Pair("tokens", pyjson.NewInt(t.Tokens)),
		pyjson.Pair("ms_per_request", pyjson.NewFloat(math.Round(10_000*seconds/float64(t.Requests))/10)),
		pyjson.Pair("tokens_per_second", pyjson.NewInt(int64(math.Round(float64(t.Tokens)/seconds)))),
	).Dumps()
}
