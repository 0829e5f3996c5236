package report

import (
	"bytes"
	_ "embed"
	"html/template"

	"github.com/layago/laya-go/eval"
)

//go:embed page.html
var pageTemplate string

const (
	matrixLabels = 16
	// A chart's plot, in the units of page.html.
	plotLeft, plotTop, plotWidth, plotHeight = 52, 12, 290, 220
)

// HTML returns the report as a page that has no scripts, and loads nothing.
func HTML(r *eval.Report) ([]byte, error) {
	t, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	page := struct {
		Title    string
		Notes    []string
		Figures  []table
		Panels   []panel
		Mistakes table
	}{Title: summary(r), Notes: r.Notes, Figures: figures(r), Mistakes: mistakesTable(r, len(r.Mistakes))}
	for _, s := range sections(r) {
		page.Panels = append(page.Panels, panel{s.Name, []chart{reliabilityChart(s), coverageChart(s, r.Fit)}, newMatrix(s.Confusions)})
	}
	var b bytes.Buffer
	err = t.Execute(&b, page)
	return b.Bytes(), err
}

type panel struct {
	Name   string
	Charts []chart
	Matrix *matrix
}
