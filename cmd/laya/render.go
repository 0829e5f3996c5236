package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/layago/laya-go/internal/input"
	"github.com/layago/laya-go/internal/output"
	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
)

var outputFormats = []string{"auto", "jsonl", "csv", "tsv", "bars"}

// renderer spells the rows of one output format.
type renderer struct {
	format   string
	header   []byte
	decision func(input.Record, laya.Decision) ([]byte, error)
	refusal  func(input.Record) []byte
}

func (d *decider) newRenderer(from *source, to *sink) (renderer, error) {
	format := strings.ToLower(d.outputFormat)
	if format == "auto" {
		switch extension := strings.ToLower(filepath.Ext(to.path)); {
		case extension == ".csv" || extension == ".tsv":
			format = extension[1:]
		case extension == ".xlsx":
			return renderer{}, fmt.Errorf("%s: .xlsx files are not supported; name a .csv", to.path)
		case d.details && to.width > 0:
			format = "bars"
		default:
			format = "jsonl"
		}
	}
	switch format {
	case "jsonl":
		return renderer{format: format, decision: d.jsonLine, refusal: refuseInJSON}, nil
	case "bars":
		return renderer{format: format, decision: bars{width: to.width}.draw, refusal: func(r input.Record) []byte {
			return fmt.Appendf(nil, "line %d was refused\n\n", r.Line)
		}}, nil
	case "csv", "tsv":
		t := tableRenderer{delimiter: ',', details: d.details, routed: d.details && d.model.Routes()}
		if format == "tsv" {
			t.delimiter = '\t'
		}
		t.added = t.columns(d.task.questions)
		return renderer{format, output.TableRow(output.Header(from.columns, t.added), t.delimiter), t.decision, t.refusal}, nil
	}
	return renderer{}, fmt.Errorf("unknown output format %q; use one of %s", d.outputFormat, strings.Join(outputFormats, ", "))
}

func (d *decider) jsonLine(_ input.Record, decision laya.Decision) ([]byte, error) {
	render := decision.Values.MarshalJSON
	if d.details {
		render = decision.MarshalJSON
	}
	line, err := render()
	return append(line, '\n'), err
}

// tableRenderer adds columns to the input's.
type tableRenderer struct {
	delimiter       byte
	details, routed bool
	added           []string
}

func (t tableRenderer) columns(questions laya.Questions) (names []string) {
	for _, q := range questions {
		if names = append(names, q.ID); t.details {
			names = append(names, q.ID+"_answer_confidence")
		}
	}
	names = append(names, "truncated")
	if t.routed {
		names = append(names, "model")
	}
	return append(names, "error")
}

func (t tableRenderer) decision(r input.Record, d laya.Decision) ([]byte, error) {
	values, err := pyjson.Parse([]byte(d.Values.String()))
	cells := slices.Clone(r.Cells)
	for _, a := range d.Answers {
		cell := ""
		if v := values.Get(a.Question.ID); !v.IsNone() {
			cell = v.Text()
		}
		if cells = append(cells, cell); t.details {
			cells = append(cells, strconv.FormatFloat(a.AnswerConfidence, 'f', -1, 64))
		}
	}
	cells = append(cells, strconv.FormatBool(d.Truncated()))
	if t.routed {
		cells = append(cells, d.Routing.Model)
	}
	return output.TableRow(append(cells, ""), t.delimiter), err
}

func (t tableRenderer) refusal(r input.Record) []byte {
	cells := slices.Concat(r.Cells, make([]string, len(t.added)-1), []string{fmt.Sprintf("line %d: %v", r.Line, r.Err)})
	return output.TableRow(cells, t.delimiter)
}
