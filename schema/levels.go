package schema

import (
	"fmt"
	"math"

	"github.com/layago/laya-go/internal/pyjson"
)

// rangeField has a level for each integer between the bounds, or for each multiple of a whole multipleOf.
func rangeField(name string, property pyjson.Value, integer bool) (field, error) {
	low, hasLow := bound(property, "minimum", integer)
	high, hasHigh := bound(property, "maximum", integer)
	switch {
	case !hasLow || !hasHigh:
		return field{}, fmt.Errorf("a number needs a minimum and a maximum, both 64-bit integers with no point or quotes; it has %.24s and %.24s",
			property.Get("minimum").Dumps(), property.Get("maximum").Dumps())
	case high < low:
		return field{}, fmt.Errorf("maximum %d is below minimum %d", high, low)
	}
	step, _ := property.Get("multipleOf").AsInt64()
	step = max(step, 1)
	toFirst := -(low % step)
	if toFirst < 0 {
		toFirst += step
	}
	// Distances are unsigned, since that between two int64 may not fit one.
	if uint64(toFirst) > uint64(high-low) {
		return field{}, fmt.Errorf("no multiple of %d is from %d to %d", step, low, high)
	}
	steps := uint64(high-low-toFirst) / uint64(step)
	if steps >= MaxLevels {
		return field{}, fmt.Errorf("%d to %d is over the limit of %d levels; narrow the range or use an enum", low, high, MaxLevels)
	}
	levels := make([]pyjson.Value, steps+1)
	for i := range levels {
		levels[i] = pyjson.NewInt(low + toFirst + int64(i)*step)
	}
	return scoreField(name, levels), nil
}

// bound is the outermost integer that "minimum" or "maximum" and its exclusive twin allow. The twin alone bounds only
// an integer: a number above 0 and at most 1 is not meant to be always 1.
func bound(property pyjson.Value, key string, integer bool) (int64, bool) {
	side := numberBounds[key]
	n, given := property.Get(key).AsInt64()
	excluded, hasTwin := property.Get(side.exclusive).AsInt64()
	if flagged, _ := property.Get(side.exclusive).AsBool(); flagged {
		excluded, hasTwin = n, given
	}
	if !hasTwin || !given && !integer || excluded == math.MinInt64 || excluded == math.MaxInt64 {
		return n, given
	}
	switch inner := excluded - int64(side.wrongSide); {
	case !given:
		return inner, true
	case side.wrongSide < 0:
		return max(n, inner), true
	default:
		return min(n, inner), true
	}
}

func scoreField(name string, levels []pyjson.Value) field {
	instructions := fmt.Sprintf("Score `%s` from %s to %s", name, levels[0].Text(), levels[len(levels)-1].Text())
	f := field{question: Question{Type: Score, Instructions: instructions}, values: levels}
	for _, level := range levels {
		f.question.Options = append(f.question.Options, Option{Description: level.Text()})
	}
	return f
}
