package bench

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Format is a way to write a report.
type Format string

// The formats. Only JSON can be read again.
const (
	Table       Format = "table"
	JSON        Format = "json"
	GoBenchmark Format = "go" // for benchstat
)

// ParseFormat returns the format of that name.
func ParseFormat(name string) (Format, error) {
	switch format := Format(strings.ToLower(name)); format {
	case Table, JSON, GoBenchmark:
		return format, nil
	}
	return "", fmt.Errorf("the format is table, json or go, not %q", name)
}

// Write writes the report, or nothing if it could not be read again.
func (r *Report) Write(w io.Writer, format Format) error {
	format, err := ParseFormat(string(format))
	if err != nil {
		return err
	}
	if err := r.validate(); err != nil {
		return err
	}
	var b bytes.Buffer
	switch format {
	case Table:
		r.writeTable(&b)
	case GoBenchmark:
		r.writeGoBenchmark(&b)
	case JSON:
		return writeJSON(w, r)
	}
	_, err = b.WriteTo(w)
	return err
}

func writeJSON(w io.Writer, value any) error {
	text, err := json.Marshal(value, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		_, err = w.Write(append(text, '\n'))
	}
	return err
}

// writeGoBenchmark gives each sample a line. Settings are configuration lines, and labels are parts of the name.
func (r *Report) writeGoBenchmark(b *bytes.Buffer) {
	m := r.Machine
	for _, l := range append(Labels{{"goos", m.OS}, {"goarch", m.Arch}, {"cpu", m.CPU}}, r.Settings...) {
		fmt.Fprintf(b, "%s: %s\n", strings.ToLower(word(l.Key)), printable(l.Value))
	}
	for _, note := range r.Notes {
		fmt.Fprintf(b, "# %s\n", printable(note))
	}
	declared := map[string]bool{}
	for _, f := range r.Figures {
		if f.Better != Neither && !declared[f.Unit] {
			declared[f.Unit] = true
			fmt.Fprintf(b, "Unit %s better=%s\n", printable(f.Unit), f.Better)
		}
		section := []rune(word(f.Section))
		section[0] = unicode.ToUpper(section[0])
		name := "Benchmark" + string(section) + "/" + word(f.Name)
		for _, l := range f.Labels {
			name += "/" + word(l.Key) + "=" + word(l.Value)
		}
		for _, s := range f.Samples {
			fmt.Fprintf(b, "%s 1 %s %s\n", name, strconv.FormatFloat(s, 'g', 6, 64), printable(f.Unit))
		}
	}
}

// word replaces what has a meaning in a benchmark's name. A hyphen before digits would be read as GOMAXPROCS.
func word(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) || unicode.IsSpace(r) || strings.ContainsRune("/=:-", r) {
			return '_'
		}
		return r
	}, text)
}

// printable keeps a saved run's text from breaking a line or commanding a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
