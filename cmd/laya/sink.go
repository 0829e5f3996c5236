package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/internal/output"
)

// sink is where the rows go: standard output, or a file that can be resumed.
type sink struct {
	out   io.Writer
	width int // of the terminal, if out is one

	path                  string
	file                  *output.File
	job                   output.Job
	overwritten           bool
	keptRows, keptRefused int // from an earlier run, the header aside
}

// newSink checks where the rows are to go, and opens nothing. No path means standard output.
func newSink(cmd *cobra.Command, path string, from *source) (*sink, error) {
	s, target := &sink{}, regularFile(cmd.OutOrStdout())
	if path == "" || path == stdin {
		s.out, s.width = cmd.OutOrStdout(), cli.TerminalWidth(cmd.OutOrStdout())
	} else {
		s.path = path
		target, _ = os.Stat(path) // opening it reports any fault
	}
	switch {
	case target == nil:
	case !target.Mode().IsRegular():
		return nil, fmt.Errorf("--output %s is not a regular file; name one, or leave it out for standard output", path)
	case from.file != nil && os.SameFile(target, from.file):
		return nil, errors.New("the output is the input itself; name another file")
	}
	return s, nil
}

// start opens the file, if there is one, and writes the header, if there is one and it is not there already.
func (s *sink) start(cmd *cobra.Command, job func() (output.Job, error), overwrite bool, header []byte) error {
	if s.path != "" {
		j, err := job()
		if err != nil {
			return err
		}
		if s.file, err = output.Open(s.path, j, overwrite); err != nil {
			return err
		}
		s.job, s.overwritten = j, overwrite
		s.keptRows, s.keptRefused = s.file.Kept.Rows, s.file.Kept.Refused
	}
	resumed := s.keptRows > 0
	if resumed && header != nil {
		s.keptRows--
		if err := s.file.Skip(header); err != nil {
			return err
		}
	}
	if resumed {
		cli.Notef(cmd, "resuming %s after %d rows", s.path, s.keptRows)
		if dropped := s.file.Kept.Dropped; dropped > 0 {
			cli.Notef(cmd, "the %d bytes after its last whole row will be replaced", dropped)
		}
	} else if header != nil {
		return s.write(output.Row{Text: header, Source: header})
	}
	return nil
}

func (s *sink) write(row output.Row) error {
	if s.file != nil {
		return s.file.Write(row)
	}
	if s.width > 0 {
		row.Text = []byte(cli.Printable(string(row.Text)))
	}
	_, err := s.out.Write(row.Text)
	return err
}

func (s *sink) finish() error {
	if s.file == nil {
		return nil
	}
	return s.file.Finish()
}

// close takes the error that ended the run, if any, and returns it with any of its own.
func (s *sink) close(cmd *cobra.Command, runErr error) error {
	if s.file == nil {
		return runErr
	}
	if _, conflict := errors.AsType[*output.ConflictError](runErr); runErr != nil && !conflict && !errors.Is(runErr, errRefused) {
		cli.Notef(cmd, "%s is not finished; run the same command again to resume", s.path)
	}
	return errors.Join(runErr, s.file.Close())
}
