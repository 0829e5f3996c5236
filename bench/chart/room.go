package chart

import (
	"image"
	"math"

	"gonum.org/v1/plot/vg"
)

// A room knows what is drawn in an area, and finds places for labels. It counts in whole points, so that rounding,
// which differs between architectures, does not move a label.
type room struct {
	area  vg.Rectangle
	taken []image.Rectangle
}

func whole(r vg.Rectangle) image.Rectangle {
	round := func(l vg.Length) int { return int(math.Floor(float64(l) + 0.499)) } // layouts often fall on halves
	return image.Rect(round(r.Min.X), round(r.Min.Y), round(r.Max.X), round(r.Max.Y))
}

func (r *room) take(box vg.Rectangle) { r.taken = append(r.taken, whole(box)) }

func (r *room) takeLine(points ...vg.Point) {
	for _, dot := range dots(points) {
		r.take(dot)
	}
}

// dots covers a line with small squares.
func dots(points []vg.Point) (squares []vg.Rectangle) {
	for i := 1; i < len(points); i++ {
		from, along := points[i-1], points[i].Sub(points[i-1])
		steps := int(distance(from, points[i])/4+0.499) + 1
		for step := range steps + 1 {
			squares = append(squares, around(from.Add(along.Scale(vg.Length(step)/vg.Length(steps))), 1, 1))
		}
	}
	return squares
}

// covered is the area of a box that is taken or outside.
func (r *room) covered(box vg.Rectangle) int {
	area := func(r image.Rectangle) int { return r.Dx() * r.Dy() }
	b := whole(box)
	sum := area(b) - area(b.Intersect(whole(r.area)))
	for _, taken := range r.taken {
		sum += area(b.Intersect(taken))
	}
	return sum
}

// directions are tried in this order.
var directions = []vg.Point{{X: 1}, {Y: 1}, {X: -1}, {Y: -1}, {X: 1, Y: 1}, {X: 1, Y: -1}, {X: -1, Y: 1}, {X: -1, Y: -1}}

// place takes a box for a point's label: the nearest free one, or else the least covered. One that is not beside its
// point comes with a leader line.
func (r *room) place(point vg.Point, halfWidth, halfHeight vg.Length) (box vg.Rectangle, leader []vg.Point) {
	const beside, step, rings, coveringCost = markRadius + 2, 8, 12, 8
	least := math.MaxInt
	for ring := range rings {
		for _, d := range directions {
			edge := point.Add(d.Scale(beside + step*vg.Length(ring)))
			candidate := around(edge.Add(vg.Point{X: d.X * halfWidth, Y: d.Y * halfHeight}), halfWidth, halfHeight)
			var line []vg.Point
			if ring > 0 {
				line = []vg.Point{point.Add(d.Scale(beside)), edge}
			}
			cost := ring + coveringCost*r.covered(candidate)
			for _, dot := range dots(line) {
				cost += r.covered(dot)
			}
			if cost < least {
				least, box, leader = cost, candidate, line
			}
		}
		if least <= ring {
			break
		}
	}
	r.take(box)
	r.takeLine(leader...)
	return box, leader
}
