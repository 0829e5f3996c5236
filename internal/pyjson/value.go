// Package pyjson reads and writes JSON as Python's json module does.
//
// The model reads JSON as text, so key order, spacing and the spelling of numbers all change its answers.
package pyjson

import (
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Kind is a value's JSON type, with integers told from floats.
type Kind uint8

// The kinds. Missing is that of the zero Value, which Get returns for an absent key.
const (
	Missing Kind = iota
	Null
	Bool
	Int
	Float
	String
	Array
	Object
)

// String names the kind for an error message: "a string", "an array".
func (k Kind) String() string {
	return [...]string{"nothing", "null", "a boolean", "an integer", "a decimal number", "a string", "an array", "an object"}[k]
}

// Value is an immutable JSON value. Objects keep their order.
type Value struct {
	kind  Kind
	text  string   // a string's contents, or any other scalar as Python writes it
	keys  []string // of an object
	items []Value  // of an array or an object
}

// Member is one entry of an object.
type Member struct {
	Key   string
	Value Value
}

// Pair returns a Member.
func Pair(key string, v Value) Member { return Member{key, v} }

// NewNull returns null.
func NewNull() Value { return Value{kind: Null, text: "null"} }

// NewBool returns a boolean.
func NewBool(b bool) Value { return Value{kind: Bool, text: strconv.FormatBool(b)} }

// NewInt returns an integer.
func NewInt[T int | int64](n T) Value { return Value{kind: Int, text: strconv.FormatInt(int64(n), 10)} }

// NewFloat returns a float, which is written with a point or an exponent even when it is whole.
func NewFloat(f float64) Value { return Value{kind: Float, text: formatFloat(f)} }

// NewString returns a string.
func NewString(s string) Value { return Value{kind: String, text: s} }

// NewArray returns an array that keeps items.
func NewArray(items ...Value) Value { return Value{kind: Array, items: items} }

// NewStrings returns an array of strings.
func NewStrings(texts []string) Value {
	items := make([]Value, len(texts))
	for i, text := range texts {
		items[i] = NewString(text)
	}
	return NewArray(items...)
}

// NewObject returns an object, leaving out Missing values. A repeated key keeps its first place and its last value.
func NewObject(members ...Member) Value {
	v := Value{kind: Object, keys: make([]string, 0, len(members)), items: make([]Value, 0, len(members))}
	places := make(map[string]int, len(members))
	for _, m := range members {
		if m.Value.kind == Missing {
			continue
		}
		if i, repeated := places[m.Key]; repeated {
			v.items[i] = m.Value
			continue
		}
		places[m.Key] = len(v.keys)
		v.keys, v.items = append(v.keys, m.Key), append(v.items, m.Value)
	}
	return v
}

// Kind returns the value's type.
func (v Value) Kind() Kind { return v.kind }

// Exists reports whether v is anything but Missing.
func (v Value) Exists() bool { return v.kind != Missing }

// IsNone reports whether v is null or Missing.
func (v Value) IsNone() bool { return v.kind <= Null }

// Get returns an object's member, and a Missing value if v is not an object or has none of that name.
func (v Value) Get(key string) Value {
	if i := slices.Index(v.keys, key); i >= 0 {
		return v.items[i]
	}
	return Value{}
}

// Len counts the items of an array or the members of an object.
func (v Value) Len() int { return len(v.items) }

// Items returns the items of an array or the values of an object. The caller must not change them.
func (v Value) Items() []Value { return v.items }

// Members yields an object's members in order.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for i, key := range v.keys {
			if !yield(key, v.items[i]) {
				return
			}
		}
	}
}

// AsString returns a string's contents.
func (v Value) AsString() (string, bool) {
	if v.kind != String {
		return "", false
	}
	return v.text, true
}

// AsBool returns a boolean.
func (v Value) AsBool() (value, ok bool) { return v.kind == Bool && v.text == "true", v.kind == Bool }

// AsInt64 returns an integer that fits. 1.0 and true are not integers.
func (v Value) AsInt64() (int64, bool) {
	if v.kind != Int {
		return 0, false
	}
	n, err := strconv.ParseInt(v.text, 10, 64)
	return n, err == nil
}

// AsInt is AsInt64 for an int.
func (v Value) AsInt() (int, bool) {
	n, ok := v.AsInt64()
	return int(n), ok && int64(int(n)) == n
}

// AsFloat returns any number. It may be NaN or infinite, as an integer too large for a float is.
func (v Value) AsFloat() (float64, bool) {
	if v.kind != Int && v.kind != Float {
		return 0, false
	}
	f, _ := strconv.ParseFloat(v.text, 64) // the text is a number, and out of range gives an infinity
	return f, true
}

// Finite reports whether v holds no NaN or infinity, which Python writes but JSON lacks.
func (v Value) Finite() bool {
	if v.kind == Float {
		f, _ := v.AsFloat()
		return !math.IsNaN(f) && !math.IsInf(f, 0)
	}
	return !slices.ContainsFunc(v.items, func(item Value) bool { return !item.Finite() })
}

// Misspelling finds a key that differs from a known one only by letter case, spaces, hyphens or underscores.
// Readers that ignore unknown keys use it so that "minConfidence" is not dropped without a word.
func (v Value) Misspelling(known ...string) (key, meant string, found bool) {
	for _, key := range v.keys {
		if slices.Contains(known, key) {
			continue
		}
		bare := separators.Replace(key)
		for _, meant := range known {
			if strings.EqualFold(bare, separators.Replace(meant)) {
				return key, meant, true
			}
		}
	}
	return "", "", false
}

var separators = strings.NewReplacer(" ", "", "-", "", "_", "")
