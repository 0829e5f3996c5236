package main

const (
	int8Field       = "tileInt8"
	blockPrefetches = 4 // in the product of one block with one panel
)

// A dot is one instruction set's way to multiply a block of codes.
type dot interface {
	// block returns, for each row and in 32-bit lanes, the block's products with the panels times the
	// block's scale. It hands each row's to add as soon as it can, and calls between 16 times as it goes.
	block(m *machine, a, w rows, between func(), add func(row, first int, v vector))
}

// int8Kernel multiplies up to six rows of codes by a strip of weight codes:
//
//	for each panel:
//	    total = 0
//	    for each block of 64 codes:  total[row] += scale[row][block] * (a[row][block] . w[block])
//	    c[row] = total[row] * unit[row] * columnScale + bias
//
// The totals are exact integers, so every dot gives the same result. They wait in c, which leaves the
// registers to the block's sums.
func int8Kernel(d dot) kernel {
	return kernel{int8Field, "c Matrix, a Codes, w []byte, ahead prefetch", func(m *machine) {
		eachRowCount(m, func(n int) { int8Tile(m, d, n) })
	}}
}

func int8Tile(m *machine, d dot, n int) {
	c := m.rowsFrom(m.arg("c_Data_base"), m.strideArg("c_Stride"), n)
	zero := m.set(m.fresh(1), opZero, 0)
	for _, row := range c.at {
		for offset := 0; offset < 4*strip; offset += m.registerBytes {
			m.write(row.plus(offset), zero)
		}
	}
	ahead, weights := newPrefetcher(m), m.general(opOffset, stripHeader, m.arg("w_base"))
	if m.tilePanels*lanes == strip {
		int8Panels(m, d, c, weights, ahead)
	} else {
		m.repeat(m.arg("c_Cols"), m.tilePanels*lanes, func() {
			int8Panels(m, d, c, weights, ahead)
			m.advance(m.tilePanels*vectorBytes, c.pointers...)
		})
	}
	scaleTotals(m, n)
}

// int8Panels leaves weights at the end of the first of its panels.
func int8Panels(m *machine, d dot, c rows, weights *register, ahead prefetcher) {
	a := m.rowsFrom(m.arg("a_data_base"), m.arg("a_stride"), len(c.at))
	w := m.rowsFrom(weights, m.general(opScale, 10, m.arg("a_blocks")), m.tilePanels)
	m.repeat(m.arg("a_blocks"), 1, func() {
		calls := 0
		between := func() {
			if calls++; calls%(16/blockPrefetches/m.tilePanels) == 0 {
				ahead.next()
			}
		}
		d.block(m, a, w, between, func(row, first int, v vector) {
			for i, r := range v {
				total := c.at[row].plus((first + i) * m.registerBytes)
				m.write(total, m.do(opAddInt, vector{r}, m.readInto(m.fresh(1), total)))
			}
		})
		m.advance(blockBytes, a.pointers...)
		m.advance(strip*lanes, w.pointers...)
	})
}

func scaleTotals(m *machine, n int) {
	c, header, units := resultRows(m, m.arg("c_Data_base"), n), m.arg("w_base"), m.arg("a_units_base")
	for offset := 0; offset < 4*strip; offset += vectorBytes {
		scale, bias := m.read(at(header, offset), 1), m.read(at(header, 4*strip+offset), 1)
		for i, row := range c {
			y := m.mul(m.do(opToFloat, m.read(row.plus(offset), 1)), m.spread(at(units, 4*i)))
			m.write(row.plus(offset), m.add(m.mul(y, scale), bias))
		}
	}
}

// An offsetDot multiplies weights stored as code+128, four codes of a column in each lane. A block's sums
// start from its correction, which takes the 128 out again.
type offsetDot struct {
	accumulate func(m *machine, sum, weights, codes vector)
	scale      op
}

// narrowDot sums in 16-bit halves of a lane, 32 products each. Partial sums may wrap; the norm bound
// makes the final one fit.
var narrowDot = offsetDot{scale: opMulWordPairs, accumulate: func(m *machine, sum, weights, codes vector) {
	for i := range sum {
		m.update(sum[i:i+1], opAddWords, m.do(opMulBytePairs, weights[i:i+1], codes))
	}
}}

var vnniDot = offsetDot{scale: opMulInt, accumulate: func(m *machine, sum, weights, codes vector) {
	m.update(sum, opDotBytes, weights, codes)
}}

func (d offsetDot) block(m *machine, a, w rows, between func(), add func(row, first int, v vector)) {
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
		add(i, 0, m.do(d.scale, sums[i], m.spread(row.plus(strip))))
	}
}
