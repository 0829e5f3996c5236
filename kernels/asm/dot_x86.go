package main

import "slices"

// An offsetDot multiplies weights stored as code+128, four codes of a column in each lane. A block's sums
// start from its correction, which takes the 128 out again.
type offsetDot struct {
	accumulate multiplyAdd
	scale      op
}

// narrowDot sums in 16-bit halves of a lane, 32 products each. Partial sums may wrap; the norm bound
// makes the final one fit.
var narrowDot = offsetDot{scale: opMulWordPairs, accumulate: unfused(opMulBytePairs, opAddWords)}

var vnniDot = offsetDot{scale: opMulInt, accumulate: fused(opDotBytes)}

func (offsetDot) shape(m *machine) dotShape {
	return dotShape{width: lanes, panels: m.tilePanels, rowsTogether: 1}
}

func (d offsetDot) bare(m *machine, sums, a, b vector) { d.accumulate(m, sums, a, b) }

// begin keeps the totals in c, which leaves the registers to a block's sums.
func (d offsetDot) begin(m *machine, c rows) (blockFunc, func()) {
	zero := m.zeroRegisters(1)
	for _, row := range c.at {
		m.write(row, slices.Repeat(zero, m.span(m.tilePanels)))
	}
	return func(a, w rows, between func()) { d.block(m, c, a, w, between) }, func() {}
}

func (d offsetDot) block(m *machine, c, a, w rows, between func()) {
	sums := make([]vector, len(a.at))
	for i, row := range a.at {
		sums[i] = m.spreadInto(m.fresh(m.span(len(w.at))), row.plus(strip+4))
	}
	for quad := range strip / 4 {
		weights := readPanels(m, w, quad*vectorBytes)
		for i, row := range a.at {
			d.accumulate(m, sums[i], weights, m.spread(row.plus(4*quad)))
		}
		between()
	}
	for i, row := range a.at {
		for j, r := range m.do(d.scale, sums[i], m.spread(row.plus(strip))) {
			total := c.at[i].plus(j * m.registerBytes)
			m.write(total, m.do(opAddInt, vector{r}, m.readInto(m.fresh(1), total)))
		}
	}
}
