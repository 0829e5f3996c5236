// Package schema defines the questions that Laya answers, compiles JSON schemas and Go structs to them, and
// turns the answers into typed values.
//
// Each property of a schema becomes one question: an enum a [Choice], a bounded integer a [Score], and a boolean a [Noul].
// The model picks among options and writes no text, so free strings, arrays and nested objects are refused.
// Only values that meet all of a schema's keywords are offered to it.
// No model is needed here; package laya asks the questions.
package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/layago/laya-go/internal/pyjson"
)

// Limits of a schema.
const (
	MaxProperties = 32
	MaxEnumValues = 32
	MaxLevels     = 10
)

// Schema is a compiled JSON schema. It is safe for concurrent use.
type Schema struct {
	fields []field
}

// field is one property: its question, and the value that each option stands for.
type field struct {
	question Question
	values   []pyjson.Value
}

// Parse compiles a JSON schema. It returns a [*SyntaxError], or an [*Error] with the path of what it refuses.
func Parse(data []byte) (*Schema, error) {
	root, err := pyjson.Parse(data)
	if err != nil {
		return nil, err
	}
	properties := root.Get("properties")
	switch kind := root.Get("type"); {
	case !properties.Exists(), !kind.IsNone() && kind.Text() != "object":
		return nil, errorAt("", `a schema must be an object with "properties", and of type "object" if it has one`)
	case properties.Kind() != pyjson.Object || properties.Len() == 0:
		return nil, errorAt("properties", "must be an object with at least one property")
	case properties.Len() > MaxProperties:
		return nil, errorAt("properties", "%d properties are over the limit of %d", properties.Len(), MaxProperties)
	}
	s, j := &Schema{}, newJudge(root)
	for name, property := range properties.Members() {
		f, err := compileField(name, property, j)
		if err != nil {
			return nil, errorAt("properties."+name, "%v", err)
		}
		s.fields = append(s.fields, f)
	}
	if err := j.checkWhole(s.fields); err != nil {
		return nil, err
	}
	return s, nil
}

// Questions returns a question for each property, in the schema's order.
func (s *Schema) Questions() Questions {
	qs := make(Questions, len(s.fields))
	for i, f := range s.fields {
		qs[i] = f.question.Clone()
	}
	return qs
}

func compileField(name string, written pyjson.Value, j *judge) (field, error) {
	if strings.TrimSpace(name) == "" {
		return field{}, errors.New("a property's name must not be blank")
	}
	property, err := unwrap(written, j.root)
	if err != nil {
		return field{}, err
	}
	f, err := fieldOfType(name, property)
	if err != nil {
		return field{}, err
	}
	// First, so that a repeated value is named as such, and not dropped for matching two branches of a oneOf.
	if err := f.question.validate(); err != nil {
		return field{}, err
	}
	if f, err = j.constrain(name, f, written); err != nil {
		return field{}, err
	}
	f.describe(constantsOf(property))
	f.question.ID = name
	f.question.Instructions = cmp.Or(descriptionOf(property), f.question.Instructions)
	return f, f.question.validate()
}

// descriptionOf is the description, unless Python would call that false.
func descriptionOf(property pyjson.Value) string {
	v := property.Get("description")
	if slices.Contains([]string{"null", "false", "0", "0.0", "-0.0", "[]", "{}"}, v.Dumps()) {
		return ""
	}
	return v.Text()
}

func fieldOfType(name string, property pyjson.Value) (field, error) {
	if only := property.Get("const"); only.Exists() {
		return enumField(name, pyjson.NewArray(only))
	}
	if enum := property.Get("enum"); enum.Exists() {
		return enumField(name, enum)
	}
	if constants := constantsOf(property); constants != nil {
		return constantsField(name, property, constants)
	}
	kind := property.Get("type")
	if kind.Kind() == pyjson.Array {
		kinds := slices.DeleteFunc(slices.Clone(kind.Items()), isNullType)
		if len(kinds) != 1 {
			return field{}, fmt.Errorf("type must name one type besides null, not %d", len(kinds))
		}
		kind = kinds[0]
	}
	switch kind.Text() {
	case "boolean":
		return booleanField(name), nil
	case "integer", "number":
		return rangeField(name, property, kind.Text() == "integer")
	case "string":
		return field{}, errors.New("the model cannot write a free string; list the possible values in an enum")
	case "array":
		return field{}, errors.New("arrays are not supported; use a boolean for each possible item")
	case "object":
		return field{}, errors.New("nested objects are not supported; move their properties to the top level")
	}
	return field{}, errors.New(`needs an enum, a const, or the type "boolean", "integer" or "number"`)
}

func isNullType(kind pyjson.Value) bool { return kind.Dumps() == `"null"` }

func booleanField(name string) field {
	return field{
		question: Question{Type: Noul, Instructions: fmt.Sprintf("Is `%s` true?", name)},
		values:   []pyjson.Value{pyjson.NewBool(false), pyjson.NewBool(true)},
	}
}

func enumField(name string, enum pyjson.Value) (field, error) {
	switch {
	case enum.Kind() != pyjson.Array:
		return field{}, fmt.Errorf("enum must be an array, not %v", enum.Kind())
	case enum.Len() == 0:
		return field{}, errors.New("enum is empty")
	case enum.Len() > MaxEnumValues:
		return field{}, fmt.Errorf("%d enum values are over the limit of %d", enum.Len(), MaxEnumValues)
	case !enum.Finite():
		return field{}, errors.New("enum holds NaN or an infinity, which JSON cannot give back")
	case isBothBooleans(enum.Items()):
		return booleanField(name), nil
	}
	f := field{question: Question{Type: Choice, Instructions: fmt.Sprintf("What is `%s`?", name)}, values: enum.Items()}
	for _, v := range f.values {
		label := v.Str()
		if v.IsNone() {
			label = "null"
		}
		f.question.Options = append(f.question.Options, Option{Label: label})
	}
	return f, nil
}

func isBothBooleans(values []pyjson.Value) bool {
	seen := map[bool]bool{}
	for _, v := range values {
		b, ok := v.AsBool()
		if !ok {
			return false
		}
		seen[b] = true
	}
	return len(seen) == 2
}
