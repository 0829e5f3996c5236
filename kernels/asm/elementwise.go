package main

import "slices"

const elementwiseParams = "dst, a, b Matrix"

// elementwise is dst = o(b, f(a)). f may read a again, in place of holding it in registers.
func elementwise(f func(m *machine, a func() vector) vector, o op) func(*machine) {
	return func(m *machine) {
		m.eachRow(func(row []*register) {
			m.along("dst_Cols", row, slices.Compact([]int{m.batch, 1}), func(p []address, n int) {
				y := f(m, func() vector { return m.read(p[1], n) })
				m.write(p[0], m.do(o, m.read(p[2], n), y))
			})
		}, "dst", "a", "b")
	}
}

func unchanged(_ *machine, x func() vector) vector { return x() }

// exp2 is 2^x for x in [-126, 0]: a minimax polynomial on the fraction (relative error 1e-7), with the
// integer part added to its exponent.
func exp2(m *machine, x vector) vector {
	const rounder = 3 << 22 // adding it leaves the nearest integer in the low bits
	whole := m.add(x, m.number(rounder))
	fraction := m.sub(x, m.sub(whole, m.number(rounder)))
	y := m.polynomial(fraction, 1, 0.69314700, 0.24022242, 0.055507336, 0.0096715167, 0.0013264739)
	return m.do(opAddInt, y, m.doWith(opShiftLeft, 23, whole))
}

// gelu is x*Phi(x) = max(x, 0) - |x|*Phi(-|x|). The tail Phi(-t) is 2 to a minimax polynomial in t, which
// keeps the whole within 3e-7 of the erf form. Past 6 the tail is below that.
func gelu(m *machine, x func() vector) vector {
	t := func() vector { return m.do(opMin, m.abs(x()), m.number(6)) }
	tail := exp2(m, m.polynomial(t(), -1, -1.1511219, -0.45904151, -0.053027678, 0.0078235213, -0.00068934943, 0.000023862907))
	return m.do(opMulSub, m.do(opMax, m.number(0), x()), t(), tail)
}

// rope turns each pair (x[i], x[i+32]) of a head by the angle whose cosine is table[i] and sine table[i+32].
func rope(m *machine) {
	const half = 2 * strip // bytes
	m.eachRow(func(row []*register) {
		for offset := 0; offset < half; offset += vectorBytes {
			x, table := at(row[0], offset), at(row[1], offset)
			low, high := m.read(x, 1), m.read(x.plus(half), 1)
			cos, sin := m.read(table, 1), m.read(table.plus(half), 1)
			m.write(x, m.do(opMulSub, m.mul(low, cos), high, sin))
			m.write(x.plus(half), m.do(opMulAdd, m.mul(high, cos), low, sin))
		}
	}, "x", "table")
}
