package input

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/layago/laya-go/internal/pyjson"
)

// Format is how a file holds its records.
type Format string

// The formats. A table's delimiter is found from its contents, whichever of the two it is called.
const (
	Auto      Format = "auto"  // by the file's extension, or else by its first line
	JSONLines Format = "jsonl" // each line is a JSON value
	CSV       Format = "csv"
	TSV       Format = "tsv"
	Plain     Format = "lines" // each line is a text, less the white space around it
)

// Formats lists the names that [FormatOf] takes.
var Formats = []string{string(Auto), string(JSONLines), string(CSV), string(TSV), string(Plain)}

// FormatOf returns the format that the user asked for, or for [Auto] the one that the file's name implies, if any.
func FormatOf(asked, name string) (Format, error) {
	if !slices.Contains(Formats, strings.ToLower(asked)) {
		return "", fmt.Errorf("unknown format %q; use one of %s", asked, strings.Join(Formats, ", "))
	}
	if format := Format(strings.ToLower(asked)); format != Auto {
		return format, nil
	}
	switch extension := strings.ToLower(filepath.Ext(name)); extension {
	case ".jsonl", ".ndjson", ".json":
		return JSONLines, nil
	case ".csv":
		return CSV, nil
	case ".tsv", ".tab":
		return TSV, nil
	case ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers", ".parquet", ".gz", ".zip":
		return "", fmt.Errorf("%s: %s files are not supported; use CSV, TSV, JSON Lines or plain text", name, extension)
	}
	return Auto, nil
}

// spreadJSON is the first line of an indented value, or of an array with an item on each line.
var spreadJSON = regexp.MustCompile(`^\s*(\{|\[\s*\{?|\[\s*(\{.*\}|".*"),)\s*$`)

func formatOfLine(text []byte, o Options) Format {
	v, _ := pyjson.Parse(text)
	wantsTable := o.Column != "" || o.Delimiter != "" || o.HeaderLine > 0
	switch {
	// A broken object is still meant as JSON, whereas texts often start with a bracket or a quote.
	case bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")), spreadJSON.Match(text), v.Kind() >= pyjson.String && !wantsTable:
		return JSONLines
	case wantsTable, separatorLine.Match(text), bytes.HasPrefix(text, typeLine):
		return CSV
	}
	return Plain
}
