package pyjson

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Dumps is Python's json.dumps(v, ensure_ascii=False). A Missing value is written as null.
func (v Value) Dumps() string {
	return string(v.render(nil, appendJSONScalar))
}

// Text is a string's contents, and Dumps of anything else: what the model reads.
func (v Value) Text() string {
	if v.kind == String {
		return v.text
	}
	return v.Dumps()
}

// Str is Python's str(v).
func (v Value) Str() string {
	if v.kind == String {
		return v.text
	}
	return string(v.render(nil, appendPythonScalar))
}

// MarshalJSON returns Dumps.
func (v Value) MarshalJSON() ([]byte, error) { return v.render(nil, appendJSONScalar), nil }

func (v Value) render(b []byte, scalar func([]byte, Value) []byte) []byte {
	if v.kind != Array && v.kind != Object {
		return scalar(b, v)
	}
	brackets := "[]"
	if v.kind == Object {
		brackets = "{}"
	}
	b = append(b, brackets[0])
	for i, item := range v.items {
		if i > 0 {
			b = append(b, ", "...)
		}
		if v.kind == Object {
			b = append(scalar(b, NewString(v.keys[i])), ": "...)
		}
		b = item.render(b, scalar)
	}
	return append(b, brackets[1])
}

func appendJSONScalar(b []byte, v Value) []byte {
	if v.kind == Missing {
		v = NewNull()
	}
	if v.kind != String {
		return append(b, v.text...)
	}
	b = append(b, '"')
	for _, c := range []byte(v.text) {
		if c >= ' ' && c != '"' && c != '\\' {
			b = append(b, c)
		} else if i := strings.IndexByte("\"\\\n\r\t\b\f", c); i >= 0 {
			b = append(b, '\\', `"\nrtbf`[i])
		} else {
			b = fmt.Appendf(b, `\u%04x`, c)
		}
	}
	return append(b, '"')
}

var pythonSpelling = map[string]string{
	"": "None", "null": "None", "true": "True", "false": "False", "NaN": "nan", "Infinity": "inf", "-Infinity": "-inf",
}

// appendPythonScalar is Python's repr.
func appendPythonScalar(b []byte, v Value) []byte {
	if v.kind != String {
		if spelling, differs := pythonSpelling[v.text]; differs {
			return append(b, spelling...)
		}
		return append(b, v.text...)
	}
	quote := '\''
	if strings.Contains(v.text, "'") && !strings.Contains(v.text, `"`) {
		quote = '"'
	}
	b = append(b, byte(quote))
	for _, r := range v.text {
		switch i := strings.IndexRune("\n\r\t", r); {
		case r == quote || r == '\\':
			b = append(b, '\\', byte(r))
		case i >= 0:
			b = append(b, '\\', "nrt"[i])
		case unicode.IsPrint(r):
			b = append(b, string(r)...)
		case r <= 0xff:
			b = fmt.Appendf(b, `\x%02x`, r)
		case r <= 0xffff:
			b = fmt.Appendf(b, `\u%04x`, r)
		default:
			b = fmt.Appendf(b, `\U%08x`, r)
		}
	}
	return append(b, byte(quote))
}

func formatFloat(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "NaN"
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	case size >= 1e16 || size != 0 && size < 1e-4:
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', -1, 64) + ".0"
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}
