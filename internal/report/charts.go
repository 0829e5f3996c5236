package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/layago/laya-go/eval"
	"github.com/layago/laya-go/laya"
)

type chart struct {
	Title, Caption, XTitle, YTitle string
	Top                            float64 // of the vertical axis
	Series                         []series
}

type series struct {
	Class, Name, Line string
	Dots              []dot
}

type dot struct {
	X, Y, Radius float64
	Text         string
}

func (c chart) at(x, y float64) dot {
	return dot{X: math.Round(10*(plotLeft+x*plotWidth)) / 10, Y: math.Round(10*(plotTop+(1-y/c.Top)*plotHeight)) / 10}
}

func (c chart) line(points ...[2]float64) string {
	var b strings.Builder
	for _, p := range points {
		d := c.at(p[0], p[1])
		fmt.Fprintf(&b, "%v,%v ", d.X, d.Y)
	}
	return b.String()
}

// tick marks the same share of both axes.
type tick struct {
	dot
	XText, YText string
}

func (c chart) Ticks() (ticks []tick) {
	for i := range 6 {
		share := float64(i) / 5
		ticks = append(ticks, tick{c.at(share, share*c.Top), percent(share), percent(share * c.Top)})
	}
	return ticks
}

func reliabilityChart(s eval.Section) chart {
	c := chart{Title: "Reliability", Caption: "Larger dots hold more answers. Under the diagonal, the model is too sure.", XTitle: "confidence", YTitle: "accuracy", Top: 1}
	add := func(class, name string, bins []eval.Bin) {
		dots := series{Class: class, Name: name}
		for _, bin := range bins {
			d := c.at(bin.Confidence, bin.Accuracy)
			d.Radius = math.Round(10*(2+9*math.Sqrt(float64(bin.Answers)/float64(s.Answers)))) / 10
			d.Text = fmt.Sprintf("%d answers: confidence %s, accuracy %s", bin.Answers, percent(bin.Confidence), percent(bin.Accuracy))
			dots.Dots = append(dots.Dots, d)
		}
		c.Series = append(c.Series, dots)
	}
	c.Series = []series{{Class: "guide", Line: c.line([2]float64{0, 0}, [2]float64{1, 1})}}
	if s.Before == nil {
		add("after", "", s.Reliability)
	} else {
		add("before", "before", s.Before.Reliability)
		add("after", "after", s.Reliability)
	}
	return c
}

func coverageChart(s eval.Section, fit *eval.Fit) chart {
	c := chart{Title: "Coverage against error", Caption: "The surest answers are accepted first.", XTitle: "share accepted", YTitle: "wrong among the accepted"}
	var points [][2]float64
	for _, p := range s.Curve {
		points, c.Top = append(points, [2]float64{p.Coverage, p.Error}), max(c.Top, p.Error)
	}
	if fit != nil {
		c.Top = max(c.Top, fit.MaxError)
	}
	c.Top = min(math.Floor(c.Top*20+1)/20, 1)
	curve := series{Class: "after", Line: c.line(points...)}
	if len(points) == 1 {
		curve.Line = c.line([2]float64{0, points[0][1]}, points[0])
	}
	if fit != nil && fit.MaxError > 0 {
		c.Series = []series{{Class: "guide", Name: "allowed", Line: c.line([2]float64{0, fit.MaxError}, [2]float64{1, fit.MaxError})}}
		for _, t := range fit.Thresholds {
			if t.Key == laya.FieldPrefix+s.Name && t.Accepted > 0 {
				d := c.at(t.Coverage, float64(t.Wrong)/float64(t.Accepted))
				d.Radius, d.Text = 5, fmt.Sprint("min_confidence ", t.MinConfidence)
				curve.Name, curve.Dots = d.Text, []dot{d}
			}
		}
	}
	c.Series = append(c.Series, curve)
	return c
}

type matrix struct {
	Labels []string
	Cells  [][]cell
	Hidden int // labels left out
}

type cell struct {
	Answers, Shade int // the shade grows with its share of the row
	Right          bool
}

// newMatrix keeps the labels that are in the most mistakes.
func newMatrix(confusions []eval.Confusion) *matrix {
	if confusions == nil {
		return nil
	}
	mistakes, totals, counts := map[string]int{}, map[string]int{}, map[[2]string]int{}
	for _, c := range confusions {
		wrong := c.Answers
		if c.Expected == c.Predicted {
			wrong = 0
		}
		mistakes[c.Expected] += wrong
		mistakes[c.Predicted] += wrong
		totals[c.Expected] += c.Answers
		counts[[2]string{c.Expected, c.Predicted}] = c.Answers
	}
	labels := slices.SortedFunc(maps.Keys(mistakes), func(a, b string) int { return cmp.Or(mistakes[b]-mistakes[a], cmp.Compare(a, b)) })
	m := &matrix{Labels: labels[:min(len(labels), matrixLabels)], Hidden: max(len(labels)-matrixLabels, 0)}
	number := func(label string) int { n, _ := strconv.Atoi(label); return n } // 0 for a word
	slices.SortFunc(m.Labels, func(a, b string) int { return cmp.Or(cmp.Compare(number(a), number(b)), cmp.Compare(a, b)) })
	for _, expected := range m.Labels {
		var row []cell
		for _, predicted := range m.Labels {
			n := counts[[2]string{expected, predicted}]
			row = append(row, cell{n, int(55 * math.Sqrt(float64(n)/float64(max(totals[expected], 1)))), expected == predicted})
		}
		m.Cells = append(m.Cells, row)
	}
	return m
}
