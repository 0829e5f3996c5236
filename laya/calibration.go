package laya

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/layago/laya-go/engine"
	"github.com/layago/laya-go/internal/pyjson"
)

// Calibration turns a model's logits into confidences. Package eval fits one, and [WithCalibration] applies it.
// Its JSON is Python Laya's calibration file.
type Calibration struct {
	Temperatures
	// ByLanguage replaces both Temperatures and Binning for a request's Lang, or for the language that a router
	// detects. Its keys are as [LanguageKey] gives them.
	ByLanguage map[string]Temperatures
	Binning    map[string]Bins // by [Bucket]
	// MinConfidence holds the thresholds that were fitted with it. They apply only through [WithThresholds].
	MinConfidence Thresholds

	Model  string // the name of the model that it was fitted on
	Digest string // of that model's weights; empty in a file from Python

	config   pyjson.Value // the model's rl_agent_config.json less its temperatures, by which Python knows the model
	warnings []Warning
}

// Bins replace a confidence by the value of its bin. They divide the range from 0 to 1 equally.
type Bins []float64

// Index returns the bin that a confidence falls in.
func (b Bins) Index(confidence float64) int {
	return min(max(int(confidence*float64(len(b))), 0), len(b)-1)
}

// span bounds the AnswerConfidence of any largest probability from lowest to highest.
func (b Bins) span(lowest, highest float64) (least, most float64) {
	if len(b) > 0 {
		reached := b[b.Index(lowest) : b.Index(highest)+1] // their values need not rise
		lowest, highest = slices.Min(reached), slices.Max(reached)
	}
	return round4(lowest), round4(highest)
}

// LanguageKey reduces a code such as "pt-BR" to its language, "pt".
func LanguageKey(code string) string {
	key, _, _ := strings.Cut(strings.ReplaceAll(strings.TrimSpace(code), "_", "-"), "-")
	return strings.ToLower(key)
}

func (c *Calibration) reading(q Question, lang string) reading {
	if t, listed := c.ByLanguage[LanguageKey(lang)]; listed {
		return reading{question: q, temperature: t.Of(q)}
	}
	return reading{question: q, temperature: c.Of(q), bins: c.Binning[Bucket(q)]}
}

// Answer returns what a model with this calibration would answer, given the Logits of an earlier [Answer] to q.
// The language may be empty. ActProbability, which the logits do not decide, is 0.
func (c *Calibration) Answer(q Question, logits []float32, lang string) Answer {
	bySlot := make([]float32, len(logits))
	for slot := range bySlot {
		bySlot[slot] = logits[q.OptionAt(slot)]
	}
	return c.reading(q, lang).answer(engine.Result{Logits: bySlot, Precision: Exact})
}

// WithCalibration uses a calibration in place of the model's own temperatures. [Load] refuses one that was fitted on
// other weights or, if it is from Python, under another configuration.
// A [Router] takes one for each model, and gives each to the model that it was fitted on.
func WithCalibration(c *Calibration) Option {
	return func(s *settings) { s.calibrations = append(s.calibrations, c) }
}

// Calibration returns a copy of the calibration in use, marked as this model's.
func (a *Agent) Calibration() (*Calibration, error) {
	if err := a.enter(); err != nil {
		return nil, err
	}
	defer a.leave()
	c, err := a.calibration.validCopy()
	if err != nil {
		return nil, err
	}
	c.Model = a.info.Model
	c.Digest, err = a.checkpoint.Digest()
	return c, err
}

// validCopy goes through the file's form, so that one built in Go meets the same checks.
func (c *Calibration) validCopy() (*Calibration, error) {
	if c == nil {
		return nil, errors.New("the calibration is nil")
	}
	valid, err := readCalibration(c.value())
	if err != nil {
		return nil, fmt.Errorf("the calibration: %w", err)
	}
	valid.warnings = append(valid.warnings, c.warnings...)
	return valid, nil
}

// calibrate picks the model's calibration.
func (a *Agent) calibrate(s settings) (err error) {
	if a.calibration, err = ownCalibration(a.checkpoint.AgentConfig); err != nil {
		return fmt.Errorf("rl_agent_config.json: %w", err)
	}
	if len(s.calibrations) == 0 {
		return nil
	}
	digest, err := a.checkpoint.Digest()
	if err != nil {
		return err
	}
	own := a.calibration
	i := slices.IndexFunc(s.calibrations, func(c *Calibration) bool { return c.Digest == digest || c.Digest == "" })
	switch {
	case i < 0 && s.routed:
		own.warnings = append(own.warnings, warnf("no calibration that was given is for this model, so it keeps its own temperatures"))
		return nil
	case i < 0:
		return fmt.Errorf("the calibration was fitted on other weights, those of %.80q; fit one on this model", s.calibrations[0].Model)
	}
	chosen := *s.calibrations[i]
	if chosen.Digest == "" && !chosen.config.IsNone() && !sameMembers(chosen.config, own.config) {
		return fmt.Errorf(`the calibration was fitted on %.80q, whose configuration is not this model's; fit one on this model, `+
			`or delete the file's "config" if the weights are the same`, chosen.Model)
	}
	chosen.config, a.calibration, a.calibrated = own.config, &chosen, true
	return nil
}

func sameMembers(a, b pyjson.Value) bool {
	return maps.EqualFunc(maps.Collect(a.Members()), maps.Collect(b.Members()), func(x, y pyjson.Value) bool { return x.Dumps() == y.Dumps() })
}

// checkCalibrations makes sure that no model could take more than one, and copies them.
func (s *settings) checkCalibrations() (err error) {
	seen := map[string]bool{}
	for i, c := range s.calibrations {
		if s.calibrations[i], err = c.validCopy(); err != nil {
			return err
		}
		if seen[c.Digest] {
			return errors.New("two calibrations are for the same model; give one")
		}
		seen[c.Digest] = true
	}
	if seen[""] && (s.routed || len(seen) > 1) {
		return errors.New("a calibration that does not record its weights, as Python's do not, must be the only one, for a single model")
	}
	return nil
}
