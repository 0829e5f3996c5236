package schema

import (
	"cmp"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/layago/laya-go/internal/pyjson"
)

// A verdict says whether an instance meets a schema. They are ordered so that min is "and" and max is "or".
type verdict int8

const (
	never  verdict = -1
	unsure verdict = 0 // it depends on the answers, or on a keyword that cannot be checked
	always verdict = 1
)

func verdictOf(holds bool) verdict {
	if holds {
		return always
	}
	return never
}

// An instance is a value. If it is open, it stands for every object that takes one item from each of its members.
type instance struct {
	pyjson.Value
	open bool
}

// References can make a small schema take any time to check, so the work for a whole schema is bounded.
const (
	maxSteps = 1 << 24
	maxDepth = 128
)

// A judge holds the values that could be returned to the keywords of one schema.
type judge struct {
	root     pyjson.Value
	patterns map[string]*regexp.Regexp
	steps    int64
	depth    int
	doubt    string // why the latest keyword could not be checked
}

func (j *judge) doubtf(format string, args ...any) verdict {
	j.doubt = fmt.Sprintf(format, args...)
	return unsure
}

// afford counts the product of some sizes as work, and reports whether it may be done.
func (j *judge) afford(sizes ...int) bool {
	steps := int64(1)
	for _, size := range sizes {
		steps *= int64(size) + 1
	}
	if j.steps += steps; j.steps > maxSteps {
		j.doubt = "the schema takes too long to check; simplify it"
	}
	return j.steps <= maxSteps
}

func (j *judge) schema(s pyjson.Value, x instance) verdict {
	j.depth++
	defer func() { j.depth-- }()
	switch holds, isBool := s.AsBool(); {
	case !j.afford(s.Len(), 4):
		return unsure
	case isBool:
		return verdictOf(holds)
	case s.Kind() != pyjson.Object:
		return j.doubtf("a schema must be an object, not %v", s.Kind())
	case j.depth > maxDepth:
		return j.doubtf("a $ref refers to itself, or schemas are nested over %d deep", maxDepth)
	}
	v := always
	for key, argument := range s.Members() {
		if v = min(v, j.keyword(s, key, argument, x)); v == never {
			break
		}
	}
	return v
}

// keyword judges one member of the schema s. One that asserts nothing about this kind of value always holds.
func (j *judge) keyword(s pyjson.Value, key string, argument pyjson.Value, x instance) verdict {
	if argument.IsNone() && key != "const" {
		return always
	}
	switch key {
	case "type":
		nullable, _ := s.Get("nullable").AsBool() // OpenAPI 3.0's way to add null
		return max(verdictOf(nullable && x.IsNone()), j.hasType(argument, x))
	case "const":
		return j.among([]pyjson.Value{argument}, x)
	case "enum":
		return j.among(argument.Items(), x)
	case "not":
		return -j.schema(argument, x)
	case "allOf", "anyOf", "oneOf":
		return j.branches(key, argument, x)
	case "if":
		condition, then, otherwise := j.schema(argument, x), j.optional(s.Get("then"), x), j.optional(s.Get("else"), x)
		return min(max(-condition, then), max(condition, otherwise))
	case "$ref":
		return j.reference(argument.Text(), x)
	case "$dynamicRef", "$recursiveRef":
		return j.doubtf("%s is not supported", key)
	}
	switch x.Kind() {
	case pyjson.Int, pyjson.Float:
		return j.numberKeyword(s, key, argument, x.Value)
	case pyjson.String:
		return j.stringKeyword(key, argument, x.Text())
	case pyjson.Array:
		return j.arrayKeyword(key, argument, x.Len())
	case pyjson.Object:
		return j.objectKeyword(s, key, argument, x)
	}
	return always
}

func (j *judge) optional(s pyjson.Value, x instance) verdict {
	if s.IsNone() {
		return always
	}
	return j.schema(s, x)
}

func (j *judge) reference(ref string, x instance) verdict {
	if !j.afford(j.root.Len() + len(ref) + j.root.Get("$defs").Len() + j.root.Get("definitions").Len()) {
		return unsure
	}
	target := definition(j.root, ref)
	if !target.Exists() {
		return j.doubtf("$ref %.80q is not under this schema's $defs or definitions", ref)
	}
	return j.schema(target, x)
}

func (j *judge) branches(key string, branches pyjson.Value, x instance) verdict {
	if branches.Kind() != pyjson.Array {
		return j.doubtf("%s takes an array, not %v", key, branches.Kind())
	}
	lowest, highest, holding, possible := always, never, 0, 0
	for _, branch := range branches.Items() {
		v := j.schema(branch, x)
		if lowest, highest = min(lowest, v), max(highest, v); v != never {
			holding, possible = holding+int(v), possible+1
		}
	}
	switch {
	case key == "allOf" || branches.Len() == 0:
		return lowest
	case key == "anyOf" || possible <= 1:
		return highest
	case holding > 1:
		return never
	}
	return unsure
}

var typeKinds = map[string][]pyjson.Kind{
	"null": {pyjson.Null}, "boolean": {pyjson.Bool}, "integer": {pyjson.Int}, "number": {pyjson.Int, pyjson.Float},
	"string": {pyjson.String}, "array": {pyjson.Array}, "object": {pyjson.Object},
}

func (j *judge) hasType(types pyjson.Value, x instance) verdict {
	names, v := types.Items(), never
	if types.Kind() != pyjson.Array {
		names = []pyjson.Value{types}
	}
	if !j.afford(len(names)) {
		return unsure
	}
	for _, name := range names {
		kinds, known := typeKinds[name.Text()]
		if !known {
			return j.doubtf("unknown type %.40q", name.Text())
		}
		whole := name.Text() == "integer" && x.Kind() == pyjson.Float && rational(x.Value).IsInt()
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

// rational is a number as it is written, so that 0.3 is a multiple of 0.1. It is nil for NaN and the infinities.
func rational(v pyjson.Value) *big.Rat {
	r, _ := new(big.Rat).SetString(v.Text())
	return r
}

// number is nil for anything but a finite number.
func (j *judge) number(v pyjson.Value) *big.Rat {
	if v.Kind() != pyjson.Int && v.Kind() != pyjson.Float || !j.afford(16+len(v.Text())/8, len(v.Text())/64) {
		return nil
	}
	return rational(v)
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
