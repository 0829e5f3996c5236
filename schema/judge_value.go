package schema

import (
	"cmp"
	"math"
	"math/big"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/layago/laya-go/internal/pyjson"
)

var typeKinds = map[string][]pyjson.Kind{
	"null": {pyjson.Null}, "boolean": {pyjson.Bool}, "integer": {pyjson.Int}, "number": {pyjson.Int, pyjson.Float},
	"string": {pyjson.String}, "array": {pyjson.Array}, "object": {pyjson.Object},
}

func (j *judge) hasType(types pyjson.Value, x instance) verdict {
	names, v := types.Items(), never
	if types.Kind() != pyjson.Array {
		names = []pyjson.Value{types}
	}
	if !j.afford(len(names), digits(x.Value)) {
		return unsure
	}
	for _, name := range names {
		text, _ := name.AsString()
		if !j.afford(len(text) / 64) {
			return unsure
		}
		kinds, known := typeKinds[text]
		if !known {
			return j.doubtf("unknown type %.40q", text)
		}
		f, _ := x.AsFloat()
		whole := text == "integer" && x.Kind() == pyjson.Float && f == math.Trunc(f)
		v = max(v, verdictOf(whole || slices.Contains(kinds, x.Kind())))
	}
	return v
}

func (j *judge) among(values []pyjson.Value, x instance) verdict {
	if x.open {
		return unsure
	}
	found := slices.ContainsFunc(values, func(v pyjson.Value) bool { return !j.afford() || j.equal(v, x.Value) })
	if !j.afford() {
		return unsure
	}
	return verdictOf(found)
}

// equal compares as JSON Schema does: 1 is 1.0, and the order of keys plays no part.
func (j *judge) equal(a, b pyjson.Value) bool {
	switch {
	case a.Kind() != b.Kind():
		p, q := j.number(a), j.number(b)
		return p != nil && q != nil && p.Cmp(q) == 0
	case a.Kind() == pyjson.Float:
		p, _ := a.AsFloat()
		q, _ := b.AsFloat()
		return p == q
	case a.Kind() < pyjson.Array:
		return j.afford(len(a.Text())/64) && a.Text() == b.Text()
	case a.Kind() == pyjson.Array:
		return j.afford(a.Len()) && slices.EqualFunc(a.Items(), b.Items(), j.equal)
	}
	same := a.Len() == b.Len() && j.afford(a.Len(), b.Len())
	for key, v := range a.Members() {
		if same = same && j.equal(v, b.Get(key)); !same {
			break
		}
	}
	return same
}

// digits is the length of a number as it is written, and 0 for any other value.
func digits(v pyjson.Value) int {
	if v.Kind() != pyjson.Int && v.Kind() != pyjson.Float {
		return 0
	}
	return len(v.Text())
}

// number is exact, so that 0.3 is a multiple of 0.1. It is nil for anything but a finite number.
func (j *judge) number(v pyjson.Value) *big.Rat {
	if n := digits(v); n == 0 || !j.afford(128+n, n/64) {
		return nil
	}
	r, _ := new(big.Rat).SetString(v.Text()) // nil for NaN and the infinities
	return r
}

// numberBounds gives the side of its bound that a number must not be on, and the keyword that is a bound's exclusive twin.
var numberBounds = map[string]struct {
	wrongSide int
	exclusive string
}{
	"minimum": {-1, "exclusiveMinimum"}, "exclusiveMinimum": {-1, "exclusiveMinimum"},
	"maximum": {+1, "exclusiveMaximum"}, "exclusiveMaximum": {+1, "exclusiveMaximum"},
}

func (j *judge) numberKeyword(s pyjson.Value, key string, argument, value pyjson.Value) verdict {
	bound, isBound := numberBounds[key]
	if !isBound && key != "multipleOf" || key == bound.exclusive && argument.Kind() == pyjson.Bool {
		return always
	}
	n, limit := j.number(value), j.number(argument)
	switch {
	case !j.afford():
		return unsure
	case limit == nil:
		return j.doubtf("%s must be a finite number", key)
	case isBound:
		flagged, _ := s.Get(bound.exclusive).AsBool() // draft 4's form
		side := n.Cmp(limit)
		return verdictOf(side != bound.wrongSide && (side != 0 || !flagged && key != bound.exclusive))
	case limit.Sign() <= 0:
		return j.doubtf("multipleOf must be above 0")
	}
	return verdictOf(n.Quo(n, limit).IsInt())
}

// size judges a keyword such as minLength or maxItems.
func (j *judge) size(key string, argument pyjson.Value, size int) verdict {
	if !j.afford(digits(argument)) {
		return unsure
	}
	limit, isNumber := argument.AsFloat()
	if !isNumber {
		return j.doubtf("%s must be a number", key)
	}
	side := cmp.Compare(float64(size), limit)
	return verdictOf(side == 0 || (side > 0) == (key[:3] == "min"))
}

func (j *judge) stringKeyword(key string, argument pyjson.Value, text string) verdict {
	switch key {
	case "minLength", "maxLength":
		if !j.afford(len(text) / 8) {
			return unsure
		}
		return j.size(key, argument, utf8.RuneCountInString(text))
	case "pattern":
		return j.matches(argument.Text(), text)
	}
	return always
}

func (j *judge) matches(pattern, text string) verdict {
	compiled := j.patterns[pattern]
	if compiled == nil {
		if !j.afford(len(pattern), 1000) { // a count can repeat a part 1,000 times
			return unsure
		}
		var err error
		if compiled, err = regexp.Compile(pattern); err != nil {
			return j.doubtf("the pattern %.80q is not in RE2's syntax; the listed values need none", pattern)
		}
		j.patterns[pattern] = compiled
	}
	if !j.afford(len(pattern), len(text)) {
		return unsure
	}
	return verdictOf(compiled.MatchString(text))
}

func (j *judge) arrayKeyword(key string, argument pyjson.Value, items int) verdict {
	switch key {
	case "minItems", "maxItems":
		return j.size(key, argument, items)
	case "items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "uniqueItems":
		return j.doubtf("%s is not supported; the listed values need none", key)
	}
	return always
}
