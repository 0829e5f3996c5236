package report

import (
	"fmt"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/layago/laya-go/eval"
)

const (
	textListed    = 5
	textCellRunes = 72
)

// Text lays a report out in columns. Users' words go through printable, and stay on their line.
func Text(r *eval.Report, printable func(string) string) string {
	clean := func(text string) string { return printable(strings.Join(strings.Fields(text), " ")) }
	var b strings.Builder
	b.WriteString(clean(summary(r)) + "\n")
	tables := figures(r)
	if r.Fit == nil {
		tables = append(tables, confusionsTable(r, textListed), mistakesTable(r, textListed))
	}
	for _, t := range tables {
		if t.Rows != nil {
			t.write(&b, clean)
		}
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&b, "\nNote: %s.\n", clean(note))
	}
	return b.String()
}

func (t table) write(b *strings.Builder, clean func(string) string) {
	fmt.Fprintf(b, "\n%s\n", strings.TrimSuffix(t.Title+". "+t.Caption, ". "))
	rows, widths := append([][]string{t.Header}, t.Rows...), make([]int, len(t.Header))
	for _, row := range rows {
		for i, cell := range row {
			if short := fmt.Sprintf("%.*s", textCellRunes, cell); short != cell {
				cell = short + "…"
			}
			row[i] = clean(cell)
			widths[i] = max(widths[i], uniseg.StringWidth(row[i]))
		}
	}
	for _, row := range rows {
		line := ""
		for i, cell := range row {
			if padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell)); t.IsNumber(i) {
				line += "  " + padding + cell
			} else {
				line += "  " + cell + padding
			}
		}
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
}
