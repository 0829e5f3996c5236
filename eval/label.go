package eval

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/schema"
)

var truthWords = map[string]int{
	"false": 0, "f": 0, "no": 0, "n": 0, "0": 0,
	"true": 1, "t": 1, "yes": 1, "y": 1, "1": 1,
}

// loosely gives a label one spelling, whatever its letter case, spaces, underscores and trailing zeros.
func loosely(label string) string {
	label = cases.Fold().String(norm.NFKC.String(strings.Join(strings.Fields(strings.ReplaceAll(label, "_", " ")), " ")))
	if whole, fraction, found := strings.Cut(label, "."); found && strings.Trim(fraction, "0") == "" {
		if _, err := strconv.ParseInt(whole, 10, 64); err == nil {
			return whole
		}
	}
	return label
}

// matching lists the names that are the given one: as it is spelled if any is, or else loosely.
func matching(names []string, given string) (found []int) {
	if i := slices.Index(names, given); i >= 0 {
		return []int{i}
	}
	given = loosely(given)
	for i, name := range names {
		if loosely(name) == given {
			found = append(found, i)
		}
	}
	return found
}

// isBlank reports whether a label is missing. A null is an answer if the question offers it.
func isBlank(q laya.Question, v pyjson.Value) bool {
	if v.Kind() == pyjson.Null {
		return !slices.ContainsFunc(q.Options, func(o schema.Option) bool { return o.Label == "null" })
	}
	return !v.Exists() || strings.TrimSpace(v.Text()) == ""
}

// readLabel returns the index of the option that a label means. A score's levels are counted from lowest.
func readLabel(q laya.Question, v pyjson.Value, lowest int) (float64, error) {
	var labels, descriptions []string
	for _, o := range q.Options {
		labels, descriptions = append(labels, o.Label), append(descriptions, o.Description)
	}
	text := v.Text()
	if q.Type == schema.Score {
		return readLevel(descriptions, v, lowest)
	}
	found := matching(labels, text)
	if q.Type == schema.Noul {
		if truth, isWord := truthWords[loosely(text)]; isWord {
			found, labels = append(found, truth), []string{"false", "true"}
			found = slices.Compact(found)
		} else if found == nil {
			return 0, fmt.Errorf("%.60q is not true or false, yes or no, or 1 or 0", text)
		}
	}
	switch len(found) {
	case 0:
		return 0, fmt.Errorf("%.60q is not among the options %.40q", text, labels[:min(len(labels), 20)])
	case 1:
		return float64(found[0]), nil
	}
	return 0, fmt.Errorf("%.60q could be %.60q or %.60q", text, labels[found[0]], labels[found[1]])
}

func readLevel(levels []string, v pyjson.Value, lowest int) (float64, error) {
	text := strings.TrimSpace(v.Text())
	number, err := strconv.ParseFloat(text, 64)
	level := number - float64(lowest)
	isLevel, named := err == nil && level >= 0 && level <= float64(len(levels)-1), matching(levels, text)
	switch {
	case isLevel && (named == nil || v.Kind() != pyjson.String || float64(named[0]) == level):
		return level, nil
	case isLevel:
		return 0, fmt.Errorf("%.60q could be the level of that number, counted from %d, or the level of that name; use a schema with a minimum and a maximum", text, lowest)
	case len(named) == 1 && v.Kind() == pyjson.String:
		return float64(named[0]), nil
	}
	return 0, fmt.Errorf("%.60q is not a level from %d to %d, or the name of one", text, lowest, lowest+len(levels)-1)
}
