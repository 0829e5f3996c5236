package eval

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/schema"
)

// The fewest answers that each thing is fitted on. A simulation in floor_test.go sets the first two.
const (
	MinTypeAnswers    = 50
	MinBucketAnswers  = 200 // also for a type in one language
	MinBinningAnswers = 200 // as in Python
)

const confidenceBins = 15

// Fitted tells how one temperature came about.
type Fitted struct {
	Name        string  `json:"name"` // a type or a bucket, after any language
	Answers     int     `json:"answers"`
	Temperature float64 `json:"temperature"`
	Note        string  `json:"note,omitempty"` // why it was not fitted, or is doubtful
}

// bestTemperature minimises the log loss, which is convex in the inverse of the temperature, so bisection finds it.
func bestTemperature(outcomes []*Outcome) float64 {
	low, high := 1/laya.MaxTemperature, 1/laya.MinTemperature
	for range 22 {
		middle, total := (low+high)/2, 0.0
		for _, o := range outcomes {
			_, slope := lossAt(o.Answer.Logits, o.target(), middle)
			total += slope
		}
		if total > 0 {
			high = middle
		} else {
			low = middle
		}
	}
	return math.Round(2/(low+high)*1e4) / 1e4
}

// fitOne keeps the fallback unless the answers can bear a fit.
func fitOne(name string, outcomes []*Outcome, floor int, fallback float64) (_ Fitted, fitted bool) {
	f := Fitted{Name: name, Answers: len(outcomes), Temperature: fallback}
	switch {
	case len(outcomes) < floor:
		f.Note = fmt.Sprintf("not fitted: needs %d answers", floor)
	case !slices.ContainsFunc(outcomes, func(o *Outcome) bool { return !o.right() }):
		f.Note = "not fitted: with no mistake, the best fit is to be sure of everything"
	default:
		if f.Temperature, fitted = bestTemperature(outcomes), true; f.Temperature == laya.MinTemperature || f.Temperature == laya.MaxTemperature {
			f.Note = "at the limit of the range"
		}
	}
	return f, fitted
}

// fitTemperatures refits the types that have enough answers, and drops their old buckets, which would hide the fit.
// Other types stay as in start.
func fitTemperatures(outcomes []*Outcome, start laya.Temperatures, prefix string, typeFloor int) (t laya.Temperatures, table []Fitted, refitted bool) {
	t = laya.Temperatures{ByType: start.ByType, ByBucket: map[string]float64{}}
	maps.Copy(t.ByBucket, start.ByBucket)
	// Neither a lone option nor a dropped one says anything of the temperature.
	outcomes = only(outcomes, func(o *Outcome) bool { return o.target() >= 0 && len(o.Answer.Logits) > 1 })
	types, byType := group(outcomes, func(o *Outcome) schema.Type { return o.Question.Type })
	for _, kind := range slices.Sorted(slices.Values(types)) {
		f, fitted := fitOne(prefix+kind.String(), byType[kind], typeFloor, t.ByType[kind])
		if table = append(table, f); !fitted {
			continue
		}
		t.ByType[kind], refitted = f.Temperature, true
		maps.DeleteFunc(t.ByBucket, func(bucket string, _ float64) bool { return strings.HasPrefix(bucket, kind.String()+":") })
		buckets, byBucket := group(byType[kind], bucketOf)
		for _, bucket := range slices.Sorted(slices.Values(buckets)) {
			f, fitted := fitOne(prefix+bucket, byBucket[bucket], MinBucketAnswers, t.ByType[kind])
			if fitted {
				t.ByBucket[bucket] = f.Temperature
			}
			if len(buckets) > 1 { // a lone bucket repeats its type
				table = append(table, f)
			}
		}
	}
	return t, table, refitted
}

// fitBins gives each bin the accuracy of its answers, or its own middle if it has none.
func fitBins(outcomes []*Outcome) laya.Bins {
	bins := make(laya.Bins, confidenceBins)
	_, members := group(outcomes, func(o *Outcome) int { return bins.Index(o.Answer.AnswerConfidence) })
	for i := range bins {
		if bins[i] = (float64(i) + 0.5) / confidenceBins; members[i] != nil {
			bins[i] = float64(len(only(members[i], (*Outcome).right))) / float64(len(members[i]))
		}
	}
	return bins
}
