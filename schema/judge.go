package schema

import (
	"fmt"
	"regexp"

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
