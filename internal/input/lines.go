// Package input reads the user's files of requests and states a line at a time, and works through them in order.
package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"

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
		s := scanner{reader: bufio.NewReader(textfile.NewReader(r))}
		for number := 1; ; number++ {
			line, err := s.next()
			line.Number = number
			if err != nil && !errors.Is(err, io.EOF) {
				yield(line, err)
				return
			}
			blank := line.Err == nil && len(bytes.TrimSpace(line.Text)) == 0
			if !blank && !yield(line, nil) || err != nil {
				return
			}
		}
	}
}

// scanner differs from bufio.Scanner in that it goes on after a line that is too long.
type scanner struct {
	reader  *bufio.Reader
	afterCR bool
}

func (s *scanner) next() (Line, error) {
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
