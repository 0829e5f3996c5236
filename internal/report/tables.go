// Package report shows the reports of package eval to people: as text, and as one HTML page.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/layago/laya-go/eval"
	"github.com/layago/laya-go/laya"
)

// table is shown alike in both forms. Its columns from FirstNumber to before EndNumbers hold numbers.
type table struct {
	Title, Caption          string
	Header                  []string
	Rows                    [][]string
	FirstNumber, EndNumbers int
}

func (t table) IsNumber(column int) bool { return column >= t.FirstNumber && column < t.EndNumbers }

func (t *table) add(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		if number, isFloat := cell.(float64); isFloat {
			row[i] = fmt.Sprintf("%.4f", number)
		} else {
			row[i] = fmt.Sprint(cell)
		}
	}
	t.Rows = append(t.Rows, row)
}

func percent(share float64) string { return fmt.Sprintf("%.4g%%", 100*share) }

var metricTitles = [][2]string{
	{eval.Accuracy, "accuracy"}, {eval.MacroF1, "macro F1"}, {eval.MeanConfidence, "confidence"}, {eval.ECE, "ECE"}, {eval.Brier, "Brier"},
	{eval.LogLoss, "log loss"}, {eval.ScoreMAE, "score MAE"}, {eval.Coverage, "coverage"}, {eval.AcceptedError, "accepted error"},
}

func summary(r *eval.Report) string {
	if r.Fit != nil {
		return fmt.Sprintf("Calibration of %s, tested on %d held-out rows", r.Model, r.Rows)
	}
	return fmt.Sprintf("Evaluation of %s on %d rows", r.Model, r.Rows)
}

// sections leaves out the overall figures where one field repeats them.
func sections(r *eval.Report) []eval.Section {
	if len(r.Fields) == 1 {
		return r.Fields
	}
	return append([]eval.Section{r.Overall}, r.Fields...)
}

// figures returns the tables that have rows.
func figures(r *eval.Report) []table {
	tables := []table{metricsTable("By field", "field", sections(r), r), metricsTable("By slice", "slice", r.Slices, r), changesTable(r)}
	if r.Fit != nil {
		tables = append(tables, temperaturesTable(r.Fit), thresholdsTable(r.Fit))
	}
	return slices.DeleteFunc(tables, func(t table) bool { return t.Rows == nil })
}

func metricsTable(title, kind string, sections []eval.Section, r *eval.Report) table {
	shown := slices.DeleteFunc(slices.Clone(metricTitles), func(m [2]string) bool { _, has := r.Overall.Metrics[m[0]]; return !has })
	t := table{Title: title, Header: []string{kind, "answers"}, FirstNumber: 1, EndNumbers: 2 + len(shown)}
	for _, m := range shown {
		t.Header = append(t.Header, m[1])
	}
	add := func(name string, s eval.Section) {
		cells := []any{name, s.Answers}
		for _, m := range shown {
			if value, has := s.Metrics[m[0]]; has {
				cells = append(cells, value)
			} else {
				cells = append(cells, "-")
			}
		}
		t.add(cells...)
	}
	for _, s := range sections {
		if s.Before == nil {
			add(s.Name, s)
		} else {
			add(s.Name+", before", *s.Before)
			add(s.Name+", after", s)
		}
	}
	return t
}

func changesTable(r *eval.Report) table {
	t := table{Title: "Against the baseline", Header: []string{"field", "metric", "baseline", "now", "tolerance", ""}, FirstNumber: 2, EndNumbers: 5}
	for _, c := range r.Changes {
		t.add(c.Section, c.Metric, c.Baseline, c.Value, c.Tolerance, map[bool]string{true: "REGRESSED"}[c.Regressed])
	}
	return t
}

func temperaturesTable(f *eval.Fit) table {
	t := table{Title: "Temperatures", Caption: fmt.Sprintf("Fitted on %d rows.", f.Rows), Header: []string{"for", "answers", "temperature", ""}, FirstNumber: 1, EndNumbers: 3}
	for _, fitted := range f.Temperatures {
		t.add(fitted.Name, fitted.Answers, fitted.Temperature, fitted.Note)
	}
	return t
}

func thresholdsTable(f *eval.Fit) table {
	t := table{
		Title:   "Thresholds",
		Caption: fmt.Sprintf("Each leaves at most %s of accepted answers wrong, with %s assurance.", percent(f.MaxError), percent(f.Assurance)),
		Header:  []string{"for", "min_confidence", "coverage", "accepted", "wrong", ""}, FirstNumber: 1, EndNumbers: 5,
	}
	for _, th := range f.Thresholds {
		var value any = th.MinConfidence
		if th.MinConfidence == laya.Never {
			value = "never"
		}
		t.add(th.Key, value, th.Coverage, fmt.Sprintf("%d of %d", th.Accepted, th.Answers), th.Wrong, th.Note)
	}
	return t
}

func confusionsTable(r *eval.Report, most int) table {
	type confusion struct {
		eval.Confusion
		field string
	}
	var all []confusion
	for _, s := range r.Fields {
		for _, c := range s.Confusions {
			if c.Expected != c.Predicted {
				all = append(all, confusion{c, s.Name})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b confusion) int { return cmp.Compare(b.Answers, a.Answers) })
	t := table{Title: "Commonest confusions", Header: []string{"answers", "field", "expected", "given"}, EndNumbers: 1}
	for _, c := range all[:min(len(all), most)] {
		t.add(c.Answers, c.field, c.Expected, c.Predicted)
	}
	return t
}

func mistakesTable(r *eval.Report, most int) table {
	t := table{Title: "Most confident mistakes", Header: []string{"line", "confidence", "field", "expected", "given", "text"}, EndNumbers: 2}
	for _, m := range r.Mistakes[:min(len(r.Mistakes), most)] {
		t.add(m.Line, m.Confidence, m.Field, m.Expected, m.Predicted, strings.TrimSpace(m.State))
	}
	return t
}
