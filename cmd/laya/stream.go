package main

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/internal/input"
	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
)

// linesInFlight is enough short requests to fill the engine's next pass while it works on one.
const linesInFlight = 64

// reply is the outcome of one line of input, or of the TEXT argument if line is 0.
type reply struct {
	line       int
	outputs    []output // one for each state
	err        error
	unreadable bool // err is from reading the line
}

type output struct {
	json  []byte
	usage laya.Usage
}

func refusedLine(line input.Line) reply {
	return reply{line: line.Number, err: line.Err, unreadable: true}
}

// stream answers lines concurrently and prints the replies in order. A refused line does not stop the rest.
func stream[T any](cmd *cobra.Command, path string, lines iter.Seq2[T, error], answer func(context.Context, T) reply) error {
	p := printer{cmd: cmd}
	if err := input.InOrder(cmd.Context(), lines, linesInFlight, answer, p.print); err != nil {
		return err
	}
	if p.replies == 0 {
		cli.Notef(cmd, "warning: %s is empty", displayName(path))
	}
	if p.notJSON > 1 {
		cli.Notef(cmd, "each line must be a whole JSON value; jq -c joins one that is spread over several")
	}
	if p.refused > 0 {
		return fmt.Errorf("%s: %d of %d lines were refused", displayName(path), p.refused, p.replies)
	}
	return nil
}

type printer struct {
	cmd              *cobra.Command
	replies, refused int
	notJSON          int
	lastAboutOptions string
}

func (p *printer) print(r reply) error {
	p.replies++
	if r.err != nil {
		if r.line == 0 || !r.unreadable && !laya.IsRefusal(r.err) {
			return r.err
		}
		p.refused++
		if _, ok := errors.AsType[*laya.SyntaxError](r.err); ok {
			p.notJSON++
		}
		cli.Notef(p.cmd, "line %d: %v", r.line, r.err)
		refusal := pyjson.NewObject(pyjson.Pair("error", pyjson.NewString(r.err.Error())), pyjson.Pair("line", pyjson.NewInt(r.line)))
		return printLine(p.cmd, []byte(refusal.Dumps()))
	}
	for i, out := range r.outputs {
		place := ""
		if len(r.outputs) > 1 {
			place = fmt.Sprintf("line %d, states[%d]: ", r.line, i)
		} else if r.line > 0 {
			place = fmt.Sprintf("line %d: ", r.line)
		}
		p.warnOfCuts(place, out.usage)
		if err := printLine(p.cmd, out.json); err != nil {
			return err
		}
	}
	return nil
}

func (p *printer) warnOfCuts(place string, u laya.Usage) {
	if u.Truncated() {
		cli.Notef(p.cmd, "warning: %sthe text was truncated: %d of its %d tokens did not fit for %q",
			place, u.StateTokensDropped, u.StateTokens, u.TruncatedQuestions)
	}
	about := ""
	if len(u.ShortenedQuestions) > 0 {
		about = fmt.Sprintf("; the instructions or options of %q were cut to fit", u.ShortenedQuestions)
	}
	for _, c := range u.Collapsed {
		about += fmt.Sprintf("; the model can tell apart only %d of the %d options of %q", c.Distinct, c.Total, c.Question)
	}
	// Rows often share their questions, and once is enough.
	if about != "" && about != p.lastAboutOptions {
		p.lastAboutOptions = about
		cli.Notef(p.cmd, "warning: %s%s", place, about[len("; "):])
	}
}
