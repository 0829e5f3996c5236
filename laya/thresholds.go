package laya

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/layago/laya-go/internal/pyjson"
)

// Thresholds gives the minimum confidence, from 0 to 1 or [Never]. A question takes the first of these keys that is
// listed: [FieldPrefix] and its id, as in "field:team"; its [Bucket]; [DefaultBucket]. With none it always passes.
type Thresholds map[string]float64

// DefaultBucket is the key of [Thresholds] that covers every bucket not listed.
const DefaultBucket = "default"

// FieldPrefix starts a key of [Thresholds] that covers one question.
const FieldPrefix = "field:"

// Never is the threshold that no answer passes; some would pass 1. In JSON it is "never".
const Never = 1 + roundingStep

const neverText = "never"

var bucketPattern = regexp.MustCompile(`^(choice|score|noul):(2|3-5|6-10|11\+)$`)

// Bucket names a question's type and its number of options, one of "2" (or fewer), "3-5", "6-10" and "11+":
// for example "choice:3-5".
func Bucket(q Question) string {
	size := "11+"
	switch n := q.OptionCount(); {
	case n <= 2:
		size = "2"
	case n <= 5:
		size = "3-5"
	case n <= 10:
		size = "6-10"
	}
	return q.Type.String() + ":" + size
}

func (t Thresholds) of(q Question) float64 {
	for _, key := range []string{FieldPrefix + q.ID, Bucket(q)} {
		if threshold, listed := t[key]; listed {
			return threshold
		}
	}
	return t[DefaultBucket]
}

// gate marks the answers of results that did not come straight from a model. It leaves the given ones as they are.
func (t Thresholds) gate(results []Result) []Result {
	if t == nil {
		return results
	}
	results = slices.Clone(results)
	for i := range results {
		results[i].Answers = slices.Clone(results[i].Answers)
		for j := range results[i].Answers {
			a := &results[i].Answers[j]
			a.Gated, a.Threshold = true, t.of(a.Question)
			a.LowConfidence = a.AnswerConfidence < a.Threshold
		}
	}
	return results
}

func (t Thresholds) validate() error {
	if t != nil && len(t) == 0 {
		return refuse("min_confidence", "has no buckets")
	}
	for _, bucket := range slices.Sorted(maps.Keys(t)) {
		if bucket != DefaultBucket && !strings.HasPrefix(bucket, FieldPrefix) && !bucketPattern.MatchString(bucket) {
			return refuse("min_confidence", `unknown bucket %.40q; use "default", "field:" and an id, or a type and one of 2, 3-5, 6-10 and 11+, as in "choice:3-5"`, bucket)
		}
		if inRange := t[bucket] >= 0 && t[bucket] <= 1; !inRange && t[bucket] != Never {
			return refuse("min_confidence", "%v is not from 0 to 1", t[bucket])
		}
	}
	return nil
}

// checkFields refuses a threshold for a question that is not asked, which is likely a typing error that would gate nothing.
func (t Thresholds) checkFields(questions Questions) error {
	var unknown []string
	for key := range t {
		if id, isField := strings.CutPrefix(key, FieldPrefix); isField {
			unknown = append(unknown, id)
		}
	}
	if unknown == nil {
		return nil
	}
	asked := map[string]bool{}
	for _, q := range questions {
		asked[q.ID] = true
	}
	if unknown = slices.DeleteFunc(unknown, func(id string) bool { return asked[id] }); len(unknown) > 0 {
		return refuse("min_confidence", "there is no question %.40q", slices.Min(unknown))
	}
	return nil
}

// For leaves out the thresholds of fields that are not among the questions, which a request would be refused for.
func (t Thresholds) For(questions Questions) Thresholds {
	if t == nil {
		return nil
	}
	kept := Thresholds{DefaultBucket: 0}
	for key, threshold := range t {
		if !strings.HasPrefix(key, FieldPrefix) {
			kept[key] = threshold
		}
	}
	for _, q := range questions {
		if threshold, listed := t[FieldPrefix+q.ID]; listed {
			kept[FieldPrefix+q.ID] = threshold
		}
	}
	return kept
}

// String returns the thresholds as the JSON of a request's "min_confidence".
func (t Thresholds) String() string { return t.value().Dumps() }

// MarshalJSON returns String.
func (t Thresholds) MarshalJSON() ([]byte, error) { return t.value().MarshalJSON() }

// UnmarshalJSON reads a number, or an object of them, as a request's "min_confidence".
func (t *Thresholds) UnmarshalJSON(data []byte) error {
	v, err := pyjson.Parse(data)
	if err != nil {
		return err
	}
	if *t, err = readThresholds(v); err != nil {
		return err
	}
	return t.validate()
}

func (t Thresholds) value() pyjson.Value {
	if t == nil {
		return pyjson.NewNull()
	}
	return objectOf(t, func(threshold float64) pyjson.Value {
		if threshold == Never {
			return pyjson.NewString(neverText)
		}
		return pyjson.NewFloat(threshold)
	})
}

func readThresholds(v pyjson.Value) (Thresholds, error) {
	if v.IsNone() {
		return nil, nil
	}
	if v.Kind() != pyjson.Object {
		v = pyjson.NewObject(pyjson.Pair(DefaultBucket, v))
	}
	t := Thresholds{}
	for bucket, threshold := range v.Members() {
		if threshold.Text() == neverText {
			t[bucket] = Never
			continue
		}
		var isNumber bool
		if t[bucket], isNumber = threshold.AsFloat(); !isNumber {
			return nil, refuse("min_confidence", "a threshold must be a number from 0 to 1, not %v", threshold.Kind())
		}
	}
	return t, nil
}
