package server

import (
	"encoding/json"
	"slices"

	"github.com/layago/laya-go/internal/pyjson"
)

var (
	object = pyjson.NewObject
	pair   = pyjson.Pair
)

func text(key, s string) pyjson.Member           { return pair(key, pyjson.NewString(s)) }
func count(key string, n int) pyjson.Member      { return pair(key, pyjson.NewInt(n)) }
func number(key string, f float64) pyjson.Member { return pair(key, pyjson.NewFloat(f)) }
func flag(key string, b bool) pyjson.Member      { return pair(key, pyjson.NewBool(b)) }

func list(key string, items []pyjson.Value) pyjson.Member {
	return pair(key, pyjson.NewArray(items...))
}

// with returns an object with members replaced or added.
func with(v pyjson.Value, more ...pyjson.Member) pyjson.Value {
	members := make([]pyjson.Member, 0, v.Len()+len(more))
	for key, value := range v.Members() {
		members = append(members, pair(key, value))
	}
	return object(append(members, more...)...)
}

// only returns an object with no other keys than these.
func only(v pyjson.Value, keys ...string) pyjson.Value {
	return rewrite(v, func(key string, value pyjson.Value) pyjson.Value {
		if slices.Contains(keys, key) {
			return value
		}
		return pyjson.Value{}
	})
}

// rewrite returns an object with each value changed by f, which drops a member by returning the zero value.
func rewrite(v pyjson.Value, f func(key string, value pyjson.Value) pyjson.Value) pyjson.Value {
	members := make([]pyjson.Member, 0, v.Len())
	for key, value := range v.Members() {
		members = append(members, pair(key, f(key, value)))
	}
	return object(members...)
}

// valueOf gives the library's own JSON for a result, to build on.
func valueOf(m json.Marshaler) (pyjson.Value, error) {
	data, err := m.MarshalJSON()
	if err != nil {
		return pyjson.Value{}, err
	}
	return pyjson.Parse(data)
}

// each converts all items, or stops at the first error.
func each[T, U any](items []T, convert func(i int, item T) (U, error)) (converted []U, err error) {
	converted = make([]U, len(items))
	for i, item := range items {
		if converted[i], err = convert(i, item); err != nil {
			return nil, err
		}
	}
	return converted, nil
}
