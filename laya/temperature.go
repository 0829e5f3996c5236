package laya

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/layago/laya-go/internal/pyjson"
)

// Outside this range a temperature makes the model sure of everything, or of nothing.
const minTemperature, maxTemperature = 0.5, 5

// temperatures divide the logits, so that the probabilities mean what they say.
type temperatures struct {
	byType   [3]float64
	byBucket map[string]float64
	warnings []string
}

func (t *temperatures) of(q Question) float64 {
	if temperature, listed := t.byBucket[bucketOf(q)]; listed {
		return temperature
	}
	return t.byType[q.Type]
}

func readTemperatures(agentConfig []byte) (*temperatures, error) {
	config, err := pyjson.Parse(agentConfig)
	if err != nil {
		return nil, err
	}
	t := &temperatures{byType: [3]float64{1, 1, 1}, byBucket: map[string]float64{}}
	byType, byBucket := config.Get("temperature"), config.Get("temperature_by_options")
	if byType.Exists() && (byType.Kind() != pyjson.Array || byType.Len() != len(t.byType)) {
		return nil, fmt.Errorf("temperature must be an array of %d numbers, for choice, score and noul", len(t.byType))
	}
	if !byBucket.IsNone() && byBucket.Kind() != pyjson.Object {
		return nil, fmt.Errorf("temperature_by_options must be an object, not %v", byBucket.Kind())
	}
	for i, given := range byType.Items() {
		t.byType[i] = t.accept(fmt.Sprintf("temperature[%d]", i), given)
	}
	for bucket, given := range byBucket.Members() {
		if bucketPattern.MatchString(bucket) {
			t.byBucket[bucket] = t.accept("temperature for "+bucket, given)
		} else {
			t.warnings = append(t.warnings, fmt.Sprintf("the model has a temperature for the unknown bucket %.40q, which is ignored", bucket))
		}
	}
	return t, nil
}

// accept returns the temperature to use for the one given, with a warning if they differ.
func (t *temperatures) accept(name string, given pyjson.Value) float64 {
	// Python's float() takes a number in quotes too.
	value, err := strconv.ParseFloat(strings.TrimSpace(given.Text()), 64)
	used, fault := 1.0, "is not a finite number"
	if err == nil && !math.IsNaN(value) && !math.IsInf(value, 0) {
		used = min(max(value, minTemperature), maxTemperature)
		if used == value {
			return used
		}
		fault = fmt.Sprintf("is %.4g, outside %v to %v", value, minTemperature, maxTemperature)
	}
	t.warnings = append(t.warnings, fmt.Sprintf("the model's %s %s; using %v, so those confidences are not calibrated", name, fault, used))
	return used
}
