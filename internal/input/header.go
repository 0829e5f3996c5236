package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// sampleLines is how many lines that are not blank show a table's layout.
const sampleLines = 50

var (
	delimiters    = []string{",", "\t", ";", "|"}
	separatorLine = regexp.MustCompile(`(?i)^"?sep=(.)"?[,;\t ]*$`)
	typeLine      = []byte("#TYPE ") // Windows PowerShell's Export-Csv starts so
	numberCell    = regexp.MustCompile(`^\s*-?\d+([.,]\d+)?\s*$`)
)

// layout is the top of a table, as read with one delimiter.
type layout struct {
	delimiter string
	rows      []row
	width     int // the most common number of cells above one, or 1 if few rows are divided
	agreeing  int // the rows of that width
}

// findHeader reads ahead to learn the delimiter and the header's line, and leaves the scanner at that line.
// The rows above it are returned as titles.
func findHeader(s *scanner, o Options) (delimiter string, titles []row, err error) {
	first, err := s.nextFilled()
	if err != nil {
		return "", nil, err
	}
	if match := separatorLine.FindSubmatch(first.Text); match != nil {
		o.Delimiter = cmp.Or(o.Delimiter, string(match[1]))
	} else if !bytes.HasPrefix(first.Text, typeLine) {
		s.back(first)
	}
	sample, err := readSample(s, o.HeaderLine)
	if err != nil {
		return "", nil, err
	}
	l, err := chooseLayout(sample, o)
	if err != nil {
		return "", nil, err
	}
	header := 0
	if o.HeaderLine == 0 {
		if header, err = l.header(o.Column); err != nil {
			return "", nil, err
		}
	}
	s.back(sample[l.rows[header].number()-sample[0].Number:]...)
	if len(l.rows[header].cells) == 1 && o.Delimiter == "" {
		l.delimiter = undivided
	}
	return l.delimiter, l.rows[:header], nil
}

func readSample(s *scanner, from int) (sample []Line, _ error) {
	for filled, size := 0, 0; filled < sampleLines && size < maxLineBytes && len(sample) < maxRowLines; {
		line, err := s.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		empty := line.Err == nil && strings.Trim(string(line.Text), " \t,;|") == ""
		if line.Number < from || empty && len(sample) == 0 {
			continue
		}
		if sample, size = append(sample, line), size+len(line.Text); !empty {
			filled++
		}
	}
	if len(sample) == 0 && from > 0 {
		return nil, fmt.Errorf("the file ends before a header on line %d", from)
	}
	return sample, nil
}

func readLayout(sample []Line, delimiter string) layout {
	l, s := layout{delimiter: delimiter, width: 1}, &scanner{err: io.EOF}
	s.back(sample...)
	widths := map[int]int{}
	for r, err := s.nextRow(delimiter, maxColumns); err == nil; r, err = s.nextRow(delimiter, maxColumns) {
		l.rows = append(l.rows, r)
		if n := len(r.cells); n > 1 {
			if widths[n]++; widths[n] > l.agreeing {
				l.width, l.agreeing = n, widths[n]
			}
		}
	}
	if 3*l.agreeing < len(l.rows) && len(l.rows[0].cells) == 1 {
		l.width, l.agreeing = 1, 0
	}
	return l
}

// chooseLayout takes the delimiter that sets the wanted column apart, or else the one that divides the most rows evenly.
func chooseLayout(sample []Line, o Options) (layout, error) {
	candidates := delimiters
	if o.Delimiter != "" {
		candidates = []string{o.Delimiter}
	}
	var layouts []layout
	for _, delimiter := range candidates {
		if l := readLayout(sample, delimiter); len(l.rows) > 0 {
			layouts = append(layouts, l)
		}
	}
	if len(layouts) == 0 {
		return layout{}, io.EOF
	}
	merit := func(l layout) []int {
		named, expected, divided := 0, 0, 0
		if i := l.naming(o.Column); i >= 0 {
			named = min(len(l.rows[i].cells), 2)
		}
		if len(l.rows[0].cells) > 1 && len(l.rows[0].cells) >= l.width && 2*l.agreeing > len(l.rows) {
			divided = 1
		}
		if o.Format == TSV && l.delimiter == "\t" && l.width > 1 {
			expected = 1
		}
		return []int{named, expected, divided, l.agreeing, l.width}
	}
	slices.SortStableFunc(layouts, func(a, b layout) int { return slices.Compare(merit(b), merit(a)) })
	best := layouts[0]
	if len(layouts) > 1 && best.width > 1 && slices.Equal(merit(best), merit(layouts[1])) {
		return best, fmt.Errorf("the cells could be divided by %q or by %q; say which with --delimiter", best.delimiter, layouts[1].delimiter)
	}
	return best, nil
}

// naming returns the index of the first row that has the column's name in it, or -1.
func (l layout) naming(column string) int {
	names := func(r row) bool { return column != "" && len(matching(r.cells, column)) > 0 }
	first := slices.IndexFunc(l.rows, names)
	// A title may be the same word.
	wide := slices.IndexFunc(l.rows, func(r row) bool { return names(r) && r.reach() > 1 })
	if wide > first && !slices.ContainsFunc(l.rows[:wide], func(r row) bool { return r.reach() > 1 }) && !l.rows[wide].isProse() {
		return wide
	}
	return first
}

// isProse reports whether the row may be a sentence that was divided at its commas.
func (r row) isProse() bool { return len(r.cells) > 1 && strings.HasPrefix(r.cells[1], " ") }

// header returns the index of the row that names the columns.
func (l layout) header(column string) (int, error) {
	if i := l.naming(column); i >= 0 {
		return i, nil
	}
	reaches, usual := map[int]int{}, 1
	for _, r := range l.rows {
		if n := r.reach(); n > 1 && l.width > 1 {
			if reaches[n]++; reaches[n] > reaches[usual] {
				usual = n
			}
		}
	}
	i := max(0, slices.IndexFunc(l.rows, func(r row) bool { return r.reach() >= usual }))
	header := l.rows[i]
	for _, title := range l.rows[:i] {
		if title.reach() > 1 || header.isProse() {
			return 0, fmt.Errorf("line %d has fewer cells than line %d, so either could be the header; say which with --header-line, or name a --column",
				title.number(), header.number())
		}
	}
	if at := slices.IndexFunc(header.cells, numberCell.MatchString); at >= 0 {
		return 0, fmt.Errorf("line %d has the number %s where a column's name should be; add a header, or confirm this one with --header-line %[1]d",
			header.number(), strings.TrimSpace(header.cells[at]))
	}
	return i, nil
}
