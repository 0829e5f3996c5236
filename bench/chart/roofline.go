package chart

import (
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg/draw"

	"github.com/layago/laya-go/bench"
)

// products are named after their peaks.
var products = []struct {
	name  string
	color color.Color
	shape draw.GlyphDrawer
}{
	{bench.Int8Peak, blue, draw.CircleGlyph{}},
	{bench.F32Peak, vermillion, draw.BoxGlyph{}},
}

func roofline(run *bench.Report) (*sheet, error) {
	rates, intensities := run.Select(bench.RooflineSection, bench.Arithmetic), run.Select(bench.RooflineSection, bench.Intensity)
	if rates == nil {
		return nil, nil
	}
	peaks, memory := run.Select(bench.PeakSection, ""), run.Select(bench.PeakSection, bench.MemoryPeak)
	if err := drawable(slices.Concat(rates, intensities, peaks)); err != nil {
		return nil, err
	}
	if memory == nil || intensities == nil {
		return nil, errors.New("the run lacks the memory peak or the intensities")
	}
	bandwidth := memory[0].Median()
	bottom, top := extent(rates)
	left, right := extent(intensities)
	left, right = min(left/1.5, top/bandwidth/10), right*1.5

	var roofs []path
	var names, marks []mark
	for _, p := range products {
		peak := run.Select(bench.PeakSection, p.name)
		if peak == nil {
			return nil, fmt.Errorf("the run lacks the %s peak", p.name)
		}
		height := peak[0].Median()
		top, right = max(top, height), max(right, 2*height/bandwidth)
		roofs = append(roofs, path{[][2]float64{{height / bandwidth, height}}, stroke(1.5, p.color)})
		names = append(names, lineName(right/2, height, fmt.Sprintf("%s peak, %s Gop/s", p.name, Number(height)), p.color))
		for _, f := range run.Select(bench.RooflineSection, bench.Arithmetic, bench.Label{Key: "kernel", Value: p.name}) {
			intensity := run.Select(bench.RooflineSection, bench.Intensity, f.Labels...)
			if intensity == nil {
				return nil, fmt.Errorf("%s has no intensity", f.ID())
			}
			m := markOf(intensity[0].Median(), f, p.color, p.shape)
			m.label, m.tinted = legible(f.Labels.Get("rows")), true
			marks = append(marks, m)
		}
	}
	for i := range roofs {
		roofs[i].points = append(roofs[i].points, [2]float64{right, roofs[i].points[0][1]})
	}
	roofs = append(roofs, path{[][2]float64{{left, left * bandwidth}, {top / bandwidth, top}}, stroke(1.5, muted)})
	names = append(names, lineName(top/bandwidth/3, top/3, fmt.Sprintf("memory peak, %s GB/s", Number(bandwidth)), muted))

	s := newSheet("The matrix products on the roofline", "operations for each byte of weights (logarithmic)", "Gop/s (logarithmic)", 300)
	s.caption = []string{conditions(run) + " Seeded weights, read from memory.",
		"Circles are the int8 product and squares the fp32 one, each with the number of rows (tokens) that it multiplies at once. " +
			"Lines are measured peaks. " + whiskerMeaning}
	s.addGrid(true)
	s.Add(scatter(roofs, append(names, marks...)))
	logarithmic(&s.X, left, right)
	bottom = min(bottom, left*bandwidth) / 1.2
	logarithmic(&s.Y, bottom, top*max(1.2, math.Pow(top/bottom, 0.1))) // a tenth of the height, for the peak's name
	return s, nil
}
