package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/internal/input"
	"github.com/layago/laya-go/internal/output"
	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/queue"
)

// maxRepeats is how many warnings of one kind are printed.
const maxRepeats = 10

// errRefused ends a run that reached the end of its input.
var errRefused = errors.New("rows were refused")

// reply is what became of a record. Its Err is the refusal, if there was one.
type reply struct {
	input.Record
	text     []byte // with its line ending
	results  []laya.Result
	warnings []laya.Warning // about a worker's model
	fatal    bool           // Err ends the run
}

// fail records why a record was not answered, if it was not.
func (r *reply) fail(err error) {
	if err != nil {
		_, givenUp := errors.AsType[*queue.FailedError](err)
		r.Err, r.results, r.fatal = err, nil, r.Line == 0 || !laya.IsRefusal(err) && !givenUp
	}
}

// answerer fills in the replies that have no Err yet, and yields all in order. Its own error ends the run.
type answerer func(context.Context, iter.Seq[reply], *cli.Meter) iter.Seq2[reply, error]

// stream answers records concurrently and writes the replies in order. A refused record does not stop the rest.
type stream struct {
	cmd      *cobra.Command
	source   *source
	sink     *sink
	answer   answerer
	refuse   func(input.Record) []byte
	warnings *cli.Warnings

	meter            *cli.Meter
	rows, refused    int
	notJSON          int
	warned           map[string]int
	lastAboutOptions string
}

// printStream runs a stream of JSON Lines to a sink that is standard output.
func printStream(cmd *cobra.Command, from *source, to *sink, warnings *cli.Warnings, answer answerer) error {
	return (&stream{cmd: cmd, source: from, sink: to, answer: answer, refuse: refuseInJSON, warnings: warnings}).run()
}

func (s *stream) run() error {
	ctx, cancel := context.WithCancel(s.cmd.Context())
	defer cancel()
	s.rows, s.refused, s.warned = s.sink.keptRows, s.sink.keptRefused, map[string]int{}
	s.meter = cli.NewMeter(s.cmd, s.rows)
	go func() { s.meter.Total.Store(s.source.count(ctx)) }()
	defer s.meter.Clear()

	for r, err := range s.answer(ctx, s.pending(), s.meter) {
		if err != nil {
			return err
		} else if r.fatal {
			return r.Err
		}
		if err := s.write(r); err != nil {
			return err
		}
	}
	if err := s.sink.finish(); err != nil {
		return err
	}
	return s.conclude()
}

// pending yields the records that the output does not have yet, and any failure that ends the input.
func (s *stream) pending() iter.Seq[reply] {
	return func(yield func(reply) bool) {
		kept := s.sink.keptRows
		for record, err := range s.source.records {
			if err != nil {
				err = fmt.Errorf("reading %s: %w", s.source.name, err)
			} else if kept > 0 {
				kept--
				if err = s.sink.file.Skip(fingerprint(record)); err == nil {
					continue
				}
			}
			record.Err = cmp.Or(err, record.Err)
			if !yield(reply{Record: record, fatal: err != nil}) || err != nil {
				return
			}
		}
	}
}

func fingerprint(r input.Record) []byte { return fmt.Appendf(nil, "%q%s", r.Cells, r.Text) }

func refuseInJSON(r input.Record) []byte {
	return []byte(pyjson.NewObject(pyjson.Pair("error", pyjson.NewString(r.Err.Error())), pyjson.Pair("line", pyjson.NewInt(r.Line))).Dumps() + "\n")
}

func (s *stream) write(r reply) error {
	place := ""
	if r.Line > 0 {
		place = fmt.Sprintf("line %d: ", r.Line)
	}
	if r.Warning != "" {
		s.warnf("rows were doubtful", "%s%s", place, r.Warning)
	}
	if r.Err != nil {
		r.text = s.refuse(r.Record)
		s.refused++
		if _, ok := errors.AsType[*laya.SyntaxError](r.Err); ok {
			s.notJSON++
		}
		s.notef("%s%v", place, r.Err)
	}
	for _, warning := range s.warnings.Add(r.warnings) {
		s.notef("warning: %s", warning)
	}
	for i, result := range r.results {
		if len(r.results) > 1 {
			place = fmt.Sprintf("line %d, states[%d]: ", r.Line, i)
		}
		for _, warning := range s.warnings.After(result) {
			s.notef("warning: %s", warning)
		}
		s.warnOfCuts(place, result)
	}
	if s.sink.width > 0 {
		s.meter.Clear()
	}
	if err := s.sink.write(output.Row{Text: r.text, Source: fingerprint(r.Record), Refused: r.Err != nil}); err != nil {
		return err
	}
	s.rows++
	if r.Line > 0 {
		s.meter.Add()
	}
	return nil
}

func (s *stream) notef(format string, args ...any) {
	s.meter.Clear()
	cli.Notef(s.cmd, format, args...)
}

func (s *stream) warnf(kind, format string, args ...any) {
	if s.warned[kind]++; s.warned[kind] <= maxRepeats {
		s.notef("warning: "+format, args...)
	}
}

func (s *stream) warnOfCuts(place string, result laya.Result) {
	u := result.Usage
	if u.Truncated() {
		s.warnf("texts were truncated", "%sthe text was truncated: %d of its %d tokens did not fit for %q",
			place, u.StateTokensDropped, u.StateTokens, u.TruncatedQuestions)
	} else if result.Truncated() {
		s.warnf("texts were truncated", "%sthe text was truncated in the rounds of a tournament", place)
	}
	about := ""
	if len(u.ShortenedQuestions) > 0 {
		about = fmt.Sprintf("; the instructions or options of %q were cut to fit", u.ShortenedQuestions)
	}
	for _, c := range result.Collapsed() {
		about += "; " + c.String()
	}
	// Rows often share their questions, and once is enough.
	if about != "" && about != s.lastAboutOptions {
		s.lastAboutOptions = about
		s.warnf("rows had questions cut to fit", "%s%s", place, about[len("; "):])
	}
}

func (s *stream) conclude() error {
	for _, kind := range slices.Sorted(maps.Keys(s.warned)) {
		if n := s.warned[kind]; n > maxRepeats {
			s.notef("warning: %d %s; only the first %d are listed", n, kind, maxRepeats)
		}
	}
	if s.rows == 0 {
		s.notef("warning: %s has no rows", s.source.name)
	}
	if s.notJSON > 1 {
		s.notef("each line must be a whole JSON value; jq -c joins one that is spread over several, and jq -c '.[]' unpacks an array")
	}
	if s.sink.file != nil {
		s.notef("%d rows are in %s", s.rows, s.sink.path)
	}
	if s.refused > 0 {
		return fmt.Errorf("%s: %d of %d %w", s.source.name, s.refused, s.rows, errRefused)
	}
	return nil
}
