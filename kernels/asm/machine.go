package main

import (
	"fmt"
	"math"
	"slices"
)

// A vector is a value in registers. One of a single register stands for the same value in every lane,
// beside vectors of any length.
type vector []*register

// A machine records a template's operations for one target.
type machine struct {
	*target
	program
	signature *signature
	labels    int
}

func (m *machine) fresh(registers int) vector {
	v := make(vector, registers)
	for i := range v {
		v[i] = &register{bytes: m.registerBytes}
	}
	return v
}

// span returns the registers that n vectors of 16 lanes take.
func (m *machine) span(n int) int { return n * vectorBytes / m.registerBytes }

// set performs an operation into dst, which is how a value is carried round a loop.
func (m *machine) set(dst vector, o op, immediate int, operands ...vector) vector {
	for i, out := range dst {
		in := make([]*register, len(operands))
		for j, v := range operands {
			in[j] = v[min(i, len(v)-1)]
		}
		if m.overwritesAddend && o.accumulates() && in[0] != out {
			m.set(vector{out}, opMove, 0, vector{in[0]})
			in[0] = out
		}
		m.record(out, in, func() { m.apply(o, immediate, out, in...) })
	}
	return dst
}

func (m *machine) doWith(o op, immediate int, operands ...vector) vector {
	longest := slices.MaxFunc(operands, func(a, b vector) int { return len(a) - len(b) })
	return m.set(m.fresh(len(longest)), o, immediate, operands...)
}

func (m *machine) do(o op, operands ...vector) vector { return m.doWith(o, 0, operands...) }
func (m *machine) add(a, b vector) vector             { return m.do(opAdd, a, b) }
func (m *machine) sub(a, b vector) vector             { return m.do(opSub, a, b) }
func (m *machine) mul(a, b vector) vector             { return m.do(opMul, a, b) }
func (m *machine) abs(a vector) vector                { return m.do(opAnd, a, m.bits(math.MaxInt32)) }
func (m *machine) zeros(n int) vector                 { return m.zeroRegisters(m.span(n)) }
func (m *machine) zeroRegisters(n int) vector         { return m.set(m.fresh(n), opZero, 0) }

// update folds operands into acc.
func (m *machine) update(acc vector, o op, operands ...vector) {
	m.set(acc, o, 0, append([]vector{acc}, operands...)...)
}

func (m *machine) bits(lanes ...uint32) vector {
	v := m.fresh(1)
	m.record(v[0], nil, func() { m.constant(v[0], lanes) })
	return v
}

func (m *machine) number(x float32) vector { return m.bits(math.Float32bits(x)) }

func (m *machine) floatArg(name string) vector {
	v := m.fresh(1)
	m.record(v[0], nil, func() { m.argument(v[0], name, m.signature.offset(name)) })
	return v
}

func (m *machine) readInto(v vector, a address) vector {
	for i, r := range v {
		m.record(r, []*register{a.base, a.index}, func() { m.load(r, a.plus(i*r.bytes)) })
	}
	return v
}

// read loads n vectors.
func (m *machine) read(a address, n int) vector { return m.readInto(m.fresh(m.span(n)), a) }

// readEach loads a register from each row.
func (m *machine) readEach(r rows, offset int) vector {
	v := m.fresh(len(r.at))
	for i, a := range r.at {
		m.readInto(v[i:i+1], a.plus(offset))
	}
	return v
}

// readLane loads four bytes into the first lane of a register.
func (m *machine) readLane(a address) vector {
	v := m.fresh(1)
	m.record(v[0], []*register{a.base, a.index}, func() { m.loadLane(v[0], a) })
	return v
}

// stream hands out the pieces from a onward, of so many registers each. It loads each while the one before is
// in use, which a core that runs in order cannot arrange for itself.
func (m *machine) stream(a address, pieces, registers int) func() vector {
	next := m.readInto(m.fresh(registers), a)
	return func() vector {
		this := next
		if pieces--; pieces > 0 {
			a = a.plus(registers * m.registerBytes)
			next = m.readInto(m.fresh(registers), a)
		}
		return this
	}
}

// spreadInto fills every lane of v with the four bytes at a.
func (m *machine) spreadInto(v vector, a address) vector {
	for _, r := range v {
		m.record(r, []*register{a.base, a.index}, func() { m.splat(r, a) })
	}
	return v
}

func (m *machine) spread(a address) vector { return m.spreadInto(m.fresh(1), a) }

func (m *machine) write(a address, v vector) {
	for i, r := range v {
		m.record(nil, []*register{r, a.base, a.index}, func() { m.store(r, a.plus(i*r.bytes)) })
	}
}

func (m *machine) writeLane(a address, v vector) {
	m.record(nil, []*register{v[0], a.base, a.index}, func() { m.storeLane(v[0], a) })
}

func (m *machine) fetch(a address) {
	m.record(nil, []*register{a.base, a.index}, func() { m.prefetch(a) })
}

// fold combines all lanes of v by halves, and returns the result in every lane.
func (m *machine) fold(o op, v vector) vector {
	for len(v) > 1 {
		v = m.do(o, v[:len(v)/2], v[len(v)/2:])
	}
	for distance := m.registerBytes / 8; distance > 0; distance /= 2 {
		v = m.do(o, v, m.doWith(opSwap, distance, v))
	}
	return v
}

// polynomial evaluates c[0] + c[1]x + ... by Horner's rule.
func (m *machine) polynomial(x vector, c ...float32) vector {
	y := m.number(c[len(c)-1])
	for _, next := range slices.Backward(c[:len(c)-1]) {
		y = m.do(opMulAdd, m.number(next), y, x)
	}
	return y
}

func (m *machine) newLabel(kind string) string {
	m.labels++
	return fmt.Sprint(kind, m.labels)
}
