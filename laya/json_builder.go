package laya

import (
	"maps"
	"slices"

	"github.com/layago/laya-go/internal/pyjson"
)

// object builds a JSON object in the order that its keys are set.
type object []pyjson.Member

func (o *object) set(key string, v pyjson.Value) { *o = append(*o, pyjson.Pair(key, v)) }
func (o *object) text(key, s string)             { o.set(key, pyjson.NewString(s)) }
func (o *object) number(key string, f float64)   { o.set(key, pyjson.NewFloat(f)) }
func (o *object) count(key string, n int)        { o.set(key, pyjson.NewInt(n)) }
func (o object) value() pyjson.Value             { return pyjson.NewObject(o...) }

func (o *object) textOrNull(key, s string) {
	if s == "" {
		o.set(key, pyjson.NewNull())
	} else {
		o.text(key, s)
	}
}

func arrayOf[T any](items []T, value func(T) pyjson.Value) pyjson.Value {
	values := make([]pyjson.Value, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	return pyjson.NewArray(values...)
}

// objectOf writes a map in the order of its keys.
func objectOf[T any](m map[string]T, value func(T) pyjson.Value) pyjson.Value {
	var o object
	for _, key := range slices.Sorted(maps.Keys(m)) {
		o.set(key, value(m[key]))
	}
	return o.value()
}
