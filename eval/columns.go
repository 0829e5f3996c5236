package eval

import (
	"fmt"
	"strings"

	"github.com/layago/laya-go/internal/input"
	"github.com/layago/laya-go/internal/pyjson"
)

// columns hands out a record's values by name, and remembers which have a use.
type columns struct {
	names  []string
	values []pyjson.Value
	used   map[int]bool
}

func columnsOf(object pyjson.Value) *columns {
	c := &columns{values: object.Items(), used: map[int]bool{}}
	for name := range object.Members() {
		c.names = append(c.names, name)
	}
	return c
}

func (c *columns) has(name string) bool { return matching(c.names, name) != nil }

// take also finds "Needs human" for needs_human.
func (c *columns) take(name string) (pyjson.Value, error) {
	i, err := input.FindColumn(c.names, name)
	if err != nil {
		var found []int
		for j, column := range c.names {
			if loosely(column) == loosely(name) {
				found = append(found, j)
			}
		}
		if len(found) != 1 {
			return pyjson.Value{}, layoutError{err}
		}
		i = found[0]
	}
	c.used[i] = true
	return c.values[i], nil
}

// last returns the one value that was not taken.
func (c *columns) last() (v pyjson.Value, _ error) {
	var left []string
	for i, name := range c.names {
		if !c.used[i] {
			left, v = append(left, name), c.values[i]
		}
	}
	if len(left) != 1 {
		return v, layoutError{fmt.Errorf("the text must be in one column, and those left are %.40q; name it with --column", left[:min(len(left), 30)])}
	}
	if text, isText := v.AsString(); isText {
		v = pyjson.NewString(strings.TrimSpace(text))
	}
	if v.IsNone() || v.Text() == "" {
		return v, fmt.Errorf("column %q is empty", left[0])
	}
	return v, nil
}
