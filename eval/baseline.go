package eval

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/layago/laya-go/internal/pyjson"
)

// DefaultTolerance is how far a metric may worsen unless a tolerance is given for it.
const DefaultTolerance = 0.01

// worsening is the sign of a change for the worse, for each metric that is compared.
var worsening = map[string]float64{Accuracy: -1, MacroF1: -1, Coverage: -1, ECE: 1, Brier: 1, LogLoss: 1, AURC: 1, ScoreMAE: 1, AcceptedError: 1}

// Tolerances say how far each metric may worsen, by name.
type Tolerances map[string]float64

// Validate refuses a name that is not compared, and a tolerance that would pass everything or nothing.
func (t Tolerances) Validate() error {
	for _, name := range slices.Sorted(maps.Keys(t)) {
		if worsening[name] == 0 {
			return fmt.Errorf("%.40q has no tolerance; use one of %q", name, slices.Sorted(maps.Keys(worsening)))
		}
		if valid := t[name] >= 0 && !math.IsInf(t[name], 0); !valid {
			return fmt.Errorf("the tolerance for %s must be a number of 0 or more, not %v", name, t[name])
		}
	}
	return nil
}

// Change is a metric that is not what it was in the baseline.
type Change struct {
	Section   string  `json:"section"`
	Metric    string  `json:"metric"`
	Baseline  float64 `json:"baseline"`
	Value     float64 `json:"value"`
	Tolerance float64 `json:"tolerance"`
	Regressed bool    `json:"regressed"`
}

// ParseReport reads a report's JSON.
func ParseReport(data []byte) (*Report, error) {
	var outline struct {
		Format any `json:"format"`
	}
	err := json.Unmarshal(data, &outline)
	if syntax, malformed := errors.AsType[*json.SyntaxError](err); malformed {
		_, placed := pyjson.Parse(data) // its errors say more, but it takes NaN, and a large report has too many values for it
		return nil, cmp.Or(placed, fmt.Errorf("invalid JSON at line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err))
	}
	if outline.Format != ReportFormat {
		format, _ := json.Marshal(outline.Format) // it was read from JSON
		return nil, fmt.Errorf(`its "format" is %.40s, not %q; save one with laya eval --json`, format, ReportFormat)
	}
	r := &Report{}
	err = json.Unmarshal(data, r)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be the %s that it is; save the report again with laya eval --json", wrong.Field, wrong.Value)
	}
	return r, err
}

// UnmarshalJSON refuses a null, which would otherwise be read as 0.
func (m *Metrics) UnmarshalJSON(data []byte) error {
	var given map[string]any
	if err := json.Unmarshal(data, &given); err != nil {
		return err
	}
	*m = Metrics{}
	for name, value := range given {
		number, isNumber := value.(float64)
		if !isNumber {
			text, _ := json.Marshal(value) // it was read from JSON
			return fmt.Errorf("the metric %.40q is %.40s, not a number", name, text)
		}
		(*m)[name] = number
	}
	return nil
}

// Covers refuses rows that are not those of the report, as [Report.Compare] would after the model had run.
func (r *Report) Covers(rows []Row) error {
	var outcomes []*Outcome
	for i, row := range rows {
		for j, q := range row.Questions[:min(len(row.Questions), len(row.Labels))] {
			outcomes = append(outcomes, &Outcome{Row: &rows[i], Question: q, Label: row.Labels[j]})
		}
	}
	var run Report
	if err := run.identify(outcomes); err != nil {
		return err
	}
	return run.checkAlike(r)
}

func (r *Report) checkAlike(baseline *Report) error {
	switch {
	case baseline.Fit != nil:
		return errors.New("the baseline is the report of a calibration; save one with laya eval --json")
	case r.QuestionsDigest != baseline.QuestionsDigest:
		return errors.New("the baseline asked other questions, so the runs cannot be compared")
	case r.RowsDigest != baseline.RowsDigest:
		return fmt.Errorf("the baseline has other texts or labels (%d rows, against %d), so the runs cannot be compared", baseline.Rows, r.Rows)
	}
	return nil
}

// Compare lists the metrics that changed since a baseline, overall and by field. It refuses a baseline of other rows,
// labels or questions. The model, its precision and its calibration may differ.
func (r *Report) Compare(baseline *Report, tolerances Tolerances) (changes []Change, _ error) {
	if err := errors.Join(tolerances.Validate(), r.checkAlike(baseline)); err != nil {
		return nil, err
	}
	fields := map[string]Metrics{}
	for _, s := range baseline.Fields {
		fields[s.Name] = s.Metrics
	}
	for i, s := range append([]Section{r.Overall}, r.Fields...) {
		before := fields[s.Name]
		if i == 0 {
			before = baseline.Overall.Metrics
		}
		for _, name := range slices.Sorted(maps.Keys(worsening)) {
			was, had := before[name]
			value, has := s.Metrics[name]
			if had != has {
				return nil, fmt.Errorf("only one of the runs has %s for %.40q, so they cannot be compared; give both a minimum confidence, or neither", name, s.Name)
			}
			tolerance, given := tolerances[name]
			if !given {
				tolerance = DefaultTolerance
			}
			const noise = 1e-9 // of sums taken in another order
			if math.Abs(value-was) > noise {
				changes = append(changes, Change{s.Name, name, was, value, tolerance, (value-was)*worsening[name] > tolerance+noise})
			}
		}
	}
	return changes, nil
}
