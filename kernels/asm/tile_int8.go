package main

import "math/bits"

const (
	int8Field       = "tileInt8"
	blockSteps      = 16
	blockPrefetches = 16 // in the product of one block with a whole strip
)

// A dot is one instruction set's way to multiply blocks of codes.
type dot interface {
	shape(m *machine) dotShape
	// begin starts the totals of c's next columns at zero. finish leaves them in c, as 32-bit integers.
	begin(m *machine, c rows) (block blockFunc, finish func())
	// bare adds products of a and b to sums, with the instructions of a block's inner loop and no others.
	bare(m *machine, sums, a, b vector)
}

type dotShape struct {
	width        int // columns of a panel, as in the set's Layout
	panels       int // multiplied at once
	rowsTogether int // whose codes are interleaved
}

// A blockFunc adds to the totals one block's products with the panels, times the block's scale. It calls
// between blockSteps times as it goes.
type blockFunc func(a, w rows, between func())

// int8Kernel multiplies up to six rows of codes by a strip of weight codes:
//
//	for each panel:
//	    total = 0
//	    for each block of 64 codes:  total[row] += scale[row][block] * (a[row][block] . w[block])
//	    c[row] = total[row] * unit[row] * columnScale + bias
//
// The totals are exact integers, so every dot gives the same result.
func int8Kernel(d dot) kernel {
	return kernel{int8Field, "c Matrix, a Codes, w []byte, ahead prefetch", func(m *machine) {
		eachRowCount(m, func(n int) { int8Tile(m, d, n) })
	}}
}

func int8Tile(m *machine, d dot, n int) {
	c := m.rowsFrom(m.arg("c_Data_base"), m.strideArg("c_Stride"), n)
	ahead, weights := newPrefetcher(m), m.general(opOffset, stripHeader, m.arg("w_base"))
	if columns := d.shape(m).panels * d.shape(m).width; columns == strip {
		int8Panels(m, d, c, weights, ahead)
	} else {
		m.repeat(m.arg("c_Cols"), columns, func() {
			int8Panels(m, d, c, weights, ahead)
			m.advance(4*columns, c.pointers...)
		})
	}
	scaleTotals(m, n)
}

// int8Panels leaves weights at the end of the first of its panels.
func int8Panels(m *machine, d dot, c rows, weights *register, ahead prefetcher) {
	s := d.shape(m)
	block, finish := d.begin(m, c)
	codes, stride := m.arg("a_data_base"), m.arg("a_stride")
	if s.rowsTogether > 1 {
		stride = m.general(opScale, log2(s.rowsTogether), stride)
	}
	a := m.rowsFrom(codes, stride, (len(c.at)+s.rowsTogether-1)/s.rowsTogether)
	w := m.rowsFrom(weights, m.general(opScale, log2(strip*s.width), m.arg("a_blocks")), s.panels)
	m.repeat(m.arg("a_blocks"), 1, func() {
		calls, prefetches := 0, blockPrefetches*s.panels*s.width/strip
		block(a, w, func() {
			if calls++; calls%(blockSteps/prefetches) == 0 {
				ahead.next()
			}
		})
		m.advance(s.rowsTogether*blockBytes, a.pointers...)
		m.advance(strip*s.width, w.pointers...)
	})
	finish()
}

func log2(power int) int { return bits.TrailingZeros(uint(power)) }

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
