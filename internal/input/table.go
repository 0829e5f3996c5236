package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/layago/laya-go/internal/pyjson"
)

// table reads the rows under a header.
type table struct {
	scanner     *scanner
	delimiter   string
	header      row
	names, keys []string
	column      int // -1 if the whole row is the state
}

func (r *Reader) openTable(s *scanner, o Options) error {
	delimiter, titles, err := findHeader(s, o)
	if err != nil {
		return err
	}
	t := &table{scanner: s, delimiter: delimiter, column: -1}
	if t.header, err = s.nextRow(delimiter, maxColumns); err != nil {
		return err
	}
	if t.header.err != nil {
		return fmt.Errorf("line %d: %w", t.header.number(), t.header.err)
	}
	for _, name := range t.header.cells[:t.header.reach()] {
		t.names = append(t.names, tidy(name))
	}
	t.keys = distinct(t.names)
	if o.Column != "" {
		if t.column, err = FindColumn(t.names, o.Column); err != nil {
			return fmt.Errorf("line %d: %w", t.header.number(), err)
		}
	}
	if len(titles) > 0 {
		r.Warning = fmt.Sprintf("line %d is read as the header, and what is above it as a title; --header-line changes that", t.header.number())
	} else if o.Column == "" && o.HeaderLine == 0 && slices.Contains(t.names[1:], "") {
		r.Warning = fmt.Sprintf("the header on line %d leaves columns unnamed; if the names are on another line, give --header-line", t.header.number())
	}
	r.Columns, r.Bare, r.next = t.names, false, t.next
	return nil
}

func (t *table) next() (Record, error) {
	r, err := t.scanner.nextRow(t.delimiter, len(t.names))
	for err == nil && t.repeatsHeader(r) {
		r, err = t.scanner.nextRow(t.delimiter, len(t.names))
	}
	if err != nil {
		return Record{}, err
	}
	record := Record{Line: r.number(), Cells: make([]string, len(t.names)), Err: cmp.Or(r.err, t.checkWidth(r)), Warning: t.doubt(r)}
	copy(record.Cells, r.cells)
	if record.Err != nil {
		if extra := r.reach(); extra > len(t.names) { // nothing that was typed is dropped
			record.Cells[len(t.names)-1] = strings.Join(r.cells[len(t.names)-1:extra], t.delimiter)
		}
		return record, nil
	}
	members := make([]pyjson.Member, len(t.keys))
	for i, key := range t.keys {
		members[i] = pyjson.Pair(key, pyjson.NewString(strings.TrimSpace(record.Cells[i])))
	}
	record.Value = pyjson.NewObject(members...)
	if record.State = record.Value; t.column >= 0 {
		record.State, record.Err = textOf(t.names[t.column], members[t.column].Value)
	}
	return record, nil
}

// repeatsHeader finds the header of a second table that was appended. With one column it could be a text, and is kept.
func (t *table) repeatsHeader(r row) bool {
	return len(t.names) > 1 && slices.EqualFunc(r.cells[:r.reach()], t.names, func(cell, name string) bool { return strings.EqualFold(tidy(cell), name) })
}

func (t *table) checkWidth(r row) error {
	if r.reach() <= len(t.names) {
		return nil
	}
	span := ""
	if len(r.lines) > 1 {
		span = fmt.Sprintf(", which quotes carry on to line %d,", r.lines[len(r.lines)-1].Number)
	}
	return fmt.Errorf("the row%s has %d cells, but the header on line %d names %d; a cell that holds %q must be in quotes",
		span, r.reach(), t.header.number(), len(t.names), t.delimiter)
}

// doubt describes a row that can be read, but may not be what was meant.
func (t *table) doubt(r row) string {
	if r.err != nil {
		return ""
	}
	// Two stray quotes make a well-formed cell of the rows between them.
	likeRows := 0
	for _, line := range r.lines[1:] {
		if alone := (row{cells: strings.Split(string(line.Text), t.delimiter)}); len(alone.cells) >= len(t.header.cells) && (!alone.isProse() || t.header.isProse()) {
			likeRows++
		}
	}
	switch {
	case likeRows > 0 && 2*likeRows >= len(r.lines)-1:
		return fmt.Sprintf("quotes join the lines up to %d into one row, though they look like rows of their own; check for a stray quote", r.lines[len(r.lines)-1].Number)
	case len(r.cells) < len(t.names):
		return fmt.Sprintf("the row has only %d of the %d cells; the rest are taken as empty", len(r.cells), len(t.names))
	}
	return ""
}

// textOf returns the value of the chosen column as a state.
func textOf(column string, v pyjson.Value) (pyjson.Value, error) {
	if text, isText := v.AsString(); isText {
		v = pyjson.NewString(strings.TrimSpace(text))
	}
	if v.IsNone() || v.Text() == "" {
		return v, fmt.Errorf("column %q is empty", column)
	}
	return v, nil
}

// ended reports whether err is only the end of the file.
func ended(err error) bool { return errors.Is(err, io.EOF) }
