package chart

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"

	"github.com/layago/laya-go/bench"
)

// fromZero gives an axis round ticks from zero to at least top.
func fromZero(axis *plot.Axis, top float64) {
	step := smallest
	for i := 0; step*8 < top; i++ {
		step *= []float64{2, 2.5, 2}[i%3] // 1, 2, 5, 10
	}
	var ticks plot.ConstantTicks
	for i := range int(top/step) + 2 {
		ticks = append(ticks, tick(float64(i)*step))
	}
	axis.Min, axis.Max, axis.Tick.Marker = 0, ticks[len(ticks)-1].Value, ticks
}

// logarithmic gives an axis ticks at the powers of ten, and at 2 and 5 times them if there is room.
func logarithmic(axis *plot.Axis, low, high float64) {
	multiples := []float64{1, 2, 5}
	if high/low > 1e4 {
		multiples = multiples[:1]
	}
	var ticks plot.ConstantTicks
	for power := int(math.Floor(math.Log10(low))); math.Pow10(power) <= high; power++ {
		for _, multiple := range multiples {
			if value := multiple * math.Pow10(power); value >= low && value <= high {
				ticks = append(ticks, tick(value))
			}
		}
	}
	axis.Scale, axis.Min, axis.Max, axis.Tick.Marker = plot.LogScale{}, low, high, ticks
}

// apart reports whether two ticks' labels have room on a logarithmic axis whose ends have that ratio.
func apart(low, high, ratio float64) bool { return math.Log(high/low) > math.Log(ratio)/15 }

func tick(value float64) plot.Tick {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 6, 64), 64) // 0.30000000000000004 is 0.3
	if value >= 1 && value == math.Trunc(value) {
		return plot.Tick{Value: value, Label: Number(value)}
	}
	return plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'f', -1, 64)}
}

// Number is [bench.Number] with commas between the thousands, for text that only people read.
func Number(x float64) string {
	text := bench.Number(x)
	if x < 1000 || x >= largest {
		return text
	}
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}
