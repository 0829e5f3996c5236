// Package input reads the user's files as streams: lines, tables, and records of either kind.
package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/layago/laya-go/internal/textfile"
)

// MaxLineBytes limits one line.
const MaxLineBytes = 16 << 20

// ErrLongLine refuses a line over the limit. The lines after it are still read.
var ErrLongLine = fmt.Errorf("the line is over the limit of %d bytes", MaxLineBytes)

// Line is a line that is not blank, without its ending.
type Line struct {
	Number int // from 1, blank lines counted
	Text   []byte
	Err    error // why this line cannot be used
}

// Lines yields each line as soon as it ends, in LF, CRLF or CR. A failure to read is yielded last, as the error.
func Lines(r io.Reader) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		s := newScanner(r)
		for {
			line, err := s.nextFilled()
			if errors.Is(err, io.EOF) || !yield(line, err) || err != nil {
				return
			}
		}
	}
}

// scanner differs from bufio.Scanner in that it goes on after a line that is too long, and takes lines back.
type scanner struct {
	reader  *bufio.Reader
	afterCR bool
	number  int
	unread  []Line // the next one last
	err     error  // what ended the reading
}

func newScanner(r io.Reader) *scanner {
	return &scanner{reader: bufio.NewReader(textfile.NewReader(r))}
}

// back has next return the lines again.
func (s *scanner) back(lines ...Line) {
	for _, line := range slices.Backward(lines) {
		s.unread = append(s.unread, line)
	}
}

func (s *scanner) nextFilled() (Line, error) {
	for {
		line, err := s.next()
		if err != nil || line.Err != nil || len(bytes.TrimSpace(line.Text)) > 0 {
			return line, err
		}
	}
}

// next returns a line, blank or not, or else [io.EOF] or the failure to read.
func (s *scanner) next() (Line, error) {
	if last := len(s.unread) - 1; last >= 0 {
		line := s.unread[last]
		s.unread[last], s.unread = Line{}, s.unread[:last]
		return line, nil
	}
	if s.err != nil {
		return Line{Number: s.number}, s.err
	}
	line, err := s.read()
	s.number++
	line.Number, s.err = s.number, err
	// Files that were joined have a byte-order mark at the start of each part.
	line.Text = bytes.TrimPrefix(line.Text, []byte("\uFEFF"))
	if errors.Is(err, io.EOF) && (len(line.Text) > 0 || line.Err != nil) {
		err = nil
	}
	return line, err
}

func (s *scanner) read() (Line, error) {
	var line Line
	for {
		c, err := s.reader.ReadByte()
		if err != nil {
			return line, err
		}
		endsCRLF := s.afterCR && c == '\n'
		s.afterCR = c == '\r'
		switch {
		case endsCRLF:
		case c == '\n' || c == '\r':
			return line, nil
		case line.Err != nil:
		case len(line.Text) == MaxLineBytes:
			line = Line{Err: ErrLongLine}
		case c == 0:
			line = Line{Err: errors.New("the line holds a NUL byte; save the file as UTF-8 text")}
		default:
			line.Text = append(line.Text, c)
		}
	}
}
