package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"pgregory.net/rapid"
)

func pick(t *rapid.T, texts ...string) string { return rapid.SampledFrom(texts).Draw(t, "text") }

var someValues = []string{`-2`, `0`, `1`, `2.0`, `2.5`, `3`, `""`, `"a"`, `"ab"`, `"éé"`, `true`, `false`, `null`, `[1]`, `{"p": 1}`}

// drawKeywords draws the members of a schema, with subschemas down to a depth.
func drawKeywords(t *rapid.T, depth int, kinds ...string) (members []string) {
	inner := func() string {
		if depth == 0 {
			return pick(t, "true", "false", "{}")
		}
		return "{" + strings.Join(drawKeywords(t, depth-1, kinds...), ", ") + "}"
	}
	for _, key := range rapid.SliceOfNDistinct(rapid.SampledFrom(kinds), 0, 2, rapid.ID).Draw(t, "keywords") {
		var argument string
		switch key {
		case "type":
			argument = pick(t, `"integer"`, `"number"`, `"string"`, `"object"`, `["boolean", "null"]`)
		case "const":
			argument = pick(t, append(someValues, "1.0", "2")...)
		case "multipleOf":
			argument = pick(t, "0.5", "1.5", "2", "3")
		case "pattern":
			argument = pick(t, `"^a"`, `"b$"`, `"^..$"`)
		case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
			argument = pick(t, "-1", "0", "1", "2", "2.5")
		case "minLength", "maxLength", "minItems", "minProperties", "maxProperties":
			argument = pick(t, "0", "1", "2", "3")
		case "required":
			argument = pick(t, `["p"]`, `["p", "q"]`, `["other"]`)
		case "dependentRequired":
			argument = pick(t, `{"p": ["q"]}`, `{"p": ["other"]}`, `{"other": ["more"]}`)
		case "properties", "patternProperties", "dependentSchemas":
			argument = fmt.Sprintf(`{%q: %s}`, pick(t, "p", "q", "other"), inner())
		case "allOf", "anyOf", "oneOf":
			argument = "[" + inner() + ", " + inner() + "]"
		case "if":
			argument = inner() + `, "then": ` + inner() + `, "else": ` + inner()
		default:
			argument = inner()
		}
		members = append(members, fmt.Sprintf("%q: %s", key, argument))
	}
	return members
}

var (
	valueKeywords = strings.Fields(`type const multipleOf pattern minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength
		minItems required allOf anyOf oneOf not if`)
	objectKeywords = strings.Fields(`minProperties maxProperties required dependentRequired dependentSchemas properties patternProperties
		additionalProperties unevaluatedProperties propertyNames allOf anyOf oneOf not if const minimum pattern`)
)

// drawBase draws a property with no constraint, and gives its values.
func drawBase(t *rapid.T) (property string, values []string) {
	switch pick(t, "enum", "boolean", "range") {
	case "boolean":
		return `{"type": "boolean"}`, []string{"false", "true"}
	case "range":
		return `{"type": "integer", "minimum": -2, "maximum": 3}`, strings.Fields("-2 -1 0 1 2 3")
	}
	values = rapid.SliceOfNDistinct(rapid.SampledFrom(someValues), 3, 8, rapid.ID).Draw(t, "enum")
	return `{"enum": [` + strings.Join(values, ", ") + `]}`, values
}

// validatorOf is an independent reading of a schema.
func validatorOf(t *rapid.T, text string) func(instance string) bool {
	var s jsonschema.Schema
	err := json.Unmarshal([]byte(text), &s)
	resolved, resolveErr := s.Resolve(nil)
	if err := errors.Join(err, resolveErr); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return func(instance string) bool {
		var v any
		return json.Unmarshal([]byte(instance), &v) == nil && resolved.Validate(v) == nil
	}
}

func possibleValues(s *Schema, field int) (texts []string) {
	for _, v := range s.fields[field].values {
		texts = append(texts, v.Dumps())
	}
	return texts
}

func TestAPropertyOffersJustTheValuesThatAValidatorAccepts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			base, values := drawBase(t)
			rules := "{" + strings.Join(drawKeywords(t, 2, valueKeywords...), ", ") + "}"
			text := fmt.Sprintf(`{"properties": {"p": %s, "allOf": [{"$ref": "#/$defs/rules"}]}}, "$defs": {"rules": %s}}`, strings.TrimSuffix(base, "}"), rules)
			valid := validatorOf(t, text)
			want := slices.DeleteFunc(values, func(v string) bool { return !valid(`{"p": ` + v + `}`) })
			var got []string
			s, err := Parse([]byte(text))
			if err == nil {
				got = possibleValues(s, 0)
			}
			if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
				t.Fatalf("%s offers %v, %v; want %v", text, got, err, want)
			}
		}
	})
}

func TestEveryAnswerToAnAcceptedSchemaIsValid(t *testing.T) {
	accepted := 0
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			property := func() string {
				base, _ := drawBase(t)
				return "{" + strings.Join(append(drawKeywords(t, 1, "multipleOf", "exclusiveMinimum", "exclusiveMaximum", "not"), base[1:]), ", ")
			}
			rules := slices.DeleteFunc(drawKeywords(t, 2, objectKeywords...), func(rule string) bool { return strings.HasPrefix(rule, `"properties"`) })
			text := "{" + strings.Join(append(rules, fmt.Sprintf(`"properties": {"p": %s, "q": %s}`, property(), property())), ", ") + "}"
			s, err := Parse([]byte(text))
			if err != nil {
				continue
			}
			accepted += len(rules)
			valid := validatorOf(t, text)
			for p := range s.fields[0].values {
				for q := range s.fields[1].values {
					if values, _ := s.Values([]int{p, q}); !valid(values.String()) {
						t.Fatalf("%s allows %v", text, values)
					}
				}
			}
		}
	})
	if accepted < 100 {
		t.Errorf("only %d rules of the top level were accepted", accepted)
	}
}

func TestRulesOfTheTopLevelAreAcceptedOnlyIfAnyAnswersMeetThem(t *testing.T) {
	for rule, refusedAt := range map[string]string{
		`"required": ["a", "b"], "additionalProperties": false, "unevaluatedProperties": false`: "",
		`"anyOf": [{"required": ["a"]}, {"required": ["c"]}]`:                                   "",
		`"dependentRequired": {"a": ["b"], "c": ["d"]}`:                                         "",
		`"required": ["a", "c"]`:       "required",
		`"dependencies": {"a": ["c"]}`: "dependencies",
		`"maxProperties": 1`:           "maxProperties",
		`"if": {"properties": {"a": {"const": true}}}, "then": {"properties": {"b": {"const": 1}}}`: "if",
	} {
		_, err := Parse([]byte(`{"properties": {"a": {"type": "boolean"}, "b": {"enum": [1, 2]}}, ` + rule + `}`))
		if e, refused := errors.AsType[*Error](err); refused != (refusedAt != "") || refused && e.Path != refusedAt {
			t.Errorf("%s gave %v; want a refusal at %q", rule, err, refusedAt)
		}
	}
}

func TestReferencesThatLoopOrMultiplyAreRefused(t *testing.T) {
	definitions := `"d0": {}, "loop": {"not": {"$ref": "#/$defs/loop"}}`
	for i := range 40 {
		definitions += fmt.Sprintf(`, "d%d": {"allOf": [{"$ref": "#/$defs/d%[2]d"}, {"$ref": "#/$defs/d%[2]d"}]}`, i+1, i)
	}
	for name, want := range map[string]string{"d40": "too long to check", "loop": "refers to itself"} {
		_, err := Parse(fmt.Appendf(nil, `{"properties": {"p": {"enum": [1], "not": {"$ref": "#/$defs/%s"}}}, "$defs": {%s}}`, name, definitions))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v; want %q", name, err, want)
		}
	}
}

func TestTheLargestUsualSchemaIsWithinTheLimitOnChecking(t *testing.T) {
	var branches, properties, definitions []string
	for i := range MaxEnumValues {
		branches = append(branches, fmt.Sprintf(`{"type": "string", "const": "a value of some length, number %d", "description": "d"}`, i))
	}
	for i := range MaxProperties {
		properties = append(properties, fmt.Sprintf(`"p%d": {"$ref": "#/$defs/list", "pattern": "^[a-z ,]+[0-9]{1,3}$", "maxLength": 99}`, i))
	}
	for i := range 2000 {
		definitions = append(definitions, fmt.Sprintf(`"unused%d": {}`, i))
	}
	join := func(parts []string) string { return strings.Join(parts, ", ") }
	if _, err := Parse(fmt.Appendf(nil, `{"properties": {%s}, "$defs": {%s, "list": {"oneOf": [%s]}}}`, join(properties), join(definitions), join(branches))); err != nil {
		t.Fatal(err)
	}
}
