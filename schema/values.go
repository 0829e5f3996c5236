package schema

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/layago/laya-go/internal/pyjson"
)

// Abstain stands in [Schema.Values] for an answer that was not confident enough.
const Abstain = -1

// Values holds a value for each property of a schema, in the schema's order and with the schema's types.
type Values struct {
	// Abstained names the properties that are null because their answers were under the minimum confidence.
	Abstained []string
	members   []pyjson.Member
}

// Values turns answers into values. For each of [Schema.Questions], picks has the index of an option, or [Abstain].
func (s *Schema) Values(picks []int) (Values, error) {
	if len(picks) != len(s.fields) {
		return Values{}, fmt.Errorf("%d answers for %d properties", len(picks), len(s.fields))
	}
	var values Values
	for i, f := range s.fields {
		switch pick := picks[i]; {
		case pick == Abstain:
			values.abstain(f.question.ID)
		case pick < 0 || pick >= len(f.values):
			return Values{}, fmt.Errorf("property %q has no option %d", f.question.ID, pick)
		default:
			values.set(f.question.ID, f.values[pick])
		}
	}
	return values, nil
}

// Add appends the value of a plain question, given the index of an option or [Abstain]: a choice's label,
// a score's level counted from 0, or a noul's boolean.
func (v *Values) Add(q Question, pick int) {
	switch {
	case pick < 0 || pick >= q.OptionCount():
		v.abstain(q.ID)
	case q.Type == Choice:
		v.set(q.ID, q.Options[pick].label())
	case q.Type == Score:
		v.set(q.ID, pyjson.NewInt(pick))
	default:
		v.set(q.ID, pyjson.NewBool(pick == 1))
	}
}

func (v *Values) set(name string, value pyjson.Value) {
	v.members = append(v.members, pyjson.Pair(name, value))
}

func (v *Values) abstain(name string) {
	v.Abstained = append(v.Abstained, name)
	v.set(name, pyjson.NewNull())
}

// String returns the values as a JSON object.
func (v Values) String() string { return pyjson.NewObject(v.members...).Dumps() }

// MarshalJSON returns the values as a JSON object.
func (v Values) MarshalJSON() ([]byte, error) { return []byte(v.String()), nil }

// AbstainedError says that some answers were under the minimum confidence, and that their fields cannot be nil.
// Those fields hold no answer.
type AbstainedError struct {
	Properties []string
	State      int // the index of the state in its batch
}

func (e *AbstainedError) Error() string {
	return fmt.Sprintf("the answers for %q are under the minimum confidence; a pointer field would be nil instead", e.Properties)
}

// Decode stores the values in a struct or map, as [json.Unmarshal] does. If a property abstained and its place cannot
// be nil, Decode stores the others and returns an [*AbstainedError].
func (v Values) Decode(into any) error {
	if err := json.Unmarshal([]byte(v.String()), into); err != nil {
		return err
	}
	lost := slices.DeleteFunc(slices.Clone(v.Abstained), func(name string) bool { return showsNull(reflect.TypeOf(into), name) })
	if len(lost) > 0 {
		return &AbstainedError{Properties: lost}
	}
	return nil
}

// showsNull reports whether a null property, stored in the given type, cannot be taken for an answer.
func showsNull(t reflect.Type, name string) bool {
	switch t.Kind() {
	case reflect.Pointer:
		return showsNull(t.Elem(), name)
	case reflect.Map:
		return canBeNil(t.Elem())
	case reflect.Struct:
		fields := jsonFields(t)
		i := slices.IndexFunc(fields, func(f jsonField) bool { return f.name == name })
		if i < 0 {
			i = slices.IndexFunc(fields, func(f jsonField) bool { return strings.EqualFold(f.name, name) })
		}
		return i < 0 || canBeNil(fields[i].Type)
	}
	return true
}

func canBeNil(t reflect.Type) bool {
	return slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Map}, t.Kind())
}
