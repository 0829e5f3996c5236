package eval

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/layago/laya-go/laya"
)

// Defaults of [FitOptions].
const (
	DefaultHoldOut   = 0.5
	DefaultAssurance = 0.95
)

// FitOptions say what [Calibrate] fits. The zero value fits temperatures by type and bucket.
type FitOptions struct {
	ByLanguage bool `json:"by_language"` // also by each row's Language
	Binning    bool `json:"binning"`     // also histogram binning, after the temperatures

	// MaxError, if not 0, asks for thresholds that leave at most this share of the accepted answers wrong.
	MaxError  float64 `json:"max_error"`
	Assurance float64 `json:"assurance"` // how sure that promise is, for each threshold; 0: DefaultAssurance
	ByBucket  bool    `json:"by_bucket"` // a threshold for each bucket, as Python takes them, and not for each field

	HoldOut float64 `json:"hold_out"` // the share of rows that test the fit and the thresholds; 0: DefaultHoldOut
	Seed    uint64  `json:"seed"`     // picks those rows
}

// Validate refuses shares that are out of range.
func (o FitOptions) Validate() error {
	names := []string{"the largest error", "the assurance", "the share to hold out"}
	for i, share := range []float64{o.MaxError, o.Assurance, o.HoldOut} {
		if valid := share == 0 || share >= 1e-6 && share < 1; !valid {
			return fmt.Errorf("%s must be a share between 0 and 1, such as 0.05 for 5%%, not %v", names[i], share)
		}
	}
	return nil
}

// Fit tells what a calibration was made from.
type Fit struct {
	FitOptions
	Rows         int         `json:"rows"` // that it was fitted on
	Temperatures []Fitted    `json:"temperatures"`
	Thresholds   []Threshold `json:"thresholds,omitempty"`
}

// Calibrate fits a calibration on some of the rows, and reports on the others before and after. start is the
// [laya.Agent.Calibration] that gave the outcomes: types with too few answers keep its temperatures.
//
// Thresholds hold only for the calibration that they were tested with. If none are asked for, the calibration that is
// returned is fitted again on all rows.
func Calibrate(outcomes []*Outcome, start *laya.Calibration, o FitOptions) (*laya.Calibration, *Report, error) {
	if err := o.Validate(); err != nil {
		return nil, nil, err
	}
	o.HoldOut, o.Assurance = cmp.Or(o.HoldOut, DefaultHoldOut), cmp.Or(o.Assurance, DefaultAssurance)
	random := rand.New(rand.NewPCG(o.Seed, 0))
	fit, held := split(outcomes, o.HoldOut, random)
	if len(fit) == 0 || len(held) == 0 {
		return nil, nil, errors.New("there are too few rows to fit on some and test on others")
	}
	f := fitCalibration(fit, start, o)
	after := reread(held, f.Calibration)
	r, err := Evaluate(after)
	if err != nil {
		return nil, nil, err
	}
	r.Model, r.Overall.Before = start.Model, new(describe(r.Overall.Name, held))
	_, byField := group(held, fieldOf)
	for i, s := range r.Fields {
		r.Fields[i].Before = new(describe(s.Name, byField[s.Name]))
	}
	if r.Overall.Metrics[Brier] > r.Overall.Before.Metrics[Brier] {
		r.notef("the Brier score on the held-out rows is worse than before: the model may be calibrated already, or the rows too few")
	}
	r.Fit = &Fit{FitOptions: o}
	if o.MaxError > 0 {
		r.Fit.Thresholds, f.MinConfidence = fitThresholds(reread(fit, f.Calibration), after, o, random)
	} else {
		fit = outcomes
		f = fitCalibration(fit, start, o)
	}
	rows, _ := group(fit, rowOf)
	r.Fit.Rows, r.Fit.Temperatures, r.Notes = len(rows), f.table, append(r.Notes, f.notes...)
	return f.Calibration, r, nil
}

// split keeps each row's answers together.
func split(outcomes []*Outcome, holdOut float64, random *rand.Rand) (fit, held []*Outcome) {
	rows, _ := group(outcomes, rowOf)
	isHeld := map[*Row]bool{}
	for _, i := range random.Perm(len(rows))[:int(math.Round(holdOut*float64(len(rows))))] {
		isHeld[rows[i]] = true
	}
	_, parts := group(outcomes, func(o *Outcome) bool { return isHeld[o.Row] })
	return parts[false], parts[true]
}

// reread gives the outcomes that the model would have had with another calibration.
func reread(outcomes []*Outcome, c *laya.Calibration) []*Outcome {
	outcomes = slices.Clone(outcomes)
	for i, o := range outcomes {
		outcomes[i] = new(*o)
		outcomes[i].Answer = c.Answer(o.Answer.Question, o.Answer.Logits, o.Row.Language)
	}
	return outcomes
}

type fitting struct {
	*laya.Calibration
	table []Fitted
	notes []string
}

func fitCalibration(outcomes []*Outcome, start *laya.Calibration, o FitOptions) fitting {
	// Whatever was fitted on top of the old temperatures is stale.
	f := fitting{Calibration: new(*start)}
	f.ByLanguage, f.Binning, f.MinConfidence = map[string]laya.Temperatures{}, map[string]laya.Bins{}, nil
	var refitted bool
	if f.Temperatures, f.table, refitted = fitTemperatures(outcomes, start.Temperatures, "", MinTypeAnswers); !refitted {
		f.notes = append(f.notes, "no temperature could be fitted, so the model's own are kept")
	}
	if o.ByLanguage {
		languages, byLanguage := group(only(outcomes, func(o *Outcome) bool { return languageOf(o) != "" }), languageOf)
		if languages == nil {
			f.notes = append(f.notes, "no row gives its language, so nothing is fitted by language")
		}
		for _, lang := range slices.Sorted(slices.Values(languages)) {
			t, table, refitted := fitTemperatures(byLanguage[lang], f.Temperatures, lang+" ", MinBucketAnswers)
			if f.table = append(f.table, table...); refitted {
				f.ByLanguage[lang] = t
			}
		}
	}
	if o.Binning {
		f.addBins(outcomes)
	}
	return f
}

// addBins leaves out the languages with their own temperatures, to which bins do not apply.
func (f *fitting) addBins(outcomes []*Outcome) {
	outcomes = only(outcomes, func(o *Outcome) bool { _, own := f.ByLanguage[languageOf(o)]; return !own })
	buckets, byBucket := group(reread(outcomes, f.Calibration), bucketOf)
	for _, bucket := range buckets {
		if n := len(byBucket[bucket]); n < MinBinningAnswers {
			f.notes = append(f.notes, fmt.Sprintf("%s is not binned: it has %d answers to fit on, and needs %d", bucket, n, MinBinningAnswers))
		} else {
			f.Binning[bucket] = fitBins(byBucket[bucket])
		}
	}
}

func fitThresholds(fit, held []*Outcome, o FitOptions, random *rand.Rand) (table []Threshold, _ laya.Thresholds) {
	key := func(o *Outcome) string { return laya.FieldPrefix + fieldOf(o) }
	if o.ByBucket {
		key = bucketOf
	}
	keys, _ := group(slices.Concat(fit, held), key)
	_, fitBy := group(fit, key)
	_, heldBy := group(held, key)
	thresholds := laya.Thresholds{}
	for _, k := range keys {
		// The test needs independent answers, and those about one text are not.
		var sample []*Outcome
		rows, byRow := group(heldBy[k], rowOf)
		for _, row := range rows {
			sample = append(sample, byRow[row][random.IntN(len(byRow[row]))])
		}
		t := fitThreshold(fitBy[k], sample, o.MaxError, o.Assurance)
		t.Key, thresholds[k] = k, t.MinConfidence
		table = append(table, t)
	}
	return table, thresholds
}
