package pyjson

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// maxDepth is how deeply arrays and objects may nest.
	maxDepth = 200
	// maxValues limits one text, since a value takes some forty times the two bytes that can spell it.
	maxValues = 1_000_000

	whiteSpace = " \t\r\n"
)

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
	data   []byte
	at     int
	values int
}

var literals = []Value{
	NewNull(), NewBool(true), NewBool(false),
	{kind: Float, text: "NaN"}, {kind: Float, text: "Infinity"}, {kind: Float, text: "-Infinity"},
}

func (p *parser) value(depth int) (Value, error) {
	switch p.values++; {
	case p.values > maxValues:
		return Value{}, p.fail(fmt.Sprintf("over the limit of %d values", maxValues))
	case depth == maxDepth && (p.take('{') || p.take('[')):
		return Value{}, p.fail(fmt.Sprintf("nested more than %d deep", maxDepth))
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
		items = append(doubled(items), item)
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
		members = append(doubled(members), Member{key, item})
	}
	return NewObject(members...), nil
}

// doubled makes room in a full slice. By itself append grows a long one by a quarter, and copies five times its size in all.
func doubled[T any](s []T) []T {
	if len(s) < cap(s) {
		return s
	}
	return slices.Grow(s, len(s))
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
		return "", p.fail("this string is not valid UTF-8; save the text as UTF-8")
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
	for p.at < len(p.data) && strings.IndexByte(whiteSpace, p.data[p.at]) >= 0 {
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
