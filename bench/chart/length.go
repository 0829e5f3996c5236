package chart

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg/draw"

	"github.com/layago/laya-go/bench"
)

func speedByLength(run *bench.Report) (*sheet, error) {
	const axis = string(bench.ByLength)
	speeds := run.Select(axis, bench.Speed)
	if err := drawable(speeds); speeds == nil || err != nil {
		return nil, err
	}
	var marks []mark
	for _, f := range speeds {
		tokens, err := strconv.ParseFloat(f.Labels.Get(axis), 64)
		if err != nil || !inRange(tokens) {
			return nil, fmt.Errorf("%s has no length in tokens", f.ID())
		}
		m := markOf(tokens, f, blue, draw.CircleGlyph{})
		m.label, m.above = Number(m.y), true
		marks = append(marks, m)
	}
	slices.SortStableFunc(marks, func(a, b mark) int { return cmp.Compare(a.x, b.x) })
	first, last := marks[0].x/1.4, marks[len(marks)-1].x*1.4
	line := path{style: stroke(1.5, blue)}
	var ticks plot.ConstantTicks
	for _, m := range marks {
		line.points = append(line.points, [2]float64{m.x, m.y})
		if ticks == nil || apart(ticks[len(ticks)-1].Value, m.x, last/first) {
			ticks = append(ticks, tick(m.x))
		}
	}
	s := newSheet("Speed by the length of a sequence", "tokens in the sequence (logarithmic)", "tokens a second", 240)
	s.caption = []string{conditions(run), "One sequence at a time. " + whiskerMeaning}
	s.addGrid(true)
	s.Add(scatter([]path{line}, marks))
	logarithmic(&s.X, first, last)
	s.X.Tick.Marker = ticks
	_, top := extent(speeds)
	fromZero(&s.Y, 1.1*top)
	return s, nil
}
