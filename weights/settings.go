package weights

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/layago/laya-go/internal/pyjson"
)

// settings is a JSON config file. It keeps the first fault that its getters find, so that they can be chained.
// Keys are dotted paths.
type settings struct {
	file string
	text []byte
	root pyjson.Value
	err  error
}

func readSettings(p place) (*settings, error) {
	text, err := p.text(maxConfigBytes)
	if err != nil {
		return nil, err
	}
	return parseSettings(p.String(), text)
}

func parseSettings(file string, text []byte) (*settings, error) {
	root, err := pyjson.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if root.Kind() != pyjson.Object {
		return nil, fmt.Errorf("%s: want a JSON object, found %s", file, root.Kind())
	}
	return &settings{file: file, text: text, root: root}, nil
}

func (s *settings) get(key string) pyjson.Value {
	v := s.root
	for part := range strings.SplitSeq(key, ".") {
		v = v.Get(part)
	}
	return v
}

func (s *settings) refuse(key, why string, args ...any) {
	if s.err != nil {
		return
	}
	found := "missing"
	if v := s.get(key); v.Exists() {
		found = fmt.Sprintf("%.80s", v.Dumps())
	}
	s.err = fmt.Errorf("%s: %q is %s; %s", s.file, key, found, fmt.Sprintf(why, args...))
}

// integer returns low after a fault, so that callers can go on safely.
func (s *settings) integer(key string, fallback, low, high int) int {
	n, ok := fallback, true
	if v := s.get(key); v.Exists() {
		n, ok = v.AsInt()
	}
	if !ok || n < low || n > high {
		s.refuse(key, "want an integer from %d to %d", low, high)
		return low
	}
	return n
}

func (s *settings) positive(key string, fallback float64) float64 {
	v := s.get(key)
	if !v.Exists() {
		return fallback
	}
	x, ok := v.AsFloat()
	if !ok || !(x > 0 && x <= math.MaxFloat32) {
		s.refuse(key, "want a positive number")
	}
	return x
}

// choice returns one of the supported strings, the first of them if the key is absent.
func (s *settings) choice(key string, supported ...string) string {
	v := s.get(key)
	if !v.Exists() {
		return supported[0]
	}
	text, _ := v.AsString()
	if !slices.Contains(supported, text) {
		s.refuse(key, `only "%s" is supported`, strings.Join(supported, `" or "`))
	}
	return text
}

// switchedOn is Python's truth of v.
func switchedOn(v pyjson.Value) bool {
	return !slices.Contains([]string{"null", "false", "0", "0.0", `""`, "[]", "{}"}, v.Dumps())
}
