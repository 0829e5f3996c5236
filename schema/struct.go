package schema

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/layago/laya-go/internal/pyjson"
)

var compiledTypes sync.Map // a reflect.Type to a func() (*Schema, error) that compiles it once

// For compiles a struct type, once, to the schema with a property for each field that encoding/json would fill.
// An [*Error] names the field that it refuses. A field, or what it points to, is one of:
//
//   - a bool
//   - a number with the tags minimum and maximum, and optionally exclusiveMinimum, exclusiveMaximum and multipleOf
//   - a string or a number with the tag enum, such as `enum:"billing,support"`
//   - a named type E with the method EnumValues() []E, and optionally Description() string for each value
//
// The tag description gives the question. The tag describe explains values: `describe:"billing=refunds;support=faults"`.
func For[T any]() (*Schema, error) {
	t := reflect.TypeFor[T]()
	compiled, found := compiledTypes.Load(t)
	if !found {
		compiled, _ = compiledTypes.LoadOrStore(t, sync.OnceValues(func() (*Schema, error) { return compileStruct(t) }))
	}
	return compiled.(func() (*Schema, error))()
}

func compileStruct(t reflect.Type) (*Schema, error) {
	if t.Kind() != reflect.Struct {
		return nil, errorAt(t.String(), "is not a struct")
	}
	typeName, fields := cmp.Or(t.Name(), "struct"), jsonFields(t)
	if len(fields) == 0 || len(fields) > MaxProperties {
		return nil, errorAt(typeName, "needs 1 to %d exported fields, not %d", MaxProperties, len(fields))
	}
	s := &Schema{}
	for i, source := range fields {
		if twin := slices.IndexFunc(fields[i+1:], func(f jsonField) bool { return f.name == source.name }); twin >= 0 {
			return nil, errorAt(typeName+"."+source.path, "%s is also called %q", fields[i+1+twin].path, source.name)
		}
		f, err := compileStructField(t, source)
		if err != nil {
			return nil, errorAt(typeName+"."+source.path, "%v", err)
		}
		s.fields = append(s.fields, f)
	}
	return s, nil
}

func compileStructField(t reflect.Type, source jsonField) (field, error) {
	if !source.IsExported() {
		return field{}, errors.New("has tags but is not exported, so it cannot be filled in")
	}
	property, err := propertyOf(source.StructField)
	if err != nil {
		return field{}, err
	}
	f, err := compileField(source.name, property, newJudge(pyjson.Value{}))
	if err != nil {
		return field{}, err
	}
	// Storing every value now means that no answer can fail to be stored later.
	for _, v := range f.values {
		if isRoundedIn(pointee(source.Type), v) {
			return field{}, fmt.Errorf("cannot hold %s, which a %v would round", v.Dumps(), pointee(source.Type))
		}
		decoder := json.NewDecoder(strings.NewReader(pyjson.NewObject(pyjson.Pair(source.name, v)).Dumps()))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(reflect.New(t).Interface()); err != nil {
			return field{}, fmt.Errorf("cannot hold %s: %w", v.Dumps(), err)
		}
	}
	return f, nil
}

// isRoundedIn reports whether t is a float with too few digits for the integer v. Decoding would not say so.
func isRoundedIn(t reflect.Type, v pyjson.Value) bool {
	if v.Kind() != pyjson.Int || !reflect.Zero(t).CanFloat() {
		return false
	}
	stored, _ := strconv.ParseFloat(v.Text(), t.Bits()) // out of range gives an infinity
	return strconv.FormatFloat(stored, 'f', -1, t.Bits()) != v.Text()
}

// jsonField is a field of a struct, or of a struct that it embeds.
type jsonField struct {
	reflect.StructField
	name  string // in JSON
	path  string // in Go
	depth int
}

// jsonFields lists a struct's fields in order. As in encoding/json, one hides another of its name that is embedded deeper.
func jsonFields(t reflect.Type) []jsonField {
	all := appendFields(nil, []reflect.Type{t}, "")
	return slices.DeleteFunc(slices.Clone(all), func(f jsonField) bool {
		return slices.ContainsFunc(all, func(other jsonField) bool { return other.name == f.name && other.depth < f.depth })
	})
}

// appendFields adds the fields of the last of some structs, each of which embeds the next.
func appendFields(fields []jsonField, nest []reflect.Type, prefix string) []jsonField {
	for f := range nest[len(nest)-1].Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch inner := pointee(f.Type); {
		case f.Tag.Get("json") == "-":
		case f.Anonymous && name == "" && inner.Kind() == reflect.Struct:
			if !slices.Contains(nest, inner) {
				fields = appendFields(fields, append(slices.Clip(nest), inner), prefix+f.Name+".")
			}
		case f.IsExported() || hasSchemaTag(f):
			fields = append(fields, jsonField{f, cmp.Or(name, f.Name), prefix + f.Name, len(nest)})
		}
	}
	return fields
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}
