package main

import "math"

// rotate works on blocks of 64 values, whose quarters are y0 to y3:
//
//	y = hadamard((src - centre) * factor)
//	step = max(max(norm(y0, y1), norm(y2, y3)) * perNorm, max(|y0| + |y1|, |y2| + |y3|) * perPair)
//
// step is the finest quantisation step at which the block's codes keep both bounds. Meanwhile it pulls next
// into the cache.
func rotate(m *machine) {
	steps := m.arg("steps_base")
	pointers := []*register{m.arg("dst_base"), m.arg("src_base"), m.arg("centre_base"), m.arg("factor_base"), m.arg("next_base")}
	m.along("src_len", pointers, []int{strip / lanes}, func(p []address, n int) {
		var y vector
		for offset := 0; offset < n*vectorBytes; offset += vectorBytes {
			m.fetch(p[4].plus(offset))
			centred := m.sub(m.read(p[1].plus(offset), 1), m.read(p[2].plus(offset), 1))
			y = append(y, m.mul(centred, m.read(p[3].plus(offset), 1))...)
		}
		hadamard(m, y)
		m.write(p[0], y)
		var squares, pairs [2]vector
		for half := range 2 {
			a, b := y[m.span(2*half):m.span(2*half+1)], y[m.span(2*half+1):m.span(2*half+2)]
			a, b = m.abs(a), m.abs(b)
			pairs[half] = m.add(a, b)
			squares[half] = m.fold(opAdd, m.add(m.mul(a, a), m.mul(b, b)))
		}
		byNorm := m.mul(m.do(opSqrt, m.do(opMax, squares[0], squares[1])), m.floatArg("perNorm"))
		byPair := m.mul(m.fold(opMax, m.do(opMax, pairs[0], pairs[1])), m.floatArg("perPair"))
		m.writeLane(at(steps, 0), m.do(opMax, byNorm, byPair))
		m.advance(4, steps)
	})
}

// hadamard runs the butterflies (a, b) = (a + b, a - b) at distances 1, 2, 4 and so on.
func hadamard(m *machine, y vector) {
	perRegister := m.registerBytes / 4
	for distance := 1; distance < perRegister; distance *= 2 {
		signs := make([]uint32, perRegister)
		for lane := range signs {
			signs[lane] = math.Float32bits(float32(1 - 2*(lane/distance%2)))
		}
		sign := m.bits(signs...)
		for i := range y {
			y[i] = m.do(opMulAdd, m.doWith(opSwap, distance, y[i:i+1]), y[i:i+1], sign)[0]
		}
	}
	for distance := 1; distance < len(y); distance *= 2 {
		for i := range y {
			if i&distance == 0 {
				a, b := vector{y[i]}, vector{y[i+distance]}
				y[i], y[i+distance] = m.add(a, b)[0], m.sub(a, b)[0]
			}
		}
	}
}

// round turns each block into codes q = round(src * perStep[block]). Byte i of lane j is quarter i's value j,
// so packing needs no shuffles. The word after the scale gets sum(q0, q1) + sum(q2, q3)<<16.
func round(m *machine) {
	codes, perStep := m.arg("codes_base"), m.arg("perStep_base")
	m.along("src_len", []*register{m.arg("src_base")}, []int{strip / lanes}, func(p []address, _ int) {
		var q [4]vector
		scale := m.spread(at(perStep, 0))
		for i := range q {
			q[i] = m.do(opToInt, m.mul(m.read(p[0].plus(i*vectorBytes), 1), scale))
		}
		join := func(low, high vector, shift int) vector {
			return m.do(opAddInt, low, m.doWith(opShiftLeft, shift, high))
		}
		m.writeLane(at(codes, strip+4), m.fold(opAddInt, join(m.do(opAddInt, q[0], q[1]), m.do(opAddInt, q[2], q[3]), 16)))
		// With 128 added to each byte, none borrows from the next.
		packed, offset := join(join(q[0], q[1], 8), join(q[2], q[3], 8), 16), m.bits(0x80808080)
		m.write(at(codes, 0), m.do(opXor, m.do(opAddInt, packed, offset), offset))
		m.advance(blockBytes, codes)
		m.advance(4, perStep)
	})
}
