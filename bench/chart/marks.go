package chart

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/layago/laya-go/bench"
)

// A mark is a point with a vertical whisker and a label. One with no shape only names the line that it lies on.
type mark struct {
	x, y, low, high float64
	label           string
	color           color.Color
	shape           draw.GlyphDrawer
	above, tinted   bool // the label is best over the whisker; it has the mark's colour
}

const whiskerMeaning = "A point is the median of the repeats, and its whisker their range."

func markOf(x float64, f bench.Figure, c color.Color, shape draw.GlyphDrawer) mark {
	return mark{x: x, y: f.Median(), low: slices.Min(f.Samples), high: slices.Max(f.Samples), color: c, shape: shape}
}

// A path is a line through points of data.
type path struct {
	points [][2]float64
	style  draw.LineStyle
}

const markRadius, labelHeight = 3.5, 12

// scatter draws the paths, then the marks, then each label where it covers the least of them and of other labels.
func scatter(paths []path, marks []mark) layer {
	return func(c draw.Canvas, at func(x, y float64) vg.Point) {
		room := room{area: c.Rectangle}
		for _, p := range paths {
			line := make([]vg.Point, len(p.points))
			for i, point := range p.points {
				line[i] = at(point[0], point[1])
			}
			for _, piece := range c.ClipLinesXY(line) {
				c.StrokeLines(p.style, piece)
				room.takeLine(piece...)
			}
		}
		for _, m := range marks {
			centre := at(m.x, m.y)
			if m.low < m.high {
				whisker(c, at(m.x, m.low), at(m.x, m.high), m.color)
				room.takeLine(at(m.x, m.low), at(m.x, m.high))
			}
			if m.shape != nil {
				c.DrawGlyph(draw.GlyphStyle{Color: m.color, Radius: markRadius, Shape: m.shape}, centre)
				room.take(around(centre, vg.Point{X: markRadius + 1, Y: markRadius + 1}))
			}
		}
		for i, l := range room.arrange(marks, at) {
			c.StrokeLines(stroke(0.5, grey), l.leader)
			c.FillText(marks[i].lettering(), l.box.Min.Add(l.box.Max).Scale(0.5), marks[i].label)
		}
	}
}

func (m mark) lettering() text.Style {
	style := lettering(9, ink)
	style.XAlign, style.YAlign = draw.XCenter, draw.YCenter
	if m.tinted {
		style.Color = m.color
	}
	if m.shape == nil {
		return bold(style)
	}
	return style
}

// halfLabel is half the width and the height of the label, with some air.
func (m mark) halfLabel() vg.Point {
	return vg.Point{X: m.lettering().Width(m.label)/2 + 2, Y: labelHeight / 2}
}

// whisker joins two points that lie on a level or a vertical line, with a cap at each.
func whisker(c draw.Canvas, from, to vg.Point, ink color.Color) {
	half := vg.Point{X: 2.5}
	if from.Y == to.Y {
		half = vg.Point{Y: 2.5}
	}
	c.StrokeLines(stroke(0.9, ink), []vg.Point{from.Sub(half), from.Add(half), from, to, to.Sub(half), to.Add(half)})
}

func around(centre, half vg.Point) vg.Rectangle {
	return vg.Rectangle{Min: centre.Sub(half), Max: centre.Add(half)}
}

func distance(a, b vg.Point) float64 { return math.Hypot(float64(a.X-b.X), float64(a.Y-b.Y)) }

func lineName(x, y float64, name string, c color.Color) mark {
	return mark{x: x, y: y, label: name, color: c, above: true, tinted: true}
}
