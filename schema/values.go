package schema

import (
	"encoding/json"
	"fmt"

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
		value := pyjson.NewNull()
		switch pick := picks[i]; {
		case pick == Abstain:
			values.Abstained = append(values.Abstained, f.question.ID)
		case pick < 0 || pick >= len(f.values):
			return Values{}, fmt.Errorf("property %q has no option %d", f.question.ID, pick)
		default:
			value = f.values[pick]
		}
		values.members = append(values.members, pyjson.Pair(f.question.ID, value))
	}
	return values, nil
}

// String returns the values as a JSON object.
func (v Values) String() string { return pyjson.NewObject(v.members...).Dumps() }

// MarshalJSON returns the values as a JSON object.
func (v Values) MarshalJSON() ([]byte, error) { return []byte(v.String()), nil }

// Decode stores the values in a struct or map, as [json.Unmarshal] does. Use pointer fields for properties that may abstain.
func (v Values) Decode(into any) error { return json.Unmarshal([]byte(v.String()), into) }
