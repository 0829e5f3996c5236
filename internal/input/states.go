package input

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"strings"

	"github.com/layago/laya-go/internal/pyjson"
)

// Format is how a file holds one state on each line.
type Format string

// The formats.
const (
	Auto      Format = "auto"  // by the file's extension, or else by its first line
	JSONLines Format = "jsonl" // each line is a JSON value
	Plain     Format = "lines" // each line is a text, less the white space around it
)

// FormatOf returns the format that the user asked for, or for [Auto] the one that the file's name implies, if any.
func FormatOf(asked, name string) (Format, error) {
	switch format := Format(strings.ToLower(asked)); format {
	case JSONLines, Plain:
		return format, nil
	case Auto:
	default:
		return "", fmt.Errorf("unknown format %q; use %s, %s or %s", asked, Auto, JSONLines, Plain)
	}
	switch extension := strings.ToLower(filepath.Ext(name)); extension {
	case ".jsonl", ".ndjson", ".json":
		return JSONLines, nil
	case ".csv", ".tsv", ".xlsx":
		return "", fmt.Errorf("%s: %s files are not supported; give JSON Lines, or one text on each line", name, extension)
	}
	return Auto, nil
}

// State is a line read as a state.
type State struct {
	Line
	Value pyjson.Value
}

// States yields the state on each line. Under [Auto] the first line decides for the whole file, so that a text which
// happens to be JSON is not read differently from its neighbours.
func States(r io.Reader, format Format) iter.Seq2[State, error] {
	return func(yield func(State, error) bool) {
		for line, err := range Lines(r) {
			s := State{Line: line}
			if err == nil && s.Err == nil {
				if format == Auto {
					format = formatOfLine(line.Text)
				}
				s.Value = pyjson.NewString(string(bytes.TrimSpace(line.Text)))
				if format == JSONLines {
					s.Value, s.Err = pyjson.Parse(line.Text)
				}
			}
			if !yield(s, err) {
				return
			}
		}
	}
}

func formatOfLine(text []byte) Format {
	// A broken object is still meant as JSON, whereas texts often start with a bracket or a quote.
	if v, _ := pyjson.Parse(text); v.Kind() >= pyjson.String || bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return JSONLines
	}
	return Plain
}
