package main

// The dots of arm64 multiply signed codes by signed weights. Their panels are narrow enough for the totals to
// stay in registers, since a store takes a slot in the vector pipes.

// A wideningDot is for cores with no dot product. A register holds 16 codes of one of four columns. Products
// are summed in 16-bit lanes, none of which mixes the two groups of the norm bound.
type wideningDot struct{}

func (wideningDot) shape(*machine) dotShape { return dotShape{width: 4, panels: 1, rowsTogether: 1} }

func (wideningDot) bare(m *machine, sums, a, b vector) { m.update(sums, opMulAddBytes, a, b) }

func (wideningDot) begin(m *machine, c rows) (blockFunc, func()) {
	const columns, runs = 4, strip / 16
	totals := m.zeroRegisters(len(c.at))
	block := func(a, w rows, between func()) {
		var weights [runs]vector
		for i, row := range a.at {
			var sums vector
			codes := m.stream(row, runs, 1)
			for run := range runs {
				x := codes()
				if i == 0 {
					weights[run] = m.readInto(m.fresh(columns), w.at[0].plus(16*columns*run))
				}
				if run == 0 {
					sums = m.do(opMulBytes, weights[run], x)
				} else {
					m.set(sums, opMulAddBytes, 0, sums, weights[run], x)
				}
				m.set(sums, opMulAddBytes, 1, sums, weights[run], x)
			}
			scale := m.readLane(row.plus(strip))
			halves := m.do(opWidenPairs, m.do(opAddWordPairs, vector{sums[0], sums[2]}, vector{sums[1], sums[3]}))
			m.update(totals[i:i+1], opMulAddIntLane, m.do(opAddIntPairs, halves[:1], halves[1:]), scale)
		}
		for range blockSteps {
			between()
		}
	}
	return block, func() {
		for i, row := range c.at {
			m.write(row, totals[i:i+1])
		}
	}
}

// A pairedDot reads two rows that are interleaved by eight bytes, and panels of eight columns. It uses SDOT,
// or as a matrix SMMLA, whose register of sums is two rows by two columns.
//
// The sums run on through all blocks, which saves clearing them. In place of a block's correction is its
// scale less the next block's, and summing by parts gives the same total, modulo 2^32:
//
//	sum(scale[b] * product[b]) = sum((scale[b] - scale[b+1]) * (product[0] + ... + product[b]))
type pairedDot struct{ matrix bool }

func (pairedDot) shape(*machine) dotShape { return dotShape{width: 8, panels: 1, rowsTogether: 2} }

func (d pairedDot) bare(m *machine, sums, a, b vector) {
	if d.matrix {
		m.update(sums, opDotMatrix, a, b)
	} else {
		m.update(sums, opDotLane, a, b)
	}
}

func (d pairedDot) begin(m *machine, c rows) (blockFunc, func()) {
	// A pair of rows has four registers: two for each row, or as a matrix one for each two columns.
	registers := 2 * len(c.at)
	if d.matrix {
		registers += registers % 4
	}
	sums, totals := m.zeroRegisters(registers), m.zeroRegisters(registers)
	block := func(a, w rows, between func()) {
		weights := m.stream(w.at[0], 2*strip/8, 2)
		for step := range strip / 8 {
			codes := m.readEach(a, 16*step)
			for half := range 2 {
				d.multiply(m, sums, codes, weights(), half)
				between()
			}
		}
		for pair, row := range a.at {
			differences := m.readInto(m.fresh(1), row.plus(2*strip))
			if d.matrix {
				differences = m.do(opOddLanes, differences)
			}
			for i := 4 * pair; i < min(4*pair+4, registers); i++ {
				if total, sum := totals[i:i+1], sums[i:i+1]; d.matrix {
					m.update(total, opMulAddInt, sum, differences)
				} else {
					m.set(total, opMulAddIntLane, i&2+1, total, sum, differences)
				}
			}
		}
	}
	return block, func() {
		for i, row := range c.at {
			if d.matrix {
				t := totals[i/2*4:]
				m.write(row, m.doWith([]op{opZipLow, opZipHigh}[i%2], 8, vector{t[0], t[2]}, vector{t[1], t[3]}))
			} else {
				m.write(row, totals[2*i:2*i+2])
			}
		}
	}
}

// multiply takes half of the weights for eight codes: four codes of all columns, or as a matrix all codes of
// four columns.
func (d pairedDot) multiply(m *machine, sums, codes, weights vector, half int) {
	if d.matrix {
		for pair := range codes {
			m.update(sums[4*pair+2*half:][:2], opDotMatrix, codes[pair:pair+1], weights)
		}
		return
	}
	for row := range len(sums) / 2 {
		sum := sums[2*row:][:2]
		m.set(sum, opDotLane, row%2*2+half, sum, weights, codes[row/2:][:1])
	}
}
