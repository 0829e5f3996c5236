package bench

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Direction says which way a figure improves.
type Direction string

// A figure that only describes, such as a count of tokens, has Neither.
const (
	Higher  Direction = "higher"
	Lower   Direction = "lower"
	Neither Direction = ""
)

// Figure is one measured quantity. Its section, name and labels tell it from the others of a report.
type Figure struct {
	Section string    `json:"section"`
	Name    string    `json:"name"`
	Labels  Labels    `json:"labels,omitempty"`
	Unit    string    `json:"unit"` // without spaces, such as tokens/s
	Better  Direction `json:"better,omitempty"`
	Samples []float64 `json:"samples"`        // one for each repeat
	Basis   int       `json:"basis,omitzero"` // of a percentile: how many observations it rests on
}

// ID is the same for the same figure of two reports.
func (f Figure) ID() string {
	return strings.TrimSpace(f.Section + ": " + f.Name + " " + f.Labels.String())
}

// Median is the figure's value.
func (f Figure) Median() float64 { return quantile(f.Samples, 0.5) }

// Spread is half the distance from the 10th to the 90th percentile of the samples, as a share of their median.
func (f Figure) Spread() float64 {
	median := math.Abs(f.Median())
	if median == 0 {
		return 0
	}
	return (quantile(f.Samples, 0.9) - quantile(f.Samples, 0.1)) / 2 / median
}

// quantile interpolates between the two nearest samples, for q from 0 to 1. It is 0 if there are none.
func quantile(samples []float64, q float64) float64 {
	if len(samples) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(samples))
	whole, part := math.Modf(q * float64(len(sorted)-1))
	below, above := sorted[int(whole)], sorted[min(int(whole)+1, len(sorted)-1)]
	return below + part*(above-below)
}

// Label is one condition of a measurement, such as threads=2.
type Label struct{ Key, Value string }

// Labels keep their order, which is that of a table's columns. In JSON they are an object of strings.
type Labels []Label

// With returns a copy in which key has the value, as fmt prints it.
func (l Labels) With(key string, value any) Labels {
	label, l := Label{key, fmt.Sprint(value)}, slices.Clone(l)
	if i := l.index(key); i >= 0 {
		l[i] = label
		return l
	}
	return append(l, label)
}

// Get returns the value of a key, or "".
func (l Labels) Get(key string) string {
	if i := l.index(key); i >= 0 {
		return l[i].Value
	}
	return ""
}

func (l Labels) index(key string) int {
	return slices.IndexFunc(l, func(label Label) bool { return label.Key == key })
}

func (l Labels) String() string {
	pairs := make([]string, len(l))
	for i, label := range l {
		pairs[i] = label.Key + "=" + label.Value
	}
	return strings.Join(pairs, " ")
}

// MarshalJSON writes an object.
func (l Labels) MarshalJSON() ([]byte, error) {
	members := make([]string, len(l))
	for i, label := range l {
		member, err := json.Marshal(map[string]string{label.Key: label.Value}, jsontext.AllowInvalidUTF8(true))
		if err != nil {
			return nil, err
		}
		members[i] = string(member[1 : len(member)-1])
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// UnmarshalJSON reads an object of strings.
func (l *Labels) UnmarshalJSON(data []byte) error {
	var values map[string]string
	if err := json.Unmarshal(data, &values); err != nil {
		return err
	}
	if len(values) > maxLabels {
		return fmt.Errorf("%d labels are over the limit of %d", len(values), maxLabels)
	}
	// The map has checked the shape; the tokens give the order.
	decoder := jsontext.NewDecoder(strings.NewReader(string(data)))
	*l = nil
	for range values {
		if _, err := decoder.ReadToken(); err != nil { // the opening brace, or the last key's value
			return err
		}
		key, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		*l = append(*l, Label{key.String(), values[key.String()]})
	}
	return nil
}
