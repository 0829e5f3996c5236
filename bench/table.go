package bench

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

func (r *Report) writeTable(b *bytes.Buffer) {
	head := [][]string{{"machine", r.Machine.String()}}
	for _, l := range r.Settings {
		head = append(head, []string{l.Key, l.Value})
	}
	writeColumns(b, "", head)
	for _, figures := range groupBy(r.Figures, func(f Figure) string { return f.Section }) {
		fmt.Fprintf(b, "\n%s\n", printable(figures[0].Section))
		writeColumns(b, "  ", sectionRows(figures))
	}
	writeNotes(b, r.Notes)
}

// sectionRows has a row for each set of labels and a column for each name; or without labels, a row for each name.
func sectionRows(figures []Figure) (rows [][]string) {
	var keys, names, units []string
	for _, f := range figures {
		for _, l := range f.Labels {
			if !slices.Contains(keys, l.Key) {
				keys = append(keys, l.Key)
			}
		}
		if !slices.Contains(names, f.Name) {
			names, units = append(names, f.Name), append(units, f.Unit)
		}
	}
	if keys == nil {
		for _, f := range figures {
			rows = append(rows, []string{f.Name, f.cell(" " + f.Unit)})
		}
		return rows
	}
	rows = [][]string{slices.Concat(keys, names), slices.Concat(make([]string, len(keys)), units)}
	for _, group := range groupBy(figures, func(f Figure) string { return f.Labels.String() }) {
		row := make([]string, len(keys)+len(names))
		for i, key := range keys {
			row[i] = group[0].Labels.Get(key)
		}
		for _, f := range group {
			row[len(keys)+slices.Index(names, f.Name)] = f.cell("")
		}
		rows = append(rows, row)
	}
	return rows
}

func (f Figure) cell(unit string) string {
	text := Number(f.Median()) + unit
	if len(f.Samples) > 1 {
		text += fmt.Sprintf(" ±%.0f%%", 100*f.Spread())
	}
	if f.Basis > 0 {
		text += fmt.Sprintf(" (n=%d)", f.Basis)
	}
	return text
}

// Number writes a value with three significant digits, or all those before the point. A whole number has no decimals.
func Number(x float64) string {
	size := math.Abs(x)
	switch {
	case size >= 1e15 || size != 0 && size < 1e-6:
		return strconv.FormatFloat(x, 'g', 3, 64)
	case x == math.Trunc(x):
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'f', max(0, 2-int(math.Floor(math.Log10(size)))), 64)
}

// groupBy keeps the order in which keys first appear.
func groupBy[T any](items []T, key func(T) string) (groups [][]T) {
	places := map[string]int{}
	for _, item := range items {
		i, seen := places[key(item)]
		if !seen {
			i, places[key(item)] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// writeColumns aligns rows of equal length.
func writeColumns(b *bytes.Buffer, indent string, rows [][]string) {
	const widest = 100 // a longer cell pushes its own row along, and no other
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], min(utf8.RuneCountInString(cell), widest))
		}
	}
	for _, row := range rows {
		line := []byte(indent)
		for i, cell := range row {
			line = fmt.Appendf(line, "%-*s  ", widths[i], printable(cell))
		}
		fmt.Fprintln(b, strings.TrimRight(string(line), " "))
	}
}

func writeNotes(b *bytes.Buffer, notes []string) {
	if len(notes) > 0 {
		b.WriteByte('\n')
	}
	for _, note := range notes {
		fmt.Fprintf(b, "- %s\n", printable(note))
	}
}
