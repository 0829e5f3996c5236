package schema

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

type team string

func (team) EnumValues() []team    { return []team{"billing", "sales"} }
func (t team) Description() string { return map[team]string{"billing": "refunds"}[t] }

// colour is a number that is written as text.
type colour int

var colourNames = []string{"red", "green"}

func (*colour) EnumValues() []colour          { return []colour{0, 1} }
func (c colour) MarshalText() ([]byte, error) { return []byte(colourNames[c]), nil }
func (c *colour) UnmarshalText(text []byte) error {
	*c = colour(slices.Index(colourNames, string(text)))
	return nil
}

type Flags struct {
	Spam bool `describe:"true=an advert"`
	Team bool `json:"team"` // hidden by the outer field
}

type sized struct {
	Size *uint8 `json:"size,omitempty" minimum:"1" maximum:"3" describe:"1=small; 3=a, b=c;"`
}

type everything struct {
	Team team `json:"team" description:"Who?"`
	*Flags
	sized
	Colour  *colour
	Only    team    `enum:"billing"`
	Rate    float64 `enum:"0.5, 2" describe:"2=double"`
	Skipped string  `json:"-"`
	_       string
}

func TestStructCompilesAsItsJSONSchemaDoesAndHoldsItsValues(t *testing.T) {
	s, err := For[everything]()
	if again, _ := For[everything](); err != nil || again != s {
		t.Fatal("not compiled once: ", err)
	}
	const want = `{"team": {"type": "choice", "instructions": "Who?", "criteria": {"billing": "refunds", "sales": null}}, ` +
		`"Spam": {"type": "noul", "instructions": "Is 'Spam' true?", "criteria": {"false": "", "true": "an advert"}, "labels": {"false": "false", "true": "true"}}, ` +
		`"size": {"type": "score", "instructions": "Score 'size' from 1 to 3", "criteria": ["small", "2", "a, b=c"]}, ` +
		`"Colour": {"type": "choice", "instructions": "What is 'Colour'?", "criteria": {"red": null, "green": null}}, ` +
		`"Only": {"type": "choice", "instructions": "What is 'Only'?", "criteria": {"billing": "refunds"}}, ` +
		`"Rate": {"type": "choice", "instructions": "What is 'Rate'?", "criteria": {"0.5": null, "2": "double"}}}`
	if got, _ := s.Questions().MarshalJSON(); strings.ReplaceAll(string(got), "`", "'") != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	values, _ := s.Values([]int{1, 1, 2, 1, 0, 0})
	var got everything
	filled := everything{Team: "sales", Flags: &Flags{Spam: true}, sized: sized{new(uint8(3))}, Colour: new(colour(1)), Only: "billing", Rate: 0.5}
	if err := values.Decode(&got); err != nil || !reflect.DeepEqual(got, filled) {
		t.Errorf("%+v, %v", got, err)
	}
}

type wrongEnum string

func (wrongEnum) EnumValues() []string { return nil }

type Loop struct {
	*Loop
	Text string
}

func refusalOf[T any]() error {
	_, err := For[T]()
	return err
}

func TestStructRefusalsNameTheFieldAndTheCause(t *testing.T) {
	tagged := func(zero any, tag reflect.StructTag) error {
		_, err := compileStruct(reflect.StructOf([]reflect.StructField{{Name: "F", Type: reflect.TypeOf(zero), Tag: tag}}))
		return err
	}
	type Twin struct{ Spam bool }
	type twins struct {
		Flags
		Twin
	}
	type hidden struct {
		level int `minimum:"0" maximum:"1"`
	}
	type unsettable struct{ *sized }
	_, _ = hidden{}.level, unsettable{}.sized
	for _, c := range []struct {
		err        error
		path, want string
	}{
		{refusalOf[int](), "int", "not a struct"},
		{refusalOf[struct{}](), "struct", "exported fields"},
		{refusalOf[Loop](), "Loop.Text", "free string"},
		{refusalOf[twins](), "twins.Flags.Spam", "Twin.Spam is also called"},
		{refusalOf[hidden](), "hidden.level", "not exported"},
		{refusalOf[unsettable](), "unsettable.sized.Size", "cannot hold"},
		{tagged(0, ""), "struct.F", "minimum and a maximum"},
		{tagged([]bool{}, ""), "struct.F", "arrays"},
		{tagged(Flags{}, ""), "struct.F", "nested objects"},
		{tagged(wrongEnum(""), ""), "struct.F", "must take nothing and return"},
		{tagged(uint8(0), `minimum:"-1" maximum:"1"`), "struct.F", "cannot hold -1"},
		{tagged(int8(0), `minimum:"126" maximum:"128"`), "struct.F", "cannot hold 128"},
		{tagged(float32(0), `minimum:"16777216" maximum:"16777218"`), "struct.F", "cannot hold 16777217"},
		{tagged(0, `minimum:"1" maximum:"4" multipleOf:"5"`), "struct.F", "no multiple of 5"},
		{tagged(0, `minimum:"low" maximum:"1"`), "struct.F", "takes an integer"},
		{tagged(true, `minimum:"0"`), "struct.F", "on a number"},
		{tagged(0, `enum:"1,two"`), "struct.F", "two is not"},
		{tagged("", `enum:"a,,b"`), "struct.F", "blank"},
		{tagged("", `enum:"a,a"`), "struct.F", "repeats"},
		{tagged("", `enum:"a,b" describe:"c=see"`), "struct.F", "describe tag"},
		{tagged(true, `json:"f,string"`), "struct.F", "cannot hold"},
	} {
		if e, ok := errors.AsType[*Error](c.err); !ok || e.Path != c.path || !strings.Contains(e.Reason, c.want) {
			t.Errorf("got %v; want %q at %s", c.err, c.want, c.path)
		}
	}
}

func TestDecodingAnAbstentionNeedsAPlaceThatCanBeNil(t *testing.T) {
	var values Values
	values.Add(Question{ID: "spam", Type: Noul}, Abstain)
	for into, lost := range map[any]bool{
		&struct{ Spam bool }{}: true, &struct{ Flags }{}: true, &map[string]bool{}: true,
		&struct{ Spam *bool }{}: false, &struct{ Other bool }{}: false, &map[string]any{}: false, new(any): false,
	} {
		if _, got := errors.AsType[*AbstainedError](values.Decode(into)); got != lost {
			t.Errorf("%T: an error is %v", into, got)
		}
	}
}

func TestConstantsDescribeTheOptionsThatTheModelReads(t *testing.T) {
	for property, want := range map[string]string{
		`{"oneOf": [{"const": "a", "description": "first"}, {"const": 2}, {"type": "null"}]}`:                        `["a: first" "2"]`,
		`{"anyOf": [{"type": "string", "anyOf": [{"enum": ["a"], "description": "first"}]}, {"type": "null"}]}`:      `["a: first"]`,
		`{"enum": ["a", "b"], "oneOf": [{"const": "b", "description": "second"}]}`:                                   `["b: second"]`,
		`{"type": "integer", "minimum": 1, "maximum": 2, "oneOf": [{"const": 2, "description": "x"}, {"const": 1}]}`: `["level 0: 1" "level 1: x"]`,
		`{"type": "integer", "minimum": 1, "maximum": 3, "oneOf": [{"const": 3}, {"const": 1}]}`:                     `["3" "1"]`,
		`{"oneOf": [{"const": true, "description": "spam"}, {"const": false, "description": "ham"}]}`:                `["false: ham" "true: spam"]`,
	} {
		s, err := Parse(withProperty(property))
		if err != nil {
			t.Errorf("%s: %v", property, err)
		} else if got := fmt.Sprintf("%q", s.Questions()[0].OptionTexts()); got != want {
			t.Errorf("%s gave %s; want %s", property, got, want)
		}
	}
}

// priority is a number that MarshalJSON writes as a string.
type priority int

func (priority) EnumValues() []priority         { return []priority{1, 2} }
func (p priority) MarshalJSON() ([]byte, error) { return fmt.Appendf(nil, `"P%d"`, int(p)), nil }
func (p *priority) UnmarshalJSON(data []byte) error {
	_, err := fmt.Sscanf(string(data), `"P%d"`, (*int)(p))
	return err
}

func TestTagsNarrowAFieldsValuesAndItsGoTypeDoesNot(t *testing.T) {
	s, err := For[struct {
		Share    int `exclusiveMinimum:"0" maximum:"100" multipleOf:"50"`
		Priority priority
	}]()
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(possibleValues(s, 0), possibleValues(s, 1)); got != `[50 100] ["P1" "P2"]` {
		t.Error(got)
	}
}
