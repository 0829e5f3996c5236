package main

import (
	"math"
	"slices"
)

// norm is LayerNorm on each row: dst = (src - mean) / sqrt(variance + epsilon) * gain + bias.
// share is 1/columns. The variance is taken about the mean, since single channels reach 33,000.
func norm(m *machine) {
	const chains = strip / lanes // independent sums, to hide the latency of adding
	sumOver := func(row []*register, add func(sum, x vector)) vector {
		sum := m.zeros(chains)
		m.along("dst_Cols", row, []int{chains}, func(p []address, _ int) {
			for i := range chains {
				add(sum[m.span(i):m.span(i+1)], m.read(p[0].plus(i*vectorBytes), 1))
			}
		})
		return m.mul(m.fold(opAdd, sum), m.floatArg("share"))
	}
	m.eachRow(func(row []*register) {
		mean := sumOver(row[1:], func(sum, x vector) { m.update(sum, opAdd, x) })
		variance := sumOver(row[1:], func(sum, x vector) {
			centred := m.sub(x, mean)
			m.update(sum, opMulAdd, centred, centred)
		})
		scale := m.do(opDiv, m.number(1), m.do(opSqrt, m.add(variance, m.floatArg("epsilon"))))
		pointers := []*register{row[0], row[1], m.arg("gain_base"), m.arg("bias_base")}
		m.along("dst_Cols", pointers, []int{1}, func(p []address, n int) {
			y := m.mul(m.sub(m.read(p[1], n), mean), scale)
			m.write(p[0], m.do(opMulAdd, m.read(p[3], n), y, m.read(p[2], n)))
		})
	}, "dst", "src")
}

// softmax replaces each row by softmax(row * scale). Weights under 2^-64 of the largest become exactly
// zero: masked keys must, and denormals would slow the product that follows. Each lane is summed in order,
// so whole vectors of masked keys at either end leave the result's bits alone.
func softmax(m *machine) {
	const floor = -64
	widths := slices.Compact([]int{min(m.batch, m.vectorRegisters/m.span(8)), 1}) // its sums take registers too
	combine := func(acc vector, o op, x vector) {
		for i := 0; i < len(x); i += len(acc) {
			m.update(acc, o, x[i:i+len(acc)])
		}
	}
	m.eachRow(func(row []*register) {
		largest := m.read(at(row[0], 0), 1)
		m.along("x_Cols", row, widths, func(p []address, n int) { combine(largest, opMax, m.read(p[0], n)) })
		top, sum := m.fold(opMax, largest), m.zeros(1)
		scale := m.mul(m.floatArg("scale"), m.number(math.Log2E))
		m.along("x_Cols", row, widths, func(p []address, n int) {
			exponent := m.do(opMax, m.number(floor), m.mul(m.sub(m.read(p[0], n), top), scale))
			weight := m.sub(exp2(m, exponent), m.number(0x1p-64))
			m.write(p[0], weight)
			combine(sum, opAdd, weight)
		})
		share := m.do(opDiv, m.number(1), m.fold(opAdd, sum))
		m.along("x_Cols", row, widths, func(p []address, n int) { m.write(p[0], m.mul(m.read(p[0], n), share)) })
	}, "x")
}
