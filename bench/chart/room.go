package chart

import (
	"cmp"
	"image"
	"math"
	"slices"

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
			squares = append(squares, around(from.Add(along.Scale(vg.Length(step)/vg.Length(steps))), vg.Point{X: 1, Y: 1}))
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

// A placement is where a label goes. One that is not right beside its point has a leader line.
type placement struct {
	box    vg.Rectangle
	leader []vg.Point
}

// beside is the gap between a point and its label.
const beside = markRadius + 2

// The directions in which a label is tried, the best first.
var (
	sideFirst  = []vg.Point{{X: 1}, {X: -1}, {Y: -1}, {Y: 1}, {X: 1, Y: -1}, {X: 1, Y: 1}, {X: -1, Y: 1}, {X: -1, Y: -1}}
	aboveFirst = []vg.Point{{Y: 1}, {X: 0.5, Y: 1}, {X: 1, Y: 1}, {X: -1, Y: 1}, {X: 1}, {X: -1}, {Y: -1}, {X: -1, Y: -1}}
)

// arrange places each mark's label.
func (r *room) arrange(marks []mark, at func(x, y float64) vg.Point) []placement {
	places := make([]placement, len(marks))
	r.stackLeftmost(marks, at, places)
	for i, m := range marks {
		switch {
		case places[i].box != vg.Rectangle{}:
		case m.above:
			places[i] = r.place(at(m.x, max(m.y, m.high)), m.halfLabel(), aboveFirst)
		default:
			places[i] = r.place(at(m.x, m.y), m.halfLabel(), sideFirst)
		}
	}
	return places
}

// stackLeftmost lists the labels of the marks that share the least x in the order of their heights. Placed one by one,
// they would end up beside one another's marks.
func (r *room) stackLeftmost(marks []mark, at func(x, y float64) vg.Point, places []placement) {
	least := slices.MinFunc(marks, func(a, b mark) int { return cmp.Compare(a.x, b.x) }).x
	var column []int
	for i, m := range marks {
		if m.x == least {
			column = append(column, i)
		}
	}
	if len(column) < 2 {
		return
	}
	slices.SortStableFunc(column, func(a, b int) int { return cmp.Compare(marks[b].y, marks[a].y) })
	// Pushing the labels apart downwards, and again upwards, and taking the mean keeps a crowd centred.
	down, up := make([]vg.Length, len(column)), make([]vg.Length, len(column))
	for n, ceiling, floor := 0, r.area.Max.Y, r.area.Min.Y; n < len(column); n++ {
		last := len(column) - 1 - n
		ceiling, floor = min(ceiling-labelHeight, at(least, marks[column[n]].y).Y), max(floor+labelHeight, at(least, marks[column[last]].y).Y)
		down[n], up[last] = ceiling, floor
	}
	for n, i := range column {
		point, half := at(least, marks[i].y), marks[i].halfLabel()
		edge := vg.Point{X: point.X + 3*beside, Y: (down[n] + up[n]) / 2}
		places[i] = r.settle(placement{around(edge.Add(vg.Point{X: half.X}), half), []vg.Point{point.Add(vg.Point{X: beside}), edge}})
	}
}

func (r *room) settle(p placement) placement {
	r.take(p.box)
	r.takeLine(p.leader...)
	return p
}

// place finds the nearest free box for a point's label, or else the least covered one.
func (r *room) place(point, half vg.Point, directions []vg.Point) (best placement) {
	const step, rings, coveringCost = 8, 12, 8
	least := math.MaxInt
	for ring := 0; ring < rings && least > ring; ring++ {
		for _, d := range directions {
			edge := point.Add(d.Scale(beside + step*vg.Length(ring)))
			p := placement{box: around(edge.Add(vg.Point{X: d.X * half.X, Y: d.Y * half.Y}), half)}
			if ring > 0 {
				p.leader = []vg.Point{point.Add(d.Scale(beside)), edge}
			}
			cost := ring + coveringCost*r.covered(p.box)
			for _, dot := range dots(p.leader) {
				cost += r.covered(dot)
			}
			if cost < least {
				least, best = cost, p
			}
		}
	}
	return r.settle(best)
}
