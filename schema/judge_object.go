package schema

import (
	"fmt"

	"github.com/layago/laya-go/internal/pyjson"
)

func (j *judge) objectKeyword(s pyjson.Value, key string, argument pyjson.Value, x instance) verdict {
	switch key {
	case "minProperties", "maxProperties":
		return j.size(key, argument, x.Len())
	case "required":
		return j.hasAll(argument, x)
	case "properties", "patternProperties", "additionalProperties", "unevaluatedProperties", "propertyNames",
		"dependentRequired", "dependentSchemas", "dependencies":
		v := always
		for name, member := range x.Members() {
			if !j.afford(s.Len() + s.Get("properties").Len() + argument.Len()) {
				return unsure
			}
			v = min(v, j.memberKeyword(s, key, argument, x, pyjson.Pair(name, member)))
		}
		return v
	}
	return always
}

// memberKeyword judges what a keyword asks because the object x has one member.
func (j *judge) memberKeyword(s pyjson.Value, key string, argument pyjson.Value, x instance, member pyjson.Member) verdict {
	meets := func(s pyjson.Value) verdict { return j.member(s, member.Value, x.open) }
	declared := verdictOf(s.Get("properties").Get(member.Key).Exists())
	switch own := argument.Get(member.Key); key {
	case "properties":
		return meets(own)
	case "patternProperties":
		v := always
		for pattern, matched := range argument.Members() {
			if match := j.matches(pattern, member.Key); match != never {
				v = min(v, max(-match, meets(matched)))
			}
		}
		return v
	case "additionalProperties":
		for pattern := range s.Get("patternProperties").Members() {
			declared = max(declared, j.matches(pattern, member.Key))
		}
		return max(declared, meets(argument))
	case "unevaluatedProperties": // a branch may have evaluated the member, so it never fails for sure
		return max(declared, meets(argument), unsure)
	case "propertyNames":
		return j.schema(argument, instance{Value: pyjson.NewString(member.Key)})
	default:
		if own.Kind() == pyjson.Array {
			return j.hasAll(own, x)
		}
		return j.optional(own, x)
	}
}

// member judges an object's member. That of an open one is sure only if all of its possible values agree.
func (j *judge) member(s, value pyjson.Value, open bool) verdict {
	if !open {
		return j.optional(s, instance{Value: value})
	}
	lowest, highest := always, never
	for _, possible := range value.Items() {
		v := j.optional(s, instance{Value: possible})
		lowest, highest = min(lowest, v), max(highest, v)
	}
	if lowest != highest {
		return unsure
	}
	return lowest
}

func (j *judge) hasAll(names pyjson.Value, x instance) verdict {
	if !j.afford(names.Len(), x.Len()) {
		return unsure
	}
	for _, item := range names.Items() {
		if name, _ := item.AsString(); !x.Get(name).Exists() {
			j.doubt = fmt.Sprintf("%.80q is not among the properties", name)
			return never
		}
	}
	return always
}
