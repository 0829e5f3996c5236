package main

import "slices"

const tileParams = "c, a Matrix, b panels, resume int, ahead prefetch"

// arithmetic is how a tile multiplies its lanes.
type arithmetic struct {
	mulAdd multiplyAdd
	// scale, if set, turns the sums into floats, with a and b just past their last step.
	scale func(m *machine, sums []vector, a, b rows)
}

// A multiplyAdd adds the products of w and x to sum.
type multiplyAdd func(m *machine, sum, w, x vector)

func fused(o op) multiplyAdd { return func(m *machine, sum, w, x vector) { m.update(sum, o, w, x) } }

// unfused multiplies two registers before it adds either, which takes no more registers than AVX2 has to spare.
func unfused(multiply, add op) multiplyAdd {
	return func(m *machine, sum, w, x vector) {
		for i := 0; i < len(sum); i += 2 {
			end := min(i+2, len(sum))
			m.update(sum[i:end], add, m.do(multiply, w[i:end], x))
		}
	}
}

// tile multiplies up to six rows by panels of 16 columns:
//
//	for each panel:
//	    sum = resume ? c : 0
//	    for k in 0..a.Cols:  sum[row] += a[row][k] * b[k]
//	    c = sum
func tile(numbers arithmetic) func(*machine) {
	return func(m *machine) {
		eachRowCount(m, func(n int) {
			c, b, cols := m.arg("c_Data_base"), m.arg("b_data_base"), m.arg("c_Cols")
			ahead := newPrefetcher(m)
			for _, panels := range slices.Compact([]int{m.tilePanels, 1}) {
				m.repeat(cols, panels*lanes, func() {
					numbers.tilePanels(m, n, panels, c, b, ahead)
					m.advance(panels*vectorBytes, c)
					m.advanceBy(m.strideArg("b_panelStride"), log2(panels), b)
				})
			}
		})
	}
}

func (numbers arithmetic) tilePanels(m *machine, n, panels int, c, firstPanel *register, ahead prefetcher) {
	sums := make([]vector, n)
	for i := range sums {
		sums[i] = m.zeros(panels)
	}
	resume := func(take func(sum vector, from address)) {
		m.when("resume", 1, 1, func() {
			for i, row := range resultRows(m, c, n) {
				take(sums[i], row)
			}
		})
	}
	if numbers.scale == nil {
		resume(func(sum vector, from address) { m.readInto(sum, from) })
	}
	a := m.rowsFrom(m.arg("a_Data_base"), m.strideArg("a_Stride"), n)
	b := m.rowsFrom(m.copyOf(firstPanel), m.strideArg("b_panelStride"), panels)
	stride, k := m.strideArg("b_stride"), m.arg("a_Cols")
	for _, unroll := range []int{4, 1} {
		m.repeat(k, unroll, func() {
			step := numbers.spreadSteps(m, sums, a, b, stride)
			if m.byLane {
				step = laneSteps(m, sums, a, b, stride, unroll)
			}
			for u := range unroll {
				step(u)
				if u < panels && unroll > 1 { // once for every four steps of each panel
					ahead.next()
				}
			}
			m.advance(4*unroll, a.pointers...)
		})
	}
	if numbers.scale != nil {
		numbers.scale(m, sums, a, b)
		resume(func(sum vector, from address) { m.update(sum, opAdd, m.read(from, panels)) })
	}
	for i, row := range resultRows(m, c, n) {
		m.write(row, sums[i])
	}
}

// spreadSteps returns step u of a tile's loop, for a target that spreads a value as it loads it.
func (numbers arithmetic) spreadSteps(m *machine, sums []vector, a, b rows, stride *register) func(u int) {
	return func(u int) {
		w := readPanels(m, b, 0)
		m.advanceBy(stride, 0, b.pointers...)
		for i, sum := range sums {
			numbers.mulAdd(m, sum, w, m.spread(a.at[i].plus(4*u)))
		}
	}
}

// laneSteps is for a target that multiplies by a lane. A register holds a row's factors for all the steps,
// which leaves only two for the one panel.
func laneSteps(m *machine, sums []vector, a, b rows, stride *register, steps int) func(u int) {
	var factors vector
	if steps > 1 {
		factors = m.readEach(a, 0)
	} else {
		for _, row := range a.at {
			factors = append(factors, m.readLane(row)...)
		}
	}
	return func(u int) {
		weights := m.stream(b.at[0], m.span(1), 1)
		for j := range m.span(1) {
			w := weights()
			for i, sum := range sums {
				m.set(sum[j:j+1], opMulAddLane, u, sum[j:j+1], w, factors[i:i+1])
			}
		}
		m.advanceBy(stride, 0, b.pointers...)
	}
}

// eachRowCount writes body once for every height of tile.
func eachRowCount(m *machine, body func(rows int)) {
	for n := tileRows; n > 0; n-- {
		m.when("c_Rows", n, n, func() { body(n) })
	}
}

func resultRows(m *machine, c *register, n int) []address {
	return m.rowsFrom(m.copyOf(c), m.strideArg("c_Stride"), n).at
}

func readPanels(m *machine, panels rows, offset int) vector {
	var v vector
	for _, a := range panels.at {
		v = append(v, m.read(a.plus(offset), 1)...)
	}
	return v
}

// A prefetcher pulls the next strip of weights from memory while a tile works on this one.
type prefetcher struct {
	m             *machine
	pointer, step *register
}

func newPrefetcher(m *machine) prefetcher {
	return prefetcher{m, m.arg("ahead_data_base"), m.arg("ahead_step")}
}

func (p prefetcher) next() {
	p.m.fetch(at(p.pointer, 0))
	p.m.advanceBy(p.step, 0, p.pointer)
}
