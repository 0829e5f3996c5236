package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/internal/input"
	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
)

// sourceFlags say where the states come from.
type sourceFlags struct {
	path, format string
	options      input.Options
}

func addSourceFlags(cmd *cobra.Command) *sourceFlags {
	s := &sourceFlags{}
	flags := cmd.Flags()
	flags.StringVarP(&s.path, "input", "i", "", "a `FILE` of JSON Lines, CSV, TSV or plain lines, or - for standard input")
	flags.StringVarP(&s.options.Column, "column", "c", "", "the `NAME` of the column or key that holds the text (default: the whole record)")
	flags.StringVar(&s.format, "format", string(input.Auto), "how to read --input: jsonl, csv, tsv, lines, or auto to go by its name or first line")
	flags.StringVar(&s.options.Delimiter, "delimiter", "", "the `CHARACTER` between a table's cells, or tab (default: found from its first lines)")
	flags.IntVar(&s.options.HeaderLine, "header-line", 0, "the line that names a table's columns (default: found likewise)")
	cobra.CheckErr(cmd.MarkFlagFilename("input", "csv", "tsv", "jsonl", "ndjson", "json", "txt"))
	cli.Complete(cmd, "format", input.Formats...)
	cli.Complete(cmd, "delimiter", "tab")
	cli.Complete(cmd, "column")
	cli.Complete(cmd, "header-line")
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	return s
}

// source is an open input.
type source struct {
	name    string
	columns []string
	records iter.Seq2[input.Record, error]
	reader  *input.Reader // nil for a TEXT
	io.Closer

	file    os.FileInfo // nil unless it is a regular file
	path    string      // empty unless it can be read again
	options input.Options
}

func (f *sourceFlags) check(args []string) error {
	switch {
	case len(args) > 1:
		return errors.New("give the text as one argument, in quotes")
	case (len(args) == 1) == (f.path != ""):
		return errors.New("give either a TEXT or --input FILE")
	case len(args) == 1 && (f.options != input.Options{} || f.format != string(input.Auto)):
		return errors.New("--column, --format, --delimiter and --header-line are for --input FILE, not a TEXT")
	}
	return nil
}

// open opens --input, or the TEXT in args as one record on line 0.
func (f *sourceFlags) open(cmd *cobra.Command, args []string) (_ *source, err error) {
	if len(args) == 1 {
		return textSource(cmd, args[0])
	}
	o := f.options
	if o.Format, err = input.FormatOf(f.format, f.path); err != nil {
		return nil, err
	}
	if strings.EqualFold(o.Delimiter, "tab") || o.Delimiter == `\t` {
		o.Delimiter = "\t"
	}
	return openSource(cmd, f.path, o)
}

func openSource(cmd *cobra.Command, path string, o input.Options) (*source, error) {
	r, err := open(cmd, path)
	if err != nil {
		return nil, err
	}
	s := &source{name: displayName(path), Closer: r, options: o}
	if path == stdin {
		s.file = regularFile(cmd.InOrStdin())
	} else if s.file = regularFile(r); s.file != nil {
		s.path = path
	}
	if s.reader, err = input.Open(r, o); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", s.name, err), s.Close())
	}
	if s.reader.Warning != "" {
		cli.Notef(cmd, "warning: %s: %s", s.name, s.reader.Warning)
	}
	s.columns, s.records = s.reader.Columns, s.reader.All()
	return s, nil
}

// warnOfUnlistedKeys marks the records that have more in them than a table of the input's columns can show.
func (s *source) warnOfUnlistedKeys() {
	records := s.records
	s.records = func(yield func(input.Record, error) bool) {
		for record, err := range records {
			if record.Unlisted != "" {
				record.Warning = fmt.Sprintf("the key %.40q is not on the first line, so the output has no column for it", record.Unlisted)
			}
			if !yield(record, err) {
				return
			}
		}
	}
}

func regularFile(stream any) os.FileInfo {
	if f, isFile := stream.(*os.File); isFile {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			return info
		}
	}
	return nil
}

func textSource(cmd *cobra.Command, text string) (*source, error) {
	if text == stdin {
		data, err := readFile(cmd, stdin, laya.MaxStateBytes)
		if err != nil {
			return nil, err
		}
		// The model would read line endings as tokens, and answer differently by platform.
		text = strings.TrimRight(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n")
	}
	record := input.Record{Cells: []string{text}, Value: pyjson.NewString(text), State: pyjson.NewString(text)}
	return &source{
		name: "the text", columns: []string{"text"}, Closer: io.NopCloser(nil),
		records: func(yield func(input.Record, error) bool) { yield(record, nil) },
	}, nil
}

// count returns the number of records, or 0 if it cannot be known. Errors are left for the run itself to meet.
func (s *source) count(ctx context.Context) (n int64) {
	f, err := os.Open(s.path)
	if err != nil {
		return 0
	}
	defer f.Close()
	reader, err := input.Open(f, s.options)
	if err != nil {
		return 0
	}
	for _, err := range reader.All() {
		if n++; err != nil || ctx.Err() != nil {
			return 0
		}
	}
	return n
}

// digest identifies a file by its contents. A pipe has none, and is known by its rows alone.
func (s *source) digest() (string, error) {
	if s.path == "" {
		return "", nil
	}
	f, err := os.Open(s.path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, f)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
