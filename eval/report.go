package eval

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/layago/laya-go/laya"
)

// ReportFormat names the form of a [Report] in JSON, and its version.
const ReportFormat = "laya-go-report/1"

const (
	worstMistakes = 20
	excerptRunes  = 300
	maxSlices     = 1000 // of one kind
)

// Report describes how a model did on labelled rows. encoding/json writes it, and [ParseReport] reads it again.
type Report struct {
	Format string `json:"format"`
	Model  string `json:"model"` // the caller's to set
	Rows   int    `json:"rows"`
	// The digests tell whether two runs are alike. They do not depend on the file's form, or on the order of its rows.
	RowsDigest      string `json:"rows_digest"`
	QuestionsDigest string `json:"questions_digest"`

	Overall  Section   `json:"overall"`
	Fields   []Section `json:"fields"`
	Slices   []Section `json:"slices,omitempty"`
	Mistakes []Mistake `json:"mistakes"` // the most confident ones
	Notes    []string  `json:"notes,omitempty"`

	Fit     *Fit     `json:"fit,omitempty"`     // of [Calibrate], whose other figures are of the held-out rows
	Changes []Change `json:"changes,omitempty"` // the caller's to set, from [Report.Compare]
}

// Section describes some of the answers. A slice's has only metrics.
type Section struct {
	Name        string      `json:"name"`
	Answers     int         `json:"answers"`
	Metrics     Metrics     `json:"metrics"`
	Reliability []Bin       `json:"reliability,omitempty"`
	Curve       []Point     `json:"curve,omitempty"`
	Confusions  []Confusion `json:"confusions,omitempty"`
	Before      *Section    `json:"before,omitempty"` // the same answers before calibration
}

// Mistake is a wrong answer.
type Mistake struct {
	Line       int     `json:"line"`
	Field      string  `json:"field"`
	Expected   string  `json:"expected"`
	Predicted  string  `json:"predicted"`
	Confidence float64 `json:"confidence"`
	State      string  `json:"state"` // its start
}

// Evaluate reports on the outcomes of [Run].
func Evaluate(outcomes []*Outcome) (*Report, error) {
	if len(outcomes) == 0 {
		return nil, errors.New("there are no answers to evaluate")
	}
	r := &Report{Format: ReportFormat, Overall: describe("all", outcomes), Mistakes: mistakes(outcomes)}
	fields, byField := group(outcomes, fieldOf)
	for _, field := range fields {
		s := describe(field, byField[field])
		s.Confusions = confusions(byField[field])
		r.Fields = append(r.Fields, s)
	}
	r.addSlices(outcomes)
	if cut := only(outcomes, func(o *Outcome) bool { return o.Truncated }); len(cut) > 0 {
		r.notef("%d answers read only part of their text, the first on line %d", len(cut), cut[0].Row.Line)
	}
	if alike := only(outcomes, func(o *Outcome) bool { return o.Collapsed }); len(alike) > 0 {
		r.notef("the options of %.40q were cut until some read the same, which affects %d answers in all; raise head_max_len, or use a tournament",
			alike[0].Question.ID, len(alike))
	}
	return r, r.identify(outcomes)
}

func (r *Report) notef(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func describe(name string, outcomes []*Outcome) Section {
	return Section{
		Name: name, Answers: len(outcomes), Metrics: Measure(outcomes),
		Reliability: reliability(outcomes), Curve: thin(curve(outcomes), curvePoints),
	}
}

func (r *Report) addSlices(outcomes []*Outcome) {
	kinds := map[string]map[string][]*Outcome{}
	add := func(o *Outcome, kind, value string) {
		if kinds[kind] == nil {
			kinds[kind] = map[string][]*Outcome{}
		}
		if value != "" {
			kinds[kind][value] = append(kinds[kind][value], o)
		}
	}
	for _, o := range outcomes {
		if o.Row.Slices["language"] == nil {
			add(o, "language", languageOf(o))
		}
		if o.Row.Slices["model"] == nil {
			add(o, "model", o.Model)
		}
		for kind, values := range o.Row.Slices {
			for _, value := range values {
				add(o, kind, value)
			}
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		if n := len(kinds[kind]); n > maxSlices {
			r.notef("%.40q is not reported by slice: its %d values are over the limit of %d", kind, n, maxSlices)
			continue
		}
		for _, value := range slices.Sorted(maps.Keys(kinds[kind])) {
			members := kinds[kind][value]
			r.Slices = append(r.Slices, Section{Name: kind + "=" + value, Answers: len(members), Metrics: Measure(members)})
		}
	}
}

func languageOf(o *Outcome) string { return laya.LanguageKey(o.Row.Language) }

func mistakes(outcomes []*Outcome) []Mistake {
	wrong := surestFirst(only(outcomes, func(o *Outcome) bool { return !o.right() }))
	worst := make([]Mistake, min(len(wrong), worstMistakes))
	for i, o := range wrong[:len(worst)] {
		state, _ := laya.StateText(o.Row.State) // identify reports its error
		expected, predicted := o.names()
		worst[i] = Mistake{o.Row.Line, o.Question.ID, expected, predicted, o.Answer.AnswerConfidence, fmt.Sprintf("%.*s", excerptRunes, state)}
	}
	return worst
}
