package chart

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/layago/laya-go/bench"
	"github.com/layago/laya-go/bench/peers"
)

// A contender is a runtime's figures over all workloads.
type contender struct {
	name, title             string
	speed, slowest, fastest float64
	flips, questions, drift float64
	keeps                   bool
}

// contenders are sorted from the slowest.
func contenders(run *bench.Report) (all []contender, err error) {
	means := run.Select(peers.AgreementSection, peers.Speed)
	if err := drawable(slices.Concat(means, run.Select(peers.SpeedSection, peers.Speed))); err != nil {
		return nil, err
	}
	for _, mean := range means {
		name := mean.Labels.Get(peers.PeerLabel)
		label := bench.Label{Key: peers.PeerLabel, Value: name}
		c := contender{name: name, title: legible(peers.Title(name)), speed: mean.Median(), slowest: mean.Median(), fastest: mean.Median()}
		for _, f := range run.Select(peers.SpeedSection, peers.Speed, label) {
			c.slowest, c.fastest = min(c.slowest, f.Median()), max(c.fastest, f.Median())
		}
		var values [4]float64
		for i, figure := range []string{peers.Flips, peers.Questions, peers.DriftMean, peers.Keeps} {
			found := run.Select(peers.AgreementSection, figure, label)
			if len(found) == 0 {
				return nil, fmt.Errorf("%s has no figure %q, and speed is not drawn without agreement", name, figure)
			}
			values[i] = found[0].Median()
		}
		c.flips, c.questions, c.drift, c.keeps = values[0], values[1], values[2], values[3] == 1
		all = append(all, c)
	}
	slices.SortStableFunc(all, func(a, b contender) int { return cmp.Compare(a.speed, b.speed) })
	return all, nil
}

func (c contender) color() color.Color {
	switch {
	case !c.keeps:
		return vermillion
	case c.name == peers.Fast:
		return blue
	case c.name == peers.Exact:
		return skyBlue
	}
	return grey
}

func topSpeed(all []contender) float64 {
	return slices.MaxFunc(all, func(a, b contender) int { return cmp.Compare(a.fastest, b.fastest) }).fastest
}

func peersConditions(run *bench.Report) string {
	if run.Settings.Get("model") == peers.StandIn {
		return conditions(run) + " Laya's published weights were not run."
	}
	return conditions(run)
}

func workloadsDrawn(run *bench.Report) string {
	count := len(run.Select(peers.SpeedSection, peers.Speed, bench.Label{Key: peers.PeerLabel, Value: peers.Reference}))
	if count < 2 {
		return "Speed is that of one workload."
	}
	return fmt.Sprintf("Speed is the geometric mean of %d workloads, and a whisker runs from the slowest to the fastest of them.", count)
}

func besidePeers(run *bench.Report) (*sheet, error) {
	all, err := contenders(run)
	if all == nil {
		return nil, err
	}
	const rowHeight, halfBar, axisHeight = 24, 8, 44
	s := newSheet("Speed beside the peers", "tokens a second (higher is better)", "", rowHeight*vg.Length(len(all))+axisHeight)
	overall := bench.Labels{{Key: peers.WorkloadLabel, Value: peers.Overall}, {Key: peers.PeerLabel, Value: peers.Fast}}
	if ratio := run.Select(peers.RatioSection, peers.Ratio, overall...); len(ratio) > 0 {
		s.title = fmt.Sprintf("laya-go runs at %s times the speed of the fastest peer that keeps the answers", Number(ratio[0].Median()))
	}
	s.caption = []string{peersConditions(run), workloadsDrawn(run), peers.Rule}
	s.addGrid(false)
	var rows plot.ConstantTicks
	for i, c := range all {
		rows = append(rows, plot.Tick{Value: float64(i), Label: c.title})
	}
	s.Add(layer(func(canvas draw.Canvas, at func(x, y float64) vg.Point) {
		for i, c := range all {
			row, half := float64(i), vg.Point{Y: halfBar}
			bar := vg.Rectangle{Min: at(0, row).Sub(half), Max: at(c.speed, row).Add(half)}.Path()
			label, style := Number(c.speed), lettering(textSize, ink)
			canvas.SetColor(c.color())
			if c.keeps {
				canvas.Fill(bar)
			} else {
				canvas.SetLineStyle(draw.LineStyle{Color: c.color(), Width: 1, Dashes: []vg.Length{3, 2}})
				canvas.Stroke(bar)
				warning := lettering(9, vermillion)
				warning.YAlign = draw.YCenter
				text, start := fmt.Sprintf("changes %.0f%% of the answers", 100*c.flips/c.questions), at(0, row).Add(vg.Point{X: 6})
				if start.X+warning.Width(text)+4 > at(c.slowest, row).X { // the bar is too short to hold it
					start.X = at(c.fastest, row).X + style.Width(label) + 14
				}
				canvas.FillText(warning, start, text)
			}
			if c.slowest < c.fastest {
				whisker(canvas, at(c.slowest, row), at(c.fastest, row), ink)
			}
			if c.name == peers.Fast {
				style = bold(style)
			}
			style.YAlign = draw.YCenter
			canvas.FillText(style, at(c.fastest, row).Add(vg.Point{X: 6}), label)
		}
	}))
	fromZero(&s.X, 1.1*topSpeed(all))
	s.Y.Min, s.Y.Max, s.Y.Tick.Marker, s.Y.Tick.Label.Color = -0.6, float64(len(all))-0.4, rows, ink
	s.Y.Tick.Width, s.Y.Tick.Length, s.Y.Padding, s.Y.Width = 0, 0, 4, 0
	return s, nil
}

// leastDrift is the step of upstream's probabilities, which it rounds to four decimals.
const leastDrift = 1e-4

func speedAgainstAgreement(run *bench.Report) (*sheet, error) {
	all, err := contenders(run)
	if all == nil {
		return nil, err
	}
	s := newSheet("Speed against agreement with Python laya", "mean drift of a question's probabilities (lower is better; logarithmic)", "tokens a second", 330)
	s.caption = []string{peersConditions(run), workloadsDrawn(run), fmt.Sprintf(
		"A flip is a changed decision, in %s questions. Drifts below %g are drawn there. A cross marks a runtime that does not keep the answers.",
		Number(all[0].questions), leastDrift)}
	var marks []mark
	for _, c := range slices.Backward(all) {
		m := mark{x: math.Min(math.Max(c.drift, leastDrift), 1), y: c.speed, low: c.slowest, high: c.fastest, color: c.color(), shape: draw.CircleGlyph{}}
		switch m.label = fmt.Sprintf("%s: %s flips", c.title, Number(c.flips)); {
		case c.name == peers.Reference:
			m.label = c.title + ": the reference"
		case c.flips == 1:
			m.label = c.title + ": 1 flip"
		}
		if !c.keeps {
			m.shape = cross{}
		}
		marks = append(marks, m)
	}
	s.addGrid(true)
	s.Add(scatter(nil, marks))
	logarithmic(&s.X, leastDrift/1.5, 1)
	fromZero(&s.Y, 1.05*topSpeed(all))
	return s, nil
}

// cross is heavier than the library's, to match a filled circle.
type cross struct{}

func (cross) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, centre vg.Point) {
	for _, arm := range []vg.Point{{X: style.Radius, Y: style.Radius}, {X: style.Radius, Y: -style.Radius}} {
		c.StrokeLines(stroke(2, style.Color), []vg.Point{centre.Sub(arm), centre.Add(arm)})
	}
}
