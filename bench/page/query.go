package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/layago/laya-go/bench"
	"github.com/layago/laya-go/bench/chart"
)

// runs are what the templates read, by name. Asking for what is not there is an error, so a page never has a silent gap.
type runs map[string]saved

// saved is a run, narrowed to some of its figures.
type saved struct {
	*bench.Report
	figures []bench.Figure
}

func (s saved) filter(keep func(bench.Figure) bool) saved {
	s.figures = slices.DeleteFunc(slices.Clone(s.figures), func(f bench.Figure) bool { return !keep(f) })
	return s
}

// In narrows to a section, and to the labels that follow as pairs of a key and a value.
func (s saved) In(section string, labels ...string) saved {
	return s.filter(func(f bench.Figure) bool { return f.Section == section }).Where(labels...)
}

// Where narrows to the labels, which are pairs of a key and a value.
func (s saved) Where(labels ...string) saved {
	for pair := range slices.Chunk(labels, 2) {
		s = s.filter(func(f bench.Figure) bool { return f.Labels.Get(pair[0]) == pair[1] })
	}
	return s
}

// By splits the figures by the values of a label, in the order of the run.
func (s saved) By(key string) (groups []saved, err error) {
	var seen []string
	for _, f := range s.figures {
		if value := f.Labels.Get(key); value != "" && !slices.Contains(seen, value) {
			seen, groups = append(seen, value), append(groups, s.Where(key, value))
		}
	}
	if groups == nil {
		return nil, fmt.Errorf("no such figure of %q has the label %q", s.Command, key)
	}
	return groups, nil
}

// Label returns the first figure's value for a key.
func (s saved) Label(key string) (string, error) {
	if len(s.figures) == 0 || s.figures[0].Labels.Get(key) == "" {
		return "", fmt.Errorf("no such figure of %q has the label %q", s.Command, key)
	}
	return s.figures[0].Labels.Get(key), nil
}

// Setting returns one of the run's settings.
func (s saved) Setting(key string) (string, error) {
	if s.Settings.Get(key) == "" {
		return "", fmt.Errorf("%q has no setting %q", s.Command, key)
	}
	return s.Settings.Get(key), nil
}

func (s saved) named(name string) []bench.Figure {
	return s.filter(func(f bench.Figure) bool { return f.Name == name }).figures
}

// Has is for figures that a run may lack, such as those that only some systems give.
func (s saved) Has(name string) bool { return len(s.named(name)) > 0 }

func (s saved) only(name string) (bench.Figure, error) {
	found := s.named(name)
	if len(found) != 1 {
		return bench.Figure{}, fmt.Errorf("%q has %d such figures named %q, and one is needed", s.Command, len(found), name)
	}
	return found[0], nil
}

// Value is the median of the one figure of that name.
func (s saved) Value(name string) (float64, error) {
	f, err := s.only(name)
	return f.Median(), err
}

// Number is the Value as text.
func (s saved) Number(name string) (string, error) {
	value, err := s.Value(name)
	return chart.Number(value), err
}

// Cell is the Number with the spread of its repeats. A percentage has none, which would be read as points.
func (s saved) Cell(name string) (string, error) {
	f, err := s.only(name)
	if f.Spread() == 0 || f.Unit == "%" {
		return chart.Number(f.Median()), err
	}
	return fmt.Sprintf("%s ±%.0f%%", chart.Number(f.Median()), 100*f.Spread()), nil
}

// Basis is how many observations a percentile rests on.
func (s saved) Basis(name string) (int, error) {
	f, err := s.only(name)
	return f.Basis, err
}

// Sum adds the values of all figures of that name.
func (s saved) Sum(name string) (sum float64, err error) {
	for _, f := range s.named(name) {
		sum += f.Median()
	}
	if !s.Has(name) {
		return 0, fmt.Errorf("%q has no such figure named %q", s.Command, name)
	}
	return sum, nil
}

// Table has a row for each value of a label, under a heading, and then a column for each pair of a heading and a figure's name.
func (s saved) Table(heading, key string, columns ...string) (string, error) {
	groups, err := s.By(key)
	rows := [][]string{{heading}}
	for _, group := range groups {
		rows = append(rows, []string{group.figures[0].Labels.Get(key)})
	}
	for column := range slices.Chunk(columns, 2) {
		rows[0] = append(rows[0], column[0])
		for i, group := range groups {
			cell, missing := group.Cell(column[1])
			rows[i+1], err = append(rows[i+1], cell), errors.Join(err, missing)
		}
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = "| " + strings.Join(row, " | ") + " |"
	}
	return strings.Join(slices.Insert(lines, 1, "|---"+strings.Repeat("|--:", len(rows[0])-1)+"|"), "\n"), err
}
