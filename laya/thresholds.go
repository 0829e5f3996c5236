package laya

import (
	"maps"
	"regexp"
	"slices"

	"github.com/layago/laya-go/internal/pyjson"
)

// Thresholds gives the minimum confidence, from 0 to 1, by bucket. A bucket is a question's type and its number of
// options, one of "2" (or fewer), "3-5", "6-10" and "11+": for example "choice:3-5".
// [DefaultBucket] covers those not listed; without it they always pass.
type Thresholds map[string]float64

// DefaultBucket is the key of [Thresholds] that covers every bucket not listed.
const DefaultBucket = "default"

var bucketPattern = regexp.MustCompile(`^(choice|score|noul):(2|3-5|6-10|11\+)$`)

func bucketOf(q Question) string {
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
	if threshold, listed := t[bucketOf(q)]; listed {
		return threshold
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
		if bucket != DefaultBucket && !bucketPattern.MatchString(bucket) {
			return refuse("min_confidence", `unknown bucket %.40q; use "default", or a type and one of 2, 3-5, 6-10 and 11+, as in "choice:3-5"`, bucket)
		}
		if inRange := t[bucket] >= 0 && t[bucket] <= 1; !inRange {
			return refuse("min_confidence", "%v is not from 0 to 1", t[bucket])
		}
	}
	return nil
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
		var isNumber bool
		if t[bucket], isNumber = threshold.AsFloat(); !isNumber {
			return nil, refuse("min_confidence", "a threshold must be a number from 0 to 1, not %v", threshold.Kind())
		}
	}
	return t, nil
}
