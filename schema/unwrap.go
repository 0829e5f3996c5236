package schema

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/layago/laya-go/internal/pyjson"
)

const (
	maxWrappers = 32
	maxBranches = MaxEnumValues + 1
)

// unwrap removes what schema generators put around a type: local references, an allOf of one, a union with null.
func unwrap(property, root pyjson.Value) (pyjson.Value, error) {
	if property.Kind() != pyjson.Object {
		return property, fmt.Errorf("must be an object, not %v", property.Kind())
	}
	var followed []string
	for range maxWrappers {
		ref, all, union := property.Get("$ref"), property.Get("allOf"), unionOf(property)
		switch {
		case union.Len() > maxBranches:
			return property, fmt.Errorf("%d branches of anyOf or oneOf are over the limit of %d values and null", union.Len(), MaxEnumValues)
		case ref.Exists():
			if slices.Contains(followed, ref.Text()) {
				return property, fmt.Errorf("$ref %.80q refers to itself", ref.Text())
			}
			followed = append(followed, ref.Text())
			target := definition(root, ref.Text())
			if target.Kind() != pyjson.Object {
				return property, fmt.Errorf("$ref %.80q is not an object under this schema's $defs or definitions", ref.Text())
			}
			// A definition's description is about the type, and would make a poor question.
			property = pyjson.NewObject(append(without(target, "description"), without(property, "$ref")...)...)
		case slices.ContainsFunc([]string{"const", "enum", "type"}, func(key string) bool { return property.Get(key).Exists() }):
			return property, nil
		case all.Kind() == pyjson.Array && all.Len() == 1 && all.Items()[0].Kind() == pyjson.Object:
			property = pyjson.NewObject(append(without(all.Items()[0]), without(property, "allOf")...)...)
		case len(constantsOf(property)) > 1:
			return property, nil
		case !union.IsNone():
			branch, err := onlyBranch(union)
			if err != nil {
				return property, err
			}
			outer := []pyjson.Member{pyjson.Pair("description", property.Get("description"))}
			property = pyjson.NewObject(append(outer, without(branch)...)...)
		case all.Exists():
			return property, errors.New("allOf must hold exactly one schema")
		default:
			return property, nil
		}
	}
	return property, fmt.Errorf("has over %d levels of $ref, allOf, anyOf and oneOf", maxWrappers)
}

func unionOf(property pyjson.Value) pyjson.Value {
	union := property.Get("anyOf")
	if union.IsNone() || union.Kind() == pyjson.Array && union.Len() == 0 {
		return property.Get("oneOf")
	}
	return union
}

func onlyBranch(union pyjson.Value) (pyjson.Value, error) {
	if union.Kind() != pyjson.Array {
		return union, fmt.Errorf("anyOf and oneOf take an array, not %v", union.Kind())
	}
	branches := slices.DeleteFunc(slices.Clone(union.Items()), func(branch pyjson.Value) bool {
		return branch.Kind() != pyjson.Object || isNullType(branch.Get("type"))
	})
	if len(branches) != 1 {
		return union, fmt.Errorf("anyOf and oneOf must hold one schema besides null, not %d, unless each is a const", len(branches))
	}
	return branches[0], nil
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func definition(root pyjson.Value, ref string) pyjson.Value {
	for _, section := range []string{"$defs", "definitions"} {
		if name, local := strings.CutPrefix(ref, "#/"+section+"/"); local {
			// A name is looked up as written, and else as the JSON pointer in a URL that generators escape it to.
			definitions := root.Get(section)
			if target := definitions.Get(name); target.Exists() {
				return target
			}
			if name, err := url.PathUnescape(name); err == nil {
				return definitions.Get(pointerEscapes.Replace(name))
			}
		}
	}
	return pyjson.Value{}
}

// rangeKeywords say which numbers a property may be. Each is a struct's tag too.
var rangeKeywords = []string{"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}

// keywords are all that a property's question and values are made from. The others can only rule values out.
var keywords = append([]string{"$ref", "allOf", "anyOf", "oneOf", "const", "enum", "type", "description"}, rangeKeywords...)

// without gives an object's keywords, less some. The rest is left behind, or each wrapper would copy it again.
func without(object pyjson.Value, keys ...string) []pyjson.Member {
	var members []pyjson.Member
	for _, key := range keywords {
		if !slices.Contains(keys, key) {
			members = append(members, pyjson.Pair(key, object.Get(key)))
		}
	}
	return members
}
