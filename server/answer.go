package server

import (
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
)

// A form is how much a protocol's response can say.
type form bool

const (
	fullForm  form = false // it has fields for what was cut
	briefForm form = true  // its clients read nothing but the answers
)

// answer reads a body as [exchange.request] does, and asks the model.
func (x *exchange) answer(body pyjson.Value, questions laya.Questions, f form) (laya.Request, []laya.Result, error) {
	r, err := x.request(body, questions)
	if err != nil {
		return r, nil, err
	}
	m, err := x.awaitModel()
	if err != nil {
		return r, nil, err
	}
	remark, err := m.resolve(&r)
	if err != nil {
		return r, nil, err
	}
	if remark != "" { // which most forms of response have no field for
		x.note(slog.LevelWarn, slog.Bool("unknown_model", true))
	}
	started := time.Now()
	results, err := x.ask(m, r, remark)
	// A pick among options that read alike is chance, so a response that cannot say so must not hold one.
	if f == briefForm && body.Get("tournament").IsNone() {
		if err == nil && r.Tournament == nil && collapsed(results) != nil {
			r.Tournament = &laya.Tournament{}
			results, err = x.ask(m, r, remark)
		}
		if alike := collapsed(results); alike != nil {
			err = invalid("questions", `%v; make them differ in their first words, or raise head_max_len`, alike[0])
		}
	}
	if err != nil {
		return r, nil, err
	}
	x.report(results, time.Since(started))
	return r, results, x.ticket.hold(0, x.ticket.bytes) // a slow reader keeps no work out
}

// ask admits a request again at its full size, and answers it.
func (x *exchange) ask(m *model, r laya.Request, remark string) ([]laya.Result, error) {
	if err := x.readmit(r, m); err != nil {
		return nil, err
	}
	return m.answer(x.r.Context(), r, remark)
}

// collapsed gives the questions with options that read alike, for the first result that has any.
func collapsed(results []laya.Result) []laya.Collapse {
	for _, result := range results {
		if alike := result.Collapsed(); len(alike) > 0 {
			return alike
		}
	}
	return nil
}

func (x *exchange) readmit(r laya.Request, m *model) error {
	tokens, answerBytes := estimate(r, m.maxLen)
	switch {
	case tokens > maxRequestTokens:
		return tooLarge("the request would take about %d tokens, over the limit of %d; split it", tokens, maxRequestTokens)
	case answerBytes > maxAnswerBytes:
		return tooLarge("the answers would take about %d bytes, over the limit of %d; split the request", answerBytes, maxAnswerBytes)
	}
	return x.ticket.hold(tokens, x.ticket.bytes+answerBytes)
}

// report puts in the headers, the log and the metrics what a strict response has no field for.
func (x *exchange) report(results []laya.Result, elapsed time.Duration) {
	var models []string
	truncated := 0
	for _, result := range results {
		if result.Truncated() {
			truncated++
		}
		x.metrics.count(result)
		models = append(models, result.Routing.Model)
	}
	slices.Sort(models)
	names, ms := strings.Join(slices.Compact(models), ", "), fmt.Sprintf("%.2f", milliseconds(elapsed))
	header := x.w.Header()
	header.Set("Server-Timing", "inference;dur="+ms)
	header.Set("X-Inference-Time-Ms", ms)
	header.Set("X-Laya-Model", names)
	header.Set("X-Laya-Truncated", strconv.FormatBool(truncated > 0))
	alike := len(collapsed(results))
	header.Set("X-Laya-Collapsed", strconv.FormatBool(alike > 0))
	x.note(slog.LevelInfo, slog.String("model", names), slog.Int("states", len(results)), slog.Int("tokens", totalTokens(results)))
	if truncated > 0 {
		x.note(slog.LevelWarn, slog.Int("truncated_states", truncated))
	}
	if alike > 0 {
		x.note(slog.LevelWarn, slog.Int("collapsed_questions", alike))
	}
}

func totalTokens(results []laya.Result) (tokens int) {
	for _, result := range results {
		tokens += result.Tokens()
	}
	return tokens
}

// respond gives the one result of a "state" bare, and those of "states" in a list.
func respond(body pyjson.Value, results []laya.Result, render func(laya.Result) (pyjson.Value, error)) (pyjson.Value, error) {
	if !hasBatch(body) {
		return render(results[0])
	}
	values, err := each(results, func(_ int, result laya.Result) (pyjson.Value, error) { return render(result) })
	usage := object(count("input_tokens", totalTokens(results)), count("output_tokens", 0))
	return object(list("results", values), pair("total_usage", usage)), err
}
