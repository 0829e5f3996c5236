package chart

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"image/color"
	"regexp"
	"strings"
	"unicode"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/layago/laya-go/bench"
)

// The hues are of Okabe and Ito's palette for colour-blind readers. No meaning rests on a hue alone.
var (
	ink        = color.Gray{0x22}
	muted      = color.Gray{0x59}
	grey       = color.Gray{0x99}
	faint      = color.Gray{0xe6}
	blue       = color.RGBA{0x00, 0x72, 0xb2, 0xff}
	skyBlue    = color.RGBA{0x56, 0xb4, 0xe9, 0xff}
	vermillion = color.RGBA{0xd5, 0x5e, 0x00, 0xff}
)

// Lengths are in points. The width fits the column of a README on GitHub.
const (
	sheetWidth = 600
	margin     = 16
	textSize   = 10
)

func lettering(size vg.Length, c color.Color) text.Style {
	return text.Style{Color: c, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: plot.DefaultTextHandler}
}

func bold(s text.Style) text.Style {
	s.Font.Weight = xfont.WeightBold
	return s
}

func stroke(width vg.Length, c color.Color) draw.LineStyle {
	return draw.LineStyle{Width: width, Color: c}
}

// A sheet is a plot between its title and its caption.
type sheet struct {
	*plot.Plot
	title, xLabel string
	caption       []string // paragraphs
	height        vg.Length
}

func newSheet(title, xLabel, yLabel string, height vg.Length) *sheet {
	p := plot.New()
	p.BackgroundColor = nil
	p.Y.Label.Text = yLabel
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Label.TextStyle.Color = lettering(textSize, ink).Font, ink
		axis.Tick.Label.Font, axis.Tick.Label.Color = lettering(textSize, muted).Font, muted
		axis.LineStyle, axis.Tick.LineStyle = stroke(0.75, grey), stroke(0.75, grey)
		axis.Label.Padding, axis.Padding, axis.Tick.Length = 6, 0, 4
	}
	return &sheet{Plot: p, title: title, xLabel: xLabel, height: height}
}

func (s *sheet) addGrid(horizontal bool) {
	grid := &plotter.Grid{Vertical: stroke(0.5, faint)}
	if horizontal {
		grid.Horizontal = grid.Vertical
	}
	s.Add(grid)
}

// A layer draws on the data area.
type layer func(c draw.Canvas, at func(x, y float64) vg.Point)

func (l layer) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	l(c, func(x, y float64) vg.Point { return vg.Point{X: toX(x), Y: toY(y)} })
}

func (s *sheet) svg() []byte {
	const titleHeight, leading = 28, 12
	small := lettering(9, muted)
	var lines []string
	for _, paragraph := range s.caption {
		lines = append(lines, wrap(paragraph, small, sheetWidth-2*margin)...)
	}
	captionHeight := vg.Length(len(lines)+1) * leading
	canvas := vgsvg.New(sheetWidth, 2*margin+titleHeight+s.height+captionHeight)
	c := draw.New(canvas)
	c.SetColor(color.White)
	c.Fill(c.Path())
	c = draw.Crop(c, margin, -margin, margin, -margin)
	c.FillText(bold(lettering(13, ink)), vg.Point{X: c.Min.X, Y: c.Max.Y - 13}, s.title)
	for i, line := range lines {
		c.FillText(small, vg.Point{X: c.Min.X, Y: c.Min.Y + vg.Length(len(lines)-1-i)*leading}, line)
	}
	c = draw.Crop(c, 0, 0, captionHeight+2*leading, -titleHeight)
	s.Draw(c)
	// The library would keep half of this label's width free at the right.
	centred, data := lettering(textSize, ink), s.DataCanvas(c)
	centred.XAlign = draw.XCenter
	c.FillText(centred, vg.Point{X: data.Center().X, Y: c.Min.Y - 1.5*leading}, s.xLabel)
	var b bytes.Buffer
	_, _ = canvas.WriteTo(&b) // a buffer does not fail
	return s.finish(b.Bytes())
}

var fontOfEachText = regexp.MustCompile(`font-family:[^;]*;font-variant:[^;]*;|font-(weight|style):normal;`)

// finish names the font once, with fallbacks whose letters are as wide, and adds a title for screen readers.
func (s *sheet) finish(svg []byte) []byte {
	const endOfRoot = `/1999/xlink">`
	root := `/1999/xlink" role="img" font-family="Liberation Sans, Arial, Helvetica, sans-serif">` + "\n<title>" + html.EscapeString(s.title) + "</title>"
	return bytes.Replace(fontOfEachText.ReplaceAll(svg, nil), []byte(endOfRoot), []byte(root), 1)
}

func wrap(paragraph string, style text.Style, width vg.Length) (lines []string) {
	for _, word := range strings.Fields(paragraph) {
		if last := len(lines) - 1; last >= 0 && style.Width(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// legible makes a saved run's text fit one line of a chart, and XML.
func legible(s string) string {
	const longest = 80
	letters := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, s))
	if len(letters) > longest {
		return string(letters[:longest-1]) + "…"
	}
	return string(letters)
}

// conditions says what was run on what.
func conditions(run *bench.Report) string {
	setting := func(key string) string { return legible(run.Settings.Get(key)) }
	parts := []string{legible(run.Machine.CPU), cmp.Or(setting("kernels"), legible(run.Machine.Kernels)) + " kernels"}
	switch threads := setting("threads"); threads {
	case "":
	case "1":
		parts = append(parts, "1 thread")
	default:
		parts = append(parts, threads+" threads")
	}
	if precision := setting("precision"); precision != "" {
		parts = append(parts, precision+" precision")
	}
	sentence := strings.Join(parts, ", ") + "."
	if model := setting("model"); model != "" {
		sentence += fmt.Sprintf(" Model: %s.", model)
	}
	return sentence
}
