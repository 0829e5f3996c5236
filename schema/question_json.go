package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/layago/laya-go/internal/pyjson"
)

// UnmarshalJSON reads and validates questions in Laya's wire form: {"id": {"type", "instructions", "criteria"}}.
func (qs *Questions) UnmarshalJSON(data []byte) error {
	object, err := pyjson.Parse(data)
	if err != nil {
		return err
	}
	if object.Kind() != pyjson.Object {
		return errorAt("questions", "must be an object of id to question, not %v", object.Kind())
	}
	read := make(Questions, 0, object.Len())
	for id, definition := range object.Members() {
		q := Question{ID: id}
		if err := q.read(definition); err != nil {
			return errorAt(q.Path(), "%v", err)
		}
		read = append(read, q)
	}
	if err := read.Validate(); err != nil {
		return err
	}
	*qs = read
	return nil
}

func (q *Question) read(v pyjson.Value) (err error) {
	if v.Kind() != pyjson.Object {
		return fmt.Errorf("must be an object, not %v", v.Kind())
	}
	if key, meant, found := v.Misspelling("type", "instructions", "criteria", "labels", "option_order"); found {
		return fmt.Errorf("write %q for %q", meant, key)
	}
	name := v.Get("type").Text()
	index := slices.Index(typeNames, name)
	if index < 0 {
		return fmt.Errorf("unknown type %.40q; use choice, score or noul", name)
	}
	q.Type = Type(index)
	if q.Instructions, err = readInstructions(v.Get("instructions")); err != nil {
		return err
	}
	if q.Order, err = readOrder(v.Get("option_order")); err != nil {
		return err
	}
	switch criteria, labels := v.Get("criteria"), v.Get("labels"); {
	case q.Type == Noul:
		q.Options, err = readNoul(criteria, labels)
	case labels.Exists():
		err = errors.New("only a noul takes labels")
	case q.Type == Choice:
		q.Options, err = readChoices(criteria)
	default:
		q.Options, err = readLevels(criteria)
	}
	return err
}

func readInstructions(v pyjson.Value) (string, error) {
	if v.IsNone() || v.Kind() >= pyjson.Array && v.Len() == 0 {
		return "", errors.New("there are no instructions; give the text that the model should answer")
	}
	return v.Text(), nil
}

func readOrder(v pyjson.Value) ([]int, error) {
	if !v.Exists() {
		return nil, nil
	}
	order, valid := make([]int, v.Len()), v.Kind() == pyjson.Array
	for i := 0; valid && i < len(order); i++ {
		order[i], valid = v.Items()[i].AsInt()
	}
	if !valid {
		return nil, errors.New("option_order must be an array of integers")
	}
	return order, nil
}

// description keeps 0 and false: only null and "" mean that there is none.
func description(v pyjson.Value) string {
	if v.IsNone() {
		return ""
	}
	return v.Text()
}

func readChoices(criteria pyjson.Value) ([]Option, error) {
	var options []Option
	switch criteria.Kind() {
	case pyjson.Object:
		for label, v := range criteria.Members() {
			options = append(options, Option{Label: label, Description: description(v)})
		}
	case pyjson.Array:
		for _, label := range criteria.Items() {
			options = append(options, Option{Label: label.Text(), Literal: label.Kind() != pyjson.String})
		}
	default:
		return nil, fmt.Errorf("a choice's criteria are an array of labels or an object of label to description; found %v", criteria.Kind())
	}
	return options, nil
}

func readLevels(criteria pyjson.Value) ([]Option, error) {
	if criteria.Kind() != pyjson.Array {
		return nil, fmt.Errorf("a score's criteria are an array of levels, the lowest first; found %v", criteria.Kind())
	}
	options := make([]Option, criteria.Len())
	for i, level := range criteria.Items() {
		if level.IsNone() {
			return nil, fmt.Errorf("level %d is null; describe every level", i)
		}
		options[i].Description = level.Text()
	}
	return options, nil
}

func readNoul(criteria, labels pyjson.Value) ([]Option, error) {
	if criteria.IsNone() && labels.IsNone() {
		return nil, nil
	}
	if !criteria.IsNone() && criteria.Kind() != pyjson.Object {
		return nil, fmt.Errorf("a noul's criteria are an object that describes true and false; found %v", criteria.Kind())
	}
	options := make([]Option, len(noulDefaults))
	for key, v := range criteria.Members() {
		i := slices.IndexFunc(noulDefaults, func(o Option) bool { return o.Label == strings.ToLower(key) })
		if i < 0 {
			return nil, fmt.Errorf("a noul's criteria take only the keys true and false, not %.40q; to reword those, set labels", key)
		}
		options[i].Description = description(v)
	}
	if labels.IsNone() {
		return options, nil
	}
	for i, standard := range noulDefaults {
		options[i].Label, _ = labels.Get(standard.Label).AsString()
		if labels.Len() != len(options) || strings.TrimSpace(options[i].Label) == "" {
			return nil, errors.New("labels must give a string that is not blank for each of false and true, and no more")
		}
	}
	return options, nil
}

// MarshalJSON writes valid questions in the form that UnmarshalJSON reads.
func (qs Questions) MarshalJSON() ([]byte, error) {
	if err := qs.Validate(); err != nil {
		return nil, err
	}
	members := make([]pyjson.Member, len(qs))
	for i, q := range qs {
		criteria, labels := q.criteriaJSON()
		if !criteria.Exists() && q.Type == Choice {
			return nil, errorAt(q.Path(), "JSON cannot hold both descriptions and labels that are not strings")
		}
		members[i] = pyjson.Pair(q.ID, pyjson.NewObject(
			pyjson.Pair("type", pyjson.NewString(q.Type.String())),
			pyjson.Pair("instructions", pyjson.NewString(q.Instructions)),
			pyjson.Pair("criteria", criteria),
			pyjson.Pair("labels", labels),
			pyjson.Pair("option_order", q.orderJSON()),
		))
	}
	return pyjson.NewObject(members...).MarshalJSON()
}

func (q Question) criteriaJSON() (criteria, labels pyjson.Value) {
	var list []pyjson.Value
	var described, relabelled []pyjson.Member
	var literal, hasDescription bool
	for i, o := range q.Options {
		text := pyjson.NewString(o.Description)
		switch q.Type {
		case Choice:
			if o.Description == "" {
				text = pyjson.NewNull()
			}
			list, described = append(list, o.label()), append(described, pyjson.Pair(o.Label, text))
			literal, hasDescription = literal || o.Literal, hasDescription || o.Description != ""
		case Score:
			list = append(list, text)
		case Noul:
			described = append(described, pyjson.Pair(noulDefaults[i].Label, text))
			relabelled = append(relabelled, pyjson.Pair(noulDefaults[i].Label, pyjson.NewString(q.noulOption(i).Label)))
		}
	}
	switch {
	case len(q.Options) == 0, literal && hasDescription:
	case q.Type == Noul:
		criteria, labels = pyjson.NewObject(described...), pyjson.NewObject(relabelled...)
	case q.Type == Score, literal:
		criteria = pyjson.NewArray(list...)
	default:
		criteria = pyjson.NewObject(described...)
	}
	return criteria, labels
}

func (q Question) orderJSON() pyjson.Value {
	if q.Order == nil {
		return pyjson.Value{}
	}
	items := make([]pyjson.Value, len(q.Order))
	for slot, index := range q.Order {
		items[slot] = pyjson.NewInt(index)
	}
	return pyjson.NewArray(items...)
}
