package eval

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/layago/laya-go/internal/input"
	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/internal/textfile"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/schema"
)

// MaxAnswers limits the labels in one file, and MaxFileBytes its size, since all of it is held in memory.
const (
	MaxAnswers   = 1_000_000
	MaxFileBytes = 1 << 30
)

// maxFaults is how many bad rows one error lists.
const maxFaults = 10

// ReadOptions say how to read labelled rows. The zero value reads JSON Lines that hold their own questions.
type ReadOptions struct {
	// What to ask of rows that hold no questions. Under a schema, a score's labels count from its minimum.
	Schema    *schema.Schema
	Questions laya.Questions

	Format     string // jsonl, csv or tsv; if empty, the first line decides
	Delimiter  string // of a table; found from its first lines if empty
	HeaderLine int    // of a table; found likewise if 0

	Column         string            // holds the state; it may be left out if only one column has no other use
	LabelColumns   map[string]string // by question id, where the label's column is not named as the id
	LanguageColumn string            // holds a language code
	SliceColumns   []string          // hold groups to report apart
	SkipUnlabelled bool              // pass over a missing label, which is otherwise an error

	Warn func(string) // if set, is told what is doubtful
}

// Read reads a table or JSON Lines with a column for the state and one for each question's label, or Python's
// laya-evals rows: "state", "questions" and "expected", and optionally "language", "model" and "tags".
// Its error lists the first bad rows, by line.
func Read(r io.Reader, o ReadOptions) ([]Row, error) {
	reader, err := newRowReader(o)
	if err != nil {
		return nil, err
	}
	records, err := o.open(textfile.Limit(r, "the file", MaxFileBytes))
	if err != nil {
		return nil, err
	}
	reader.warn(records.Warning)
	var rows []Row
	var faults []error
	answers := 0
	for record, err := range records.All() {
		if err != nil {
			return nil, err
		}
		if record.Text == nil {
			reader.header = records.Columns
		} else if bytes.HasPrefix(bytes.TrimSpace(record.Text), []byte("#")) {
			continue
		}
		row, err := reader.row(record)
		if _, isLayout := errors.AsType[layoutError](err); isLayout && record.Text == nil {
			return nil, fmt.Errorf("the header: %w", err)
		}
		if err != nil {
			if faults = append(faults, fmt.Errorf("line %d: %w", record.Line, err)); len(faults) == maxFaults {
				return nil, errors.Join(append(faults, errors.New("the lines after that were not checked"))...)
			}
		} else if answers += len(row.Labels); answers > MaxAnswers {
			return nil, fmt.Errorf("line %d: the file is over the limit of %d labels; use a sample of it", record.Line, MaxAnswers)
		} else if len(row.Labels) > 0 {
			rows = append(rows, row)
		}
	}
	if faults == nil && rows == nil {
		return nil, errors.New("there are no labelled rows")
	}
	if faults != nil {
		return nil, errors.Join(faults...)
	}
	return rows, nil
}

// open reads as JSON Lines what starts as an object, after any comments, and as a table anything else: a label needs a name.
func (o ReadOptions) open(r io.Reader) (*input.Reader, error) {
	format, err := input.FormatOf(cmp.Or(o.Format, string(input.Auto)), "")
	if err != nil {
		return nil, err
	}
	if format == input.Auto {
		text := bufio.NewReader(textfile.NewReader(r))
		start, _ := text.Peek(text.Size()) // a failure to read comes again
		if r, format = text, input.CSV; startsAsJSON.Match(start) {
			format = input.JSONLines
		}
	}
	return input.Open(r, input.Options{Format: format, Column: o.Column, Delimiter: o.Delimiter, HeaderLine: o.HeaderLine})
}

var startsAsJSON = regexp.MustCompile(`^(\s*#[^\r\n]*[\r\n])*\s*(\{|\[\s*\{)`)

// layoutError is a fault in a record's columns, which all the rows of a table share.
type layoutError struct{ error }

type rowReader struct {
	ReadOptions
	header []string // of a table
	lowest map[string]int
}

func newRowReader(o ReadOptions) (*rowReader, error) {
	r := &rowReader{ReadOptions: o, lowest: map[string]int{}}
	if o.Schema != nil {
		r.Questions = o.Schema.Questions()
		first, _ := o.Schema.Values(make([]int, len(r.Questions))) // every property has a first value
		values, err := pyjson.Parse([]byte(first.String()))
		if err != nil {
			return nil, err
		}
		for id, v := range values.Members() {
			minimum, _ := v.AsFloat()
			r.lowest[id] = int(minimum)
		}
	}
	for id := range o.LabelColumns {
		if !slices.ContainsFunc(r.Questions, func(q laya.Question) bool { return q.ID == id }) {
			return nil, fmt.Errorf("a label's column is given for %q, which is not among the questions", id)
		}
	}
	return r, nil
}

func (r *rowReader) warn(text string) {
	if text != "" && r.Warn != nil {
		r.Warn(text)
	}
}

func (r *rowReader) row(record input.Record) (Row, error) {
	if record.Warning != "" {
		r.warn(fmt.Sprintf("line %d: %s", record.Line, record.Warning))
	}
	if record.Err != nil {
		return Row{}, record.Err
	}
	if record.Value.Kind() != pyjson.Object {
		return Row{}, fmt.Errorf("a row must be an object, not %v", record.Value.Kind())
	}
	row := Row{Line: record.Line, State: record.State, Lowest: r.lowest, Slices: map[string][]string{}}
	c := &columns{names: r.header, values: record.Value.Items(), used: map[int]bool{}}
	if r.header == nil {
		c = columnsOf(record.Value)
	}
	if err := r.readGroups(&row, c); err != nil {
		return row, err
	}
	read := r.readFlat
	if record.Text != nil && (r.Questions == nil || record.Value.Get("expected").Kind() == pyjson.Object) {
		read = r.readNested
	}
	if err := read(&row, record.Value, c); err != nil {
		return row, err
	}
	_, err := laya.StateText(row.State)
	return row, err
}

func (r *rowReader) readGroups(row *Row, c *columns) error {
	for _, name := range r.SliceColumns {
		v, err := c.take(name)
		if err != nil {
			return err
		}
		row.Slices[name] = groupsIn(v)
	}
	if r.LanguageColumn == "" {
		return nil
	}
	v, err := c.take(r.LanguageColumn)
	row.Language, _ = v.AsString()
	return err
}

func groupsIn(v pyjson.Value) (groups []string) {
	items := []pyjson.Value{v}
	if v.Kind() == pyjson.Array {
		items = v.Items()
	}
	for _, item := range items {
		if text := strings.TrimSpace(item.Text()); !item.IsNone() && text != "" {
			groups = append(groups, text)
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

// readFlat reads a record whose labels are columns. They must never reach the model as part of the state.
func (r *rowReader) readFlat(row *Row, _ pyjson.Value, c *columns) error {
	if r.Questions == nil {
		return layoutError{errors.New("a table holds no questions; give a schema or questions")}
	}
	for _, q := range r.Questions {
		name := cmp.Or(r.LabelColumns[q.ID], q.ID)
		v, err := c.take(name)
		if err != nil && (r.header != nil || !r.SkipUnlabelled || c.has(name)) {
			return fmt.Errorf("the label for %q: %w", q.ID, err)
		}
		if err := r.addLabel(row, q, v); err != nil {
			return err
		}
	}
	if r.Column != "" {
		if i, _ := input.FindColumn(c.names, r.Column); c.used[i] {
			return layoutError{fmt.Errorf("the column %q cannot hold both the state and a label or a group", r.Column)}
		}
		return nil
	}
	state, err := c.last()
	row.State = state
	return err
}

func (r *rowReader) readNested(row *Row, v pyjson.Value, _ *columns) error {
	if key, meant, found := v.Misspelling("state", "questions", "expected", "language", "model", "tags"); found {
		return fmt.Errorf("write %q for %q", meant, key)
	}
	questions, expected := r.Questions, v.Get("expected")
	if own := v.Get("questions"); own.Exists() {
		if questions != nil {
			return errors.New("the row has its own questions, so give no schema or questions")
		}
		if err := questions.UnmarshalJSON([]byte(own.Dumps())); err != nil {
			return err
		}
	}
	if r.Column == "" {
		row.State = v.Get("state")
	}
	if questions == nil || expected.Kind() != pyjson.Object || r.Column == "" && !v.Get("state").Exists() {
		return errors.New(`a row needs "state", "questions" and an object "expected"; for labels in columns, give a schema or questions`)
	}
	if expected.Len() == 0 && !r.SkipUnlabelled {
		return errors.New(`"expected" has no labels`)
	}
	places := map[string]int{}
	for i, q := range questions {
		places[q.ID] = i
	}
	for id, label := range expected.Members() {
		i, asked := places[id]
		if !asked {
			return fmt.Errorf(`"expected" names %.40q, which is not among the questions`, id)
		}
		if err := r.addLabel(row, questions[i], label); err != nil {
			return err
		}
	}
	if r.LanguageColumn == "" {
		row.Language, _ = v.Get("language").AsString()
	}
	row.Model, _ = v.Get("model").AsString()
	row.Slices["tag"] = append(row.Slices["tag"], groupsIn(v.Get("tags"))...)
	return nil
}

func (r *rowReader) addLabel(row *Row, q laya.Question, v pyjson.Value) error {
	if isBlank(q, v) {
		if r.SkipUnlabelled {
			return nil
		}
		return fmt.Errorf("the label for %q is missing", q.ID)
	}
	label, err := readLabel(q, v, r.lowest[q.ID])
	if err != nil {
		return fmt.Errorf("the label for %q: %w", q.ID, err)
	}
	row.Questions, row.Labels = append(row.Questions, q), append(row.Labels, label)
	return nil
}
