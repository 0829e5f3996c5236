// Package chart draws a saved run's figures as SVG.
package chart

import (
	"errors"
	"fmt"
	"slices"

	"github.com/layago/laya-go/bench"
)

// Chart is an SVG file's text, and its name without the ending: peers, agreement, roofline or length.
type Chart struct {
	Name string
	SVG  []byte
}

// errNoFigures means that a run has the figures of no chart.
var errNoFigures = errors.New("the run has no figures to draw: charts need a run of peers, of the roofline, or of a sweep over length")

// A kind lays out one chart, or returns nil if the run lacks its figures.
var kinds = []struct {
	name   string
	layOut func(*bench.Report) (*sheet, error)
}{
	{"peers", besidePeers},
	{"agreement", speedAgainstAgreement},
	{"roofline", roofline},
	{"length", speedByLength},
}

// Draw returns each chart that the run has figures for.
func Draw(run *bench.Report) (charts []Chart, err error) {
	for _, kind := range kinds {
		s, err := kind.layOut(run)
		if err != nil {
			return nil, fmt.Errorf("the %s chart: %w", kind.name, err)
		}
		if s != nil {
			charts = append(charts, Chart{kind.name, s.svg()})
		}
	}
	if charts == nil {
		return nil, errNoFigures
	}
	return charts, nil
}

// Past these limits a chart could not be read, and the arithmetic of its axes could overflow.
const (
	maxMarks          = 200
	smallest, largest = 1e-9, 1e15
)

// drawable refuses figures that a scale from zero, or a logarithmic one, cannot show.
func drawable(figures []bench.Figure) error {
	if len(figures) > maxMarks {
		return fmt.Errorf("%d figures are over the limit of %d", len(figures), maxMarks)
	}
	for _, f := range figures {
		if len(f.Samples) == 0 {
			return fmt.Errorf("%s has no samples", f.ID())
		}
		for _, sample := range f.Samples {
			if !inRange(sample) {
				return fmt.Errorf("%s has %g, and a chart shows %g to %g", f.ID(), sample, smallest, largest)
			}
		}
	}
	return nil
}

func inRange(x float64) bool { return x >= smallest && x <= largest }

// extent returns the least and the greatest sample.
func extent(figures []bench.Figure) (low, high float64) {
	low = largest
	for _, f := range figures {
		low, high = min(low, slices.Min(f.Samples)), max(high, slices.Max(f.Samples))
	}
	return low, high
}
