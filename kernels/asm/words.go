package main

import "slices"

const (
	int16Field = "tileInt16"
	// wordNorm is the norm of a block's 16-bit codes before rounding, which adds at most 12.
	wordNorm = 32750
)

// wordKernels turn rows of stored numbers into blocks of 16-bit codes.
func wordKernels() []kernel {
	const params = "dst Matrix, src []byte, stride, k int"
	return []kernel{
		{"wordsF32", params, words(4, opMove)},
		{"wordsF16", params, words(2, opWidenF16)},
		{"wordsBF16", params, words(2, opWidenBF16)},
	}
}

// words works on rows of k values, each of size bytes:
//
//	step = norm(row) / wordNorm
//	dst = round(row / step) as k/2 lanes, and then a vector of step
//
// Of every 32 values, a lane holds j and j+16, so packing needs no shuffles.
func words(size int, widen op) func(*machine) {
	return func(m *machine) {
		eachRow := func(body func(src, dst, step *register)) {
			src := m.arg("src_base")
			m.eachRow(func(row []*register) {
				body(m.copyOf(src), m.copyOf(row[0]), m.general(opIndex, 1, row[0], m.arg("k")))
				m.advanceBy(m.arg("stride"), 0, src)
			}, "dst")
		}
		eachTwoVectors := func(src *register, body func(x vector)) {
			m.repeat(m.arg("k"), 2*lanes, func() {
				body(readWidened(m, at(src, 0), 2, size, widen))
				m.advance(2*lanes*size, src)
			})
		}
		// All steps come first, so that no row's rounding waits for its square root.
		eachRow(func(src, _, step *register) {
			squares := m.zeros(2)
			eachTwoVectors(src, func(x vector) { m.update(squares, opMulAdd, x, x) })
			// The addend covers squares that underflow.
			norm := m.do(opSqrt, m.add(m.fold(opAdd, squares), m.number(0x1p-100)))
			m.write(at(step, 0), slices.Repeat(m.mul(norm, m.number(1.0/wordNorm)), m.span(1)))
		})
		// A sum with 1.5 * 2^23 has the rounded integer in its low bits.
		rounder, low := m.number(0x1.8p23), m.bits(0xffff)
		eachRow(func(src, dst, step *register) {
			perStep := m.do(opDiv, m.number(1), m.spread(at(step, 0)))
			eachTwoVectors(src, func(x vector) {
				codes := m.do(opMulAdd, rounder, x, perStep)
				m.write(at(dst, 0), m.do(opXor, m.do(opAnd, codes[:m.span(1)], low), m.doWith(opShiftLeft, 16, codes[m.span(1):])))
				m.advance(vectorBytes, dst)
			})
		})
	}
}

func readWidened(m *machine, a address, vectors, size int, widen op) vector {
	if widen == opMove {
		return m.read(a, vectors)
	}
	stored := make(vector, m.span(vectors))
	for i := range stored {
		stored[i] = &register{bytes: m.registerBytes * size / 4}
	}
	return m.do(widen, m.readInto(stored, a))
}

// wordTile multiplies blocks that words wrote. Their norms keep each sum under 2^30.
//
//	c = (resume ? c : 0) + float(sum of a[row][k] * b[k]) * b's step * a's step
func wordTile(mulAdd multiplyAdd) kernel {
	return kernel{int16Field, tileParams, tile(arithmetic{mulAdd: mulAdd, scale: func(m *machine, sums []vector, a, b rows) {
		steps := readPanels(m, b, 0)
		for i, sum := range sums {
			m.update(sum, opToFloat)
			m.update(sum, opMul, steps)
			m.update(sum, opMul, m.spread(a.at[i]))
		}
	}})}
}
