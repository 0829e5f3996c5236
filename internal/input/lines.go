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

const (
	// maxLineBytes limits one line.
	maxLineBytes = 16 << 20
	// maxSkippedBytes is how far the end of a refused line is sought.
	maxSkippedBytes = 4 * maxLineBytes
)

var errNUL = errors.New("the line holds a NUL byte; save the file as UTF-8 text")

// errLongLine refuses a line over the limit. The lines after it are still read.
var errLongLine = fmt.Errorf("the line is over the limit of %d bytes", maxLineBytes)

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
	midLine bool // the rest of a refused line is still to come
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
	if errors.Is(err, io.EOF) {
		line.Text = bytes.TrimSuffix(line.Text, []byte("\x1a")) // Windows' copy ends what it joins with Ctrl-Z
	}
	if errors.Is(err, io.EOF) && (len(line.Text) > 0 || line.Err != nil) {
		err = nil
	}
	return line, err
}

// read gives up on a bad line at once, and leaves its rest for the next call to skip, since it may never end.
func (s *scanner) read() (line Line, _ error) {
	if err := s.skipRest(); err != nil {
		return line, err
	}
	for {
		part, ends, err := s.readPart()
		switch {
		case bytes.IndexByte(part, 0) >= 0:
			line = Line{Err: errNUL}
		case len(line.Text)+len(part) > maxLineBytes:
			line = Line{Err: errLongLine}
		default:
			line.Text = append(line.Text, part...)
		}
		if ends || err != nil || line.Err != nil {
			s.midLine = !ends
			return line, err
		}
	}
}

func (s *scanner) skipRest() error {
	for skipped := 0; s.midLine; {
		part, ends, err := s.readPart()
		if skipped += len(part); skipped > maxSkippedBytes {
			err = fmt.Errorf("line %d has no end within %d bytes, so this is not a file of lines", s.number, maxSkippedBytes)
		}
		if err != nil {
			return err
		}
		s.midLine = !ends
	}
	return nil
}

// readPart returns as much of a line as has arrived, which is valid until the next call.
func (s *scanner) readPart() (part []byte, ends bool, _ error) {
	if _, err := s.reader.Peek(1); err != nil {
		return nil, false, err
	}
	part, _ = s.reader.Peek(s.reader.Buffered())
	taken, afterCR := len(part), s.afterCR
	s.afterCR = false
	if end := bytes.IndexAny(part, "\r\n"); afterCR && part[0] == '\n' {
		part, taken = nil, 1
	} else if end >= 0 {
		part, taken, ends, s.afterCR = part[:end], end+1, true, part[end] == '\r'
	}
	_, err := s.reader.Discard(taken)
	return part, ends, err
}
