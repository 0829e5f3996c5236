package schema

import (
	"slices"

	"github.com/layago/laya-go/internal/pyjson"
)

// constant is one branch of a union that lists values, which is how a JSON schema describes each of them.
type constant struct {
	value       pyjson.Value
	description string
}

// constantsOf returns nil unless every branch of the property's union, null aside, has one value.
func constantsOf(property pyjson.Value) (constants []constant) {
	union := unionOf(property)
	if union.Kind() != pyjson.Array {
		return nil
	}
	for _, branch := range union.Items() {
		value, enum := branch.Get("const"), branch.Get("enum")
		if !value.Exists() && enum.Kind() == pyjson.Array && enum.Len() == 1 {
			value = enum.Items()[0]
		}
		switch {
		case isNullType(branch.Get("type")):
		case value.Exists():
			constants = append(constants, constant{value, descriptionOf(branch)})
		default:
			return nil
		}
	}
	return constants
}

// constantsField is a score if the constants are just the levels between the property's bounds, and else an enum.
func constantsField(name string, property pyjson.Value, constants []constant) (field, error) {
	if f, err := rangeField(name, property, true); err == nil && len(f.values) == len(constants) &&
		!slices.ContainsFunc(f.values, func(v pyjson.Value) bool { return indexOfValue(constants, v) < 0 }) {
		return f, nil
	}
	values := make([]pyjson.Value, len(constants))
	for i, c := range constants {
		values[i] = c.value
	}
	return enumField(name, pyjson.NewArray(values...))
}

func indexOfValue(constants []constant, v pyjson.Value) int {
	text := v.Dumps()
	return slices.IndexFunc(constants, func(c constant) bool { return c.value.Dumps() == text })
}

// describe gives each option the description of its value, if there is one.
func (f *field) describe(constants []constant) {
	for option, v := range f.values {
		if i := indexOfValue(constants, v); i >= 0 && constants[i].description != "" {
			if f.question.Options == nil { // a noul in its usual words
				f.question.Options = make([]Option, len(f.values))
			}
			f.question.Options[option].Description = constants[i].description
		}
	}
}
