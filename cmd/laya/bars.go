package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/internal/input"
	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/schema"
)

// maxBars is how many of a choice's options are drawn, the most probable first.
const maxBars = 10

// bars draws a decision's probabilities for a person to read.
type bars struct{ width int }

func (b bars) draw(r input.Record, d laya.Decision) ([]byte, error) {
	width := cmp.Or(b.width, 80) - 1
	values, err := pyjson.Parse([]byte(d.Values.String()))
	var text []byte
	line := func(format string, args ...any) {
		text = fmt.Appendf(text, "%s\n", fit(fmt.Sprintf(format, args...), width))
	}
	if r.Line > 0 {
		line("line %d: %s", r.Line, r.State.Text())
	}
	if d.Routing != nil {
		line("model: %s (%s)", d.Routing.Model, d.Routing.Reason)
	}
	labels, labelWidth := make([][]string, len(d.Answers)), 0
	for i, a := range d.Answers {
		for option := range a.Probabilities {
			labels[i] = append(labels[i], fit(optionLabel(a.Question, option), width*2/5))
			labelWidth = max(labelWidth, uniseg.StringWidth(labels[i][option]))
		}
	}
	barWidth := min(max(width-labelWidth-len("    100.0%"), 0), 30)
	for i, a := range d.Answers {
		if a.LowConfidence {
			line("%s: null (%.4g is under %.4g)", a.Question.ID, a.AnswerConfidence, a.Threshold)
		} else {
			line("%s: %s", a.Question.ID, values.Get(a.Question.ID).Text())
		}
		shown := shownOptions(a)
		for _, option := range shown {
			label, p := labels[i][option], a.Probabilities[option]
			line("  %s%s %s %5.1f%%", label, strings.Repeat(" ", labelWidth-uniseg.StringWidth(label)), cli.Bar(p, barWidth), 100*p)
		}
		if more := len(a.Probabilities) - len(shown); more > 0 {
			line("  and %d more", more)
		}
	}
	if r.Line > 0 {
		line("")
	}
	return text, err
}

func optionLabel(q laya.Question, option int) string {
	switch q.Type {
	case schema.Noul:
		return strconv.FormatBool(option == 1)
	case schema.Score:
		return q.Options[option].Description
	}
	return q.Options[option].Label
}

func shownOptions(a laya.Answer) []int {
	options := make([]int, len(a.Probabilities))
	for i := range options {
		options[i] = i
	}
	if a.Question.Type != schema.Choice {
		return options
	}
	slices.SortStableFunc(options, func(i, j int) int { return cmp.Compare(a.Probabilities[j], a.Probabilities[i]) })
	return options[:min(len(options), maxBars)]
}

var onOneLine = strings.NewReplacer("\n", " ", "\t", " ")

// fit makes a text one line of at most width columns, with nothing in it for the terminal to obey.
func fit(text string, width int) string {
	text = onOneLine.Replace(cli.Printable(text))
	if uniseg.StringWidth(text) <= width {
		return text
	}
	end := 0
	for clusters, used := uniseg.NewGraphemes(text), 0; clusters.Next(); {
		if used += clusters.Width(); used >= width {
			break
		}
		_, end = clusters.Positions()
	}
	return text[:end] + "…"
}
