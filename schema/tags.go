package schema

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/layago/laya-go/internal/pyjson"
)

func hasSchemaTag(f reflect.StructField) bool {
	tags := append([]string{"enum", "description", "describe"}, rangeKeywords...)
	return slices.ContainsFunc(tags, func(tag string) bool { return f.Tag.Get(tag) != "" })
}

// propertyOf writes the JSON schema that a field's type and tags stand for.
func propertyOf(f reflect.StructField) (pyjson.Value, error) {
	t := pointee(f.Type)
	constants, err := enumOf(t, f.Tag.Get("enum"))
	if err != nil {
		return pyjson.Value{}, err
	}
	kind := pyjson.NewString(jsonType(t))
	if constants != nil {
		kind = pyjson.NewNull() // rules nothing out, since a MarshalJSON method may write a value as any type
	}
	property := []pyjson.Member{pyjson.Pair("type", kind), pyjson.Pair("description", pyjson.NewString(f.Tag.Get("description")))}
	for _, bound := range rangeKeywords {
		if text, given := f.Tag.Lookup(bound); given {
			n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
			if err != nil || !isNumber(t) || f.Tag.Get("enum") != "" {
				return pyjson.Value{}, fmt.Errorf("the tag %s takes an integer, on a number that has no enum tag", bound)
			}
			property = append(property, pyjson.Pair(bound, pyjson.NewInt(n)))
		}
	}
	if tag := f.Tag.Get("describe"); tag != "" {
		if constants, err = describeByTag(constants, pyjson.NewObject(property...), tag); err != nil {
			return pyjson.Value{}, err
		}
	}
	branches := make([]pyjson.Value, len(constants))
	for i, c := range constants {
		branches[i] = pyjson.NewObject(pyjson.Pair("const", c.value), pyjson.Pair("description", pyjson.NewString(c.description)))
	}
	return pyjson.NewObject(append(property, pyjson.Pair("anyOf", pyjson.NewArray(branches...)))...), nil
}

func isNumber(t reflect.Type) bool { return jsonType(t) == "integer" || jsonType(t) == "number" }

func jsonType(t reflect.Type) string {
	zero := reflect.Zero(t)
	switch kind := t.Kind(); {
	case kind == reflect.String, reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return "string"
	case kind == reflect.Bool:
		return "boolean"
	case zero.CanInt(), zero.CanUint():
		return "integer"
	case zero.CanFloat():
		return "number"
	case kind == reflect.Slice, kind == reflect.Array:
		return "array"
	case kind == reflect.Struct, kind == reflect.Map:
		return "object"
	}
	return ""
}

// enumOf lists the values of the enum tag, or else of the type's EnumValues method. With neither it returns nil.
func enumOf(t reflect.Type, tag string) ([]constant, error) {
	values, err := enumValues(t, tag)
	if err != nil {
		return nil, err
	}
	var constants []constant
	for _, pointer := range values {
		data, err := json.Marshal(pointer)
		if err != nil {
			return nil, err
		}
		var c constant
		if c.value, err = pyjson.Parse(data); err != nil {
			return nil, err
		}
		if described, ok := pointer.(interface{ Description() string }); ok {
			c.description = described.Description()
		}
		constants = append(constants, c)
	}
	return constants, nil
}

// enumValues returns pointers, which have the methods of either kind of receiver.
func enumValues(t reflect.Type, tag string) (pointers []any, _ error) {
	if tag != "" {
		for item := range strings.SplitSeq(tag, ",") {
			text, pointer := strings.TrimSpace(item), reflect.New(t).Interface()
			if text == "" {
				return nil, errors.New("the enum tag has a blank value")
			}
			if jsonType(t) == "string" {
				text = pyjson.NewString(text).Dumps()
			}
			if err := json.Unmarshal([]byte(text), pointer); err != nil || text == "null" {
				return nil, fmt.Errorf("the enum value %s is not a %v", text, t)
			}
			pointers = append(pointers, pointer)
		}
		return pointers, nil
	}
	method := reflect.New(t).MethodByName("EnumValues")
	if !method.IsValid() {
		return nil, nil
	}
	if method.Type() != reflect.FuncOf(nil, []reflect.Type{reflect.SliceOf(t)}, false) {
		return nil, fmt.Errorf("the method EnumValues must take nothing and return []%v", t)
	}
	for _, v := range method.Call(nil)[0].Seq2() {
		pointers = append(pointers, v.Addr().Interface())
	}
	if len(pointers) == 0 {
		return nil, errors.New("the method EnumValues returns no value")
	}
	return pointers, nil
}

// describeByTag applies "value=description;..." to an enum's values, or else to those that the property has by its type.
func describeByTag(constants []constant, property pyjson.Value, tag string) ([]constant, error) {
	if constants == nil {
		f, err := fieldOfType("", property)
		if err != nil {
			return nil, err
		}
		for _, v := range f.values {
			constants = append(constants, constant{value: v})
		}
	}
	for item := range strings.SplitSeq(strings.TrimRight(tag, "; "), ";") {
		name, description, paired := strings.Cut(item, "=")
		i := slices.IndexFunc(constants, func(c constant) bool { return c.value.Text() == strings.TrimSpace(name) })
		if !paired || i < 0 {
			return nil, fmt.Errorf("the describe tag has %q, which is not value=description for one of the field's values", item)
		}
		constants[i].description = strings.TrimSpace(description)
	}
	return constants, nil
}
