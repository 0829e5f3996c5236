package pyjson

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"unicode/utf8"
)

// SyntaxError says why a text is not JSON, and where.
type SyntaxError struct {
	Reason       string
	Line, Column int // from 1; the column counts characters
}

func (e *SyntaxError) Error() string {
	if e.Line == 1 {
		return fmt.Sprintf("invalid JSON at column %d: %s", e.Column, e.Reason)
	}
	return fmt.Sprintf("invalid JSON at line %d, column %d: %s", e.Line, e.Column, e.Reason)
}

func (p *parser) expected(what string) error {
	r, size := utf8.DecodeRune(p.data[p.at:])
	found := strconv.QuoteRune(r)
	switch {
	case size == 0:
		found = "the end of the text"
	case r == utf8.RuneError && size == 1:
		found = "a byte that is not valid UTF-8; save the text as UTF-8"
	case r == 0:
		found = "a NUL byte; save the text as UTF-8"
	default:
		found += p.advice(r)
	}
	return p.fail("expected " + what + ", found " + found)
}

var pythonWord = regexp.MustCompile(`^(True|False|None)\b`)

// advice names the slips of JSON that was typed by hand, or pasted from a document or a program.
func (p *parser) advice(found rune) string {
	before, rest := bytes.TrimRight(p.data[:p.at], whiteSpace), p.data[p.at:]
	switch found {
	case '}', ']':
		if bytes.HasSuffix(before, []byte(",")) {
			return "; remove the comma before it"
		}
	case ',':
		if len(bytes.TrimRight(rest, whiteSpace)) == 1 {
			return "; remove it"
		}
	case '\\':
		if bytes.HasPrefix(rest, []byte(`\rtf`)) {
			return "; this is rich text, so save it as plain text"
		}
	case '/', '#':
		return "; JSON has no comments"
	case '\'', '‘', '’', '“', '”', '„', '«', '»':
		return `; JSON takes only straight double quotes (")`
	case '`':
		return "; remove the Markdown around the JSON"
	case '\u00a0', '\u200b', '\u3000', '\ufeff':
		return "; replace this invisible character with a space"
	}
	if pythonWord.Match(rest) {
		return "; write true, false and null"
	}
	return ""
}

// fail counts lines that end in LF, CRLF or CR.
func (p *parser) fail(reason string) error {
	before := p.data[:p.at]
	count := func(ending string) int { return bytes.Count(before, []byte(ending)) }
	return &SyntaxError{
		Reason: reason,
		Line:   1 + count("\n") + count("\r") - count("\r\n"),
		Column: 1 + utf8.RuneCount(before[bytes.LastIndexAny(before, "\r\n")+1:]),
	}
}
