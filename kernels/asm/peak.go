package main

import "slices"

const (
	peakInt8Field = "peakInt8"
	readStreams   = 4
	readAhead     = 1024 // bytes
)

// peakKernel does nothing but multiply, in registers, to show the most that a tile could reach:
//
//	for turns times, and a few times over:  sums += x * x
//
// It has enough sums to hide the latency of any core's multiply.
func peakKernel(field string, accumulate func(m *machine, sums, a, b vector)) kernel {
	return kernel{field, "sums, x []float32, turns int", func(m *machine) {
		x := at(m.arg("x_base"), 0)
		a, b := m.readInto(m.fresh(1), x), m.readInto(m.fresh(1), x.plus(vectorBytes))
		sums := m.zeroRegisters(m.vectorRegisters * 3 / 4)
		m.repeat(m.arg("turns"), 1, func() {
			for range 4 {
				accumulate(m, sums, slices.Repeat(a, len(sums)), b)
			}
		})
		m.write(at(m.arg("sums_base"), 0), sums)
	}}
}

// int8Kernels are a dot's tile and its peak.
func int8Kernels(d dot) []kernel {
	return []kernel{int8Kernel(d), peakKernel(peakInt8Field, d.bare)}
}

// read sets sum to the exclusive or of all vectors of x, which has readStreams rows. A core keeps more reads
// in flight on several streams than on one.
func read(m *machine) {
	x, sum := m.rowsFrom(m.arg("x_Data_base"), m.strideArg("x_Stride"), readStreams), m.zeros(1)
	m.repeat(m.arg("x_Cols"), lanes, func() {
		for _, row := range x.at {
			m.fetch(row.plus(readAhead))
			m.update(sum, opXor, m.read(row, 1))
		}
		m.advance(vectorBytes, x.pointers...)
	})
	m.write(at(m.arg("sum_base"), 0), sum)
}
