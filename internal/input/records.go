package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"unicode/utf8"

	"github.com/layago/laya-go/internal/pyjson"
)

// Options say how to read a file of records. The zero value goes by its first line.
type Options struct {
	Format     Format
	Column     string // the column or key that holds the state; without it the whole record is the state
	Delimiter  string // of a table; found from its first lines if empty
	HeaderLine int    // of a table, from 1; found likewise if 0
}

// Record is a row of a table, or a line that is not blank.
type Record struct {
	Line     int          // where it starts, from 1
	Text     []byte       // the line, unless it is of a table
	Cells    []string     // as typed, one for each of [Reader.Columns]
	Unlisted string       // a key of a JSON object that has no place in Cells, if there is one
	Value    pyjson.Value // all of it; a table's row is an object of strings, less the white space around them
	State    pyjson.Value // Value, or the part that [Options.Column] names
	Err      error        // why this record cannot be used; the ones after it are still read
	Warning  string       // what is doubtful about it
}

// Reader streams the records of a file.
type Reader struct {
	// Columns are a table's header, or the keys of the first JSON object. Other files have the one column "text".
	Columns []string
	Bare    bool   // the file is of that other kind
	Format  Format // never [Auto]
	Warning string // what is doubtful about the file
	next    func() (Record, error)
}

const unpackAdvice = "jq -c '.[]' unpacks an array"

var headerLike = regexp.MustCompile(`^("?[\pL_][\pL\d_]*"?[,;\t])+"?[\pL_][\pL\d_]*"?$`)

// Open reads as much of r as shows its layout: the first line, or up to 50 of a table.
// Under [Auto] the first line decides for the whole file, so that a text which happens to be JSON is read as its neighbours are.
func Open(r io.Reader, o Options) (*Reader, error) {
	if n := utf8.RuneCountInString(o.Delimiter); n > 1 || o.Delimiter == `"` {
		return nil, fmt.Errorf("the delimiter must be one character, and not a quote; got %q", o.Delimiter)
	}
	if o.HeaderLine < 0 {
		return nil, fmt.Errorf("the header's line is counted from 1; got %d", o.HeaderLine)
	}
	reader := &Reader{Columns: []string{"text"}, Bare: true, Format: o.Format, next: func() (Record, error) { return Record{}, io.EOF }}
	if err := reader.open(newScanner(r), o); err != nil && !ended(err) {
		return nil, err
	}
	return reader, nil
}

func (r *Reader) open(s *scanner, o Options) error {
	first, err := s.nextFilled()
	if r.Format == Auto || r.Format == "" {
		if r.Format = formatOfLine(first.Text, o); r.Format == Plain && headerLike.Match(first.Text) {
			r.Warning = fmt.Sprintf("line %d looks like a table's header, but each line is read as a text; use --column or --format csv", first.Number)
		}
	}
	if err != nil {
		return err
	}
	s.back(first)
	switch {
	case errors.Is(first.Err, errNUL):
		return fmt.Errorf("line %d holds a NUL byte, as a spreadsheet, a compressed file or UTF-16 with no byte-order mark would; save it as UTF-8 text", first.Number)
	case r.Format == JSONLines && spreadJSON.Match(first.Text):
		return fmt.Errorf("line %d starts JSON that is spread over several lines, but each line must be a whole JSON value; jq -c joins one, and %s", first.Number, unpackAdvice)
	case r.Format == CSV || r.Format == TSV:
		return r.openTable(s, o)
	case o.Delimiter != "" || o.HeaderLine > 0 || r.Format == Plain && o.Column != "":
		return fmt.Errorf("it is read as %s, which has no header or delimiter; use --format csv for a table", r.Format)
	case r.Format == Plain:
		r.next = func() (Record, error) {
			line, err := s.nextFilled()
			text := pyjson.NewString(string(bytes.TrimSpace(line.Text)))
			return Record{Line: line.Number, Text: line.Text, Cells: []string{string(line.Text)}, Value: text, State: text, Err: line.Err}, err
		}
	default:
		v, _ := pyjson.Parse(first.Text) // its error is that record's
		j := jsonLines{scanner: s, places: map[string]int{}, column: o.Column}
		if keys := keysOf(v); len(keys) > 0 && len(keys) <= maxColumns {
			r.Columns, r.Bare = keys, false
			for i, key := range keys {
				j.places[key] = i
			}
		}
		if v.Kind() == pyjson.Array && v.Len() > 1 && !v.Items()[0].Get("role").Exists() {
			r.Warning = fmt.Sprintf("line %d is an array, which is read as one record; if its items are the records, %s", first.Number, unpackAdvice)
		}
		r.next = j.next
	}
	return nil
}

// All yields each record as soon as it ends. A failure to read is yielded last, as the error.
func (r *Reader) All() iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for {
			record, err := r.next()
			if ended(err) || !yield(record, err) || err != nil {
				return
			}
		}
	}
}

type jsonLines struct {
	scanner *scanner
	places  map[string]int // of the first line's keys
	column  string
}

func (j jsonLines) next() (Record, error) {
	line, err := j.scanner.nextFilled()
	r := Record{Line: line.Number, Text: line.Text, Cells: make([]string, max(1, len(j.places))), Err: line.Err}
	if err != nil || r.Err != nil {
		return r, err
	}
	if r.Value, r.Err = pyjson.Parse(line.Text); r.Err != nil {
		r.Cells[0] = string(line.Text)
		return r, nil //nolint:nilerr // the error is the record's alone
	}
	if len(j.places) == 0 || r.Value.Kind() != pyjson.Object {
		r.Cells[0] = r.Value.Text()
	}
	for key, v := range r.Value.Members() {
		if i, listed := j.places[key]; listed && !v.IsNone() {
			r.Cells[i] = v.Text()
		} else if !listed && len(j.places) > 0 {
			r.Unlisted = key
		}
	}
	if r.State = r.Value; j.column != "" {
		r.State, r.Err = j.pick(r.Value)
	}
	return r, nil
}

func (j jsonLines) pick(v pyjson.Value) (pyjson.Value, error) {
	if v.Kind() != pyjson.Object {
		return v, fmt.Errorf("the line is %v, not an object with the key %q", v.Kind(), j.column)
	}
	i, err := FindColumn(keysOf(v), j.column)
	if err != nil {
		return v, err
	}
	return textOf(j.column, v.Items()[i])
}

func keysOf(v pyjson.Value) (keys []string) {
	for key := range v.Members() {
		keys = append(keys, key)
	}
	return keys
}
