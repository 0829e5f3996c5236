package schema

import (
	"cmp"
	"errors"
	"regexp"

	"github.com/layago/laya-go/internal/pyjson"
)

func newJudge(root pyjson.Value) *judge {
	return &judge{root: root, patterns: map[string]*regexp.Regexp{}}
}

// constrain leaves a field only the values that its property allows, so that the model is never offered another.
func (j *judge) constrain(name string, f field, property pyjson.Value) (field, error) {
	var kept []pyjson.Value
	for _, value := range f.values {
		switch j.schema(property, instance{Value: value}) {
		case always:
			kept = append(kept, value)
		case unsure:
			return f, errors.New(cmp.Or(j.doubt, "its keywords cannot be checked; the listed values need none"))
		}
	}
	switch {
	case len(kept) == len(f.values):
		return f, nil
	case len(kept) == 0:
		return f, errors.New("none of its values meets all of its keywords")
	case f.question.Type == Score:
		return scoreField(name, kept), nil
	}
	return enumField(name, pyjson.NewArray(kept...))
}

// checkWhole refuses a keyword of the top level that some answers would break. Each property is answered by itself,
// so a rule that ties one to another cannot be kept.
func (j *judge) checkWhole(fields []field) error {
	members := make([]pyjson.Member, len(fields))
	for i, f := range fields {
		members[i] = pyjson.Pair(f.question.ID, pyjson.NewArray(f.values...))
	}
	answers := instance{pyjson.NewObject(members...), true}
	for key, argument := range j.root.Members() {
		if j.doubt = ""; key != "properties" && j.keyword(j.root, key, argument, answers) != always {
			return errorAt(key, "%s", cmp.Or(j.doubt,
				"the answers could break this rule, since every property is answered, each by itself; move it into a property, or check it afterwards"))
		}
	}
	return nil
}
