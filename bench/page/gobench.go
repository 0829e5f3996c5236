package main

import (
	"bytes"
	"cmp"
	"errors"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/layago/laya-go/bench"
)

// readGoBenchmarks makes a run of what go test -bench printed. A benchmark is a section, each of its units names a figure,
// and each line is a sample. A part of a name such as via=http is a label, and one with no key has the key "case".
func readGoBenchmarks(output []byte) (*bench.Report, error) {
	report, places := bench.NewReport(), map[string]int{}
	lines := benchfmt.NewReader(bytes.NewReader(output), "the output of go test")
	for lines.Scan() {
		if err, broken := lines.Result().(*benchfmt.SyntaxError); broken {
			return nil, err
		}
		result, ok := lines.Result().(*benchfmt.Result)
		if !ok {
			continue
		}
		section, parts := result.Name.Parts()
		for _, v := range result.Values {
			unit, value := v.Unit, v.Value
			if v.OrigUnit != "" {
				unit, value = v.OrigUnit, v.OrigValue
			}
			f := bench.Figure{Section: string(section), Name: unit, Labels: labelsOf(parts), Unit: unit, Better: direction(unit)}
			i, seen := places[f.ID()]
			if !seen {
				i, places[f.ID()] = len(report.Figures), len(report.Figures)
				report.Add(f)
			}
			report.Figures[i].Samples = append(report.Figures[i].Samples, value)
		}
	}
	if len(report.Figures) == 0 {
		return nil, cmp.Or(lines.Err(), errors.New("no benchmark ran: it was skipped, or has another name"))
	}
	report.NoteNoise()
	return report, lines.Err()
}

func labelsOf(parts [][]byte) (labels bench.Labels) {
	for _, part := range parts {
		text, named := strings.CutPrefix(string(part), "/") // else it is GOMAXPROCS
		if key, value, keyed := strings.Cut(text, "="); keyed {
			labels = labels.With(key, value)
		} else if named {
			labels = labels.With("case", strings.TrimPrefix(labels.Get("case")+"/"+text, "/"))
		}
	}
	return labels
}

func direction(unit string) bench.Direction {
	switch {
	case strings.HasSuffix(unit, "/s"):
		return bench.Higher
	case strings.HasSuffix(unit, "/op"):
		return bench.Lower
	}
	return bench.Neither
}
