package input

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxColumns limits a table, at what a spreadsheet holds.
const maxColumns = 16384

// undivided is the delimiter of a table with one column. No line holds it.
const undivided = "\n"

var (
	errStrayQuote = errors.New(`a quote opens a cell that is not closed properly; put the cell in quotes, and write each " in it as ""`)
	errNotUTF8    = errors.New("the row is not valid UTF-8; save the file as UTF-8")
	errLongRow    = fmt.Errorf("a quote is not closed within the limit of %d lines or %d bytes", maxRowLines, maxLineBytes)
	errTooWide    = fmt.Errorf("the row is over the limit of %d cells", maxColumns)
)

// row is the cells on one line, or on several if one of them holds line breaks.
type row struct {
	lines []Line
	cells []string
	err   error
}

func (r row) number() int { return r.lines[0].Number }

// reach counts the cells up to the last one that is not blank.
func (r row) reach() int {
	n := len(r.cells)
	for n > 0 && isBlank(r.cells[n-1]) {
		n--
	}
	return n
}

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }

// nextRow returns the next row that is not empty. A stray quote costs only its own line: those after it are read again.
// That, and lines that end in CR, are why this is not encoding/csv. Rows have up to width cells that hold line breaks.
func (s *scanner) nextRow(delimiter string, width int) (row, error) {
	for {
		line, err := s.nextFilled()
		if err != nil {
			return row{}, err
		}
		p := rowParser{scanner: s, delimiter: delimiter, width: width, rest: string(line.Text), row: row{lines: []Line{line}, err: line.Err}}
		if p.err == nil {
			p.err = p.parse()
		}
		if p.err != nil {
			s.back(p.lines[1:]...)
			p.lines, p.cells = p.lines[:1], strings.SplitN(string(line.Text), delimiter, maxColumns)
		} else if slices.ContainsFunc(p.cells, func(cell string) bool { return !utf8.ValidString(cell) }) {
			p.err = errNotUTF8
		}
		if p.err != nil || p.reach() > 0 {
			return p.row, nil //nolint:nilerr // the error is the row's alone
		}
	}
}

type rowParser struct {
	row
	scanner   *scanner
	delimiter string
	width     int
	rest      string // of the current line
	size      int    // of the lines after the first
}

func (p *rowParser) parse() error {
	for more := true; more; {
		if len(p.cells) == maxColumns {
			return errTooWide
		}
		cell, quoted, err := p.quotedCell()
		if err != nil {
			return err
		}
		var plain string
		if plain, p.rest, more = strings.Cut(p.rest, p.delimiter); !quoted {
			cell = plain
		}
		p.cells = append(p.cells, cell)
	}
	return nil
}

// quotedCell reads a cell up to its closing quote. It reads nothing of one that is not in quotes, such as: "Hi" she said.
func (p *rowParser) quotedCell() (cell string, quoted bool, err error) {
	rest, opens := strings.CutPrefix(strings.TrimLeft(p.rest, " "), `"`)
	if !opens {
		return "", false, nil
	}
	var text strings.Builder
	for linesBefore := len(p.lines); ; {
		part, after, found := strings.Cut(rest, `"`)
		text.WriteString(part)
		padding, _, _ := strings.Cut(after[:len(after)-len(strings.TrimLeft(after, " \t"))], p.delimiter)
		switch next := after[len(padding):]; {
		case !found:
			if rest, err = p.continuation(); err != nil {
				return "", false, err
			}
			text.WriteByte('\n')
		case strings.HasPrefix(after, `"`):
			text.WriteByte('"')
			rest = after[1:]
		case next == "" || strings.HasPrefix(next, p.delimiter):
			p.rest = next
			return text.String(), true, nil
		case len(p.lines) == linesBefore && !strings.Contains(text.String(), p.delimiter):
			return "", false, nil
		default:
			return "", false, errStrayQuote
		}
	}
}

// continuation returns the next line of a cell in quotes.
func (p *rowParser) continuation() (string, error) {
	if len(p.cells) >= p.width {
		return "", errStrayQuote
	} else if p.size > maxLineBytes || len(p.lines) >= maxRowLines {
		return "", errLongRow
	}
	line, err := p.scanner.next()
	if err != nil {
		return "", errStrayQuote // the scanner gives its error again after the last line
	}
	p.lines, p.size = append(p.lines, line), p.size+len(line.Text)
	if line.Err != nil {
		return "", errStrayQuote
	}
	return string(line.Text), nil
}

// maxRowLines bounds the memory that an unclosed quote takes.
const maxRowLines = 100_000
