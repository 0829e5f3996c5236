package pyjson

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is how deeply arrays and objects may nest.
const MaxDepth = 200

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

// Parse reads one value as Python's json.loads does, NaN and Infinity included, which no Go parser accepts.
// Unlike Python it refuses a lone surrogate, as it does invalid UTF-8.
func Parse(data []byte) (Value, error) {
	p := parser{data: data}
	v, err := p.value(0)
	if err != nil {
		return Value{}, err
	}
	if p.skipSpace(); p.at < len(data) {
		return Value{}, p.expected("the end of the text")
	}
	return v, nil
}

type parser struct {
	data []byte
	at   int
}

var literals = []Value{
	NewNull(), NewBool(true), NewBool(false),
	{kind: Float, text: "NaN"}, {kind: Float, text: "Infinity"}, {kind: Float, text: "-Infinity"},
}

func (p *parser) value(depth int) (Value, error) {
	if depth > MaxDepth {
		return Value{}, p.fail(fmt.Sprintf("nested more than %d deep", MaxDepth))
	}
	switch {
	case p.take('{'):
		return p.object(depth + 1)
	case p.take('['):
		return p.array(depth + 1)
	case p.take('"'):
		s, err := p.quoted()
		return NewString(s), err
	}
	for _, literal := range literals {
		if end := p.at + len(literal.text); end <= len(p.data) && string(p.data[p.at:end]) == literal.text {
			p.at = end
			return literal, nil
		}
	}
	return p.number()
}

func (p *parser) array(depth int) (Value, error) {
	var items []Value
	for !p.take(']') {
		if len(items) > 0 && !p.take(',') {
			return Value{}, p.expected("a comma or ]")
		}
		item, err := p.value(depth)
		if err != nil {
			return Value{}, err
		}
		items = append(items, item)
	}
	return NewArray(items...), nil
}

func (p *parser) object(depth int) (Value, error) {
	var members []Member
	for !p.take('}') {
		if len(members) > 0 && !p.take(',') {
			return Value{}, p.expected("a comma or }")
		}
		if !p.take('"') {
			return Value{}, p.expected("a key in double quotes")
		}
		key, err := p.quoted()
		if err != nil {
			return Value{}, err
		}
		if !p.take(':') {
			return Value{}, p.expected("a colon")
		}
		item, err := p.value(depth)
		if err != nil {
			return Value{}, err
		}
		members = append(members, Member{key, item})
	}
	return NewObject(members...), nil
}

// quoted reads a string whose opening quote has been taken.
func (p *parser) quoted() (string, error) {
	start := p.at - 1
	for ; p.at < len(p.data) && p.data[p.at] != '"'; p.at++ {
		if p.data[p.at] == '\\' {
			p.at++
		}
	}
	end := p.at + 1
	p.at = start
	if end > len(p.data) {
		return "", p.fail("this string is never closed")
	}
	if !utf8.Valid(p.data[start:end]) {
		return "", p.fail("this string is not valid UTF-8")
	}
	text, err := jsontext.AppendUnquote(nil, p.data[start:end])
	if err != nil {
		return "", p.fail("in this string, " + strings.TrimPrefix(err.Error(), "jsontext: "))
	}
	p.at = end
	return string(text), nil
}

func (p *parser) number() (Value, error) {
	end := p.at
	for end < len(p.data) && strings.IndexByte("0123456789+-.eE", p.data[end]) >= 0 {
		end++
	}
	if !jsontext.Value(p.data[p.at:end]).IsValid() {
		return Value{}, p.expected("a value")
	}
	text := string(p.data[p.at:end])
	p.at = end
	if strings.ContainsAny(text, ".eE") {
		f, _ := strconv.ParseFloat(text, 64) // out of range is infinite, as in Python
		return NewFloat(f), nil
	}
	if text == "-0" {
		text = "0"
	}
	return Value{kind: Int, text: text}, nil
}

func (p *parser) skipSpace() {
	for p.at < len(p.data) && strings.IndexByte(" \t\r\n", p.data[p.at]) >= 0 {
		p.at++
	}
}

// take skips white space, and then c if that comes next.
func (p *parser) take(c byte) bool {
	p.skipSpace()
	if p.at == len(p.data) || p.data[p.at] != c {
		return false
	}
	p.at++
	return true
}

func (p *parser) expected(what string) error {
	r, size := utf8.DecodeRune(p.data[p.at:])
	found := strconv.QuoteRune(r)
	switch {
	case size == 0:
		found = "the end of the text"
	case r == utf8.RuneError && size == 1:
		found = "a byte that is not valid UTF-8"
	case r == 0:
		found = "a NUL byte; save the text as UTF-8"
	}
	return p.fail("expected " + what + ", found " + found)
}

func (p *parser) fail(reason string) error {
	before := p.data[:p.at]
	return &SyntaxError{
		Reason: reason,
		Line:   1 + bytes.Count(before, []byte("\n")),
		Column: 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]),
	}
}
