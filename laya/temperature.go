package laya

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/layago/laya-go/internal/pyjson"
)

// Outside this range a temperature makes the model sure of everything, or of nothing.
const (
	MinTemperature = 0.5
	MaxTemperature = 5.0
)

// Temperatures divide the logits, so that the probabilities mean what they say.
type Temperatures struct {
	ByType   [3]float64         // for choice, score and noul
	ByBucket map[string]float64 // these win over ByType; see [Bucket]
}

// Of returns the temperature for a question.
func (t Temperatures) Of(q Question) float64 {
	if temperature, listed := t.ByBucket[Bucket(q)]; listed {
		return temperature
	}
	return t.ByType[q.Type]
}

func (t Temperatures) write(o *object) {
	o.set("temperature", arrayOf(t.ByType[:], pyjson.NewFloat))
	o.set("temperature_by_options", objectOf(t.ByBucket, pyjson.NewFloat))
}

// temperatureReader collects a warning for each temperature that it cannot take as given.
type temperatureReader struct {
	owner    string // such as "the model's"
	warnings []Warning
}

func (r *temperatureReader) read(config pyjson.Value, inherited [3]float64) (Temperatures, error) {
	t := Temperatures{ByType: inherited, ByBucket: map[string]float64{}}
	byType, byBucket := config.Get("temperature"), config.Get("temperature_by_options")
	if byType.Exists() && (byType.Kind() != pyjson.Array || byType.Len() != len(t.ByType)) {
		return t, fmt.Errorf("temperature must be an array of %d numbers, for choice, score and noul", len(t.ByType))
	}
	if !byBucket.IsNone() && byBucket.Kind() != pyjson.Object {
		return t, fmt.Errorf("temperature_by_options must be an object, not %v", byBucket.Kind())
	}
	for i, given := range byType.Items() {
		t.ByType[i] = r.accept(fmt.Sprintf("temperature[%d]", i), "", given)
	}
	for bucket, given := range byBucket.Members() {
		if bucketPattern.MatchString(bucket) {
			t.ByBucket[bucket] = r.accept("temperature for "+bucket, bucket, given)
		} else {
			r.warnings = append(r.warnings, warnf("%s temperature for the unknown bucket %.40q is ignored", r.owner, bucket))
		}
	}
	return t, nil
}

// accept returns the temperature to use for the one given, with a warning if they differ.
func (r *temperatureReader) accept(name, bucket string, given pyjson.Value) float64 {
	// Python's float() takes a number in quotes too.
	value, err := strconv.ParseFloat(strings.TrimSpace(given.Text()), 64)
	used, fault := 1.0, "is not a finite number"
	if err == nil && !math.IsNaN(value) && !math.IsInf(value, 0) {
		used = min(max(value, MinTemperature), MaxTemperature)
		if used == value {
			return used
		}
		fault = fmt.Sprintf("is %.4g, outside %v to %v", value, MinTemperature, MaxTemperature)
	}
	text := fmt.Sprintf("%s %s %s; using %v, so those confidences are not calibrated", r.owner, name, fault, used)
	r.warnings = append(r.warnings, Warning{text, bucket})
	return used
}

// ownCalibration reads the temperatures that a checkpoint ships with.
func ownCalibration(agentConfig []byte) (*Calibration, error) {
	config, err := pyjson.Parse(agentConfig)
	if err != nil {
		return nil, err
	}
	r := temperatureReader{owner: "the model's"}
	t, err := r.read(config, [3]float64{1, 1, 1})
	var identity object
	for key, v := range config.Members() {
		if key != "temperature" && key != "temperature_by_options" {
			identity.set(key, v)
		}
	}
	return &Calibration{Temperatures: t, config: identity.value(), warnings: r.warnings}, err
}
