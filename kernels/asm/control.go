package main

// This file has the machine's general registers: pointers, counters, loops and branches.

func (m *machine) arg(name string) *register {
	r := &register{}
	m.record(r, nil, func() { m.argument(r, name, m.signature.offset(name)) })
	return r
}

func (m *machine) general(o op, immediate int, in ...*register) *register {
	r := &register{}
	m.record(r, in, func() { m.apply(o, immediate, r, in...) })
	return r
}

func (m *machine) copyOf(r *register) *register { return m.general(opOffset, 0, r) }

// strideArg returns in bytes an argument that counts float32s.
func (m *machine) strideArg(name string) *register { return m.general(opScale, 2, m.arg(name)) }

func (m *machine) advance(bytes int, pointers ...*register) {
	for _, r := range pointers {
		m.set(vector{r}, opOffset, bytes, vector{r})
	}
}

// advanceBy moves pointers by stride<<shift bytes.
func (m *machine) advanceBy(stride *register, shift int, pointers ...*register) {
	for _, r := range pointers {
		m.set(vector{r}, opIndex, shift, vector{r}, vector{stride})
	}
}

func (m *machine) place(label string) { m.record(nil, nil, func() { m.label(label) }) }

func (m *machine) jumpIf(r *register, c condition, value int, label string) {
	m.record(nil, []*register{r}, func() { m.branch(r, c, value, label) })
}

// repeat is: for ; count >= by; count -= by { body() }.
func (m *machine) repeat(count *register, by int, body func()) {
	top, done := m.newLabel("loop"), m.newLabel("done")
	m.jumpIf(count, below, by, done)
	first := len(m.steps)
	m.place(top)
	body()
	m.advance(-by, count)
	m.jumpIf(count, atLeast, by, top)
	m.loops = append(m.loops, [2]int{first, len(m.steps)})
	m.place(done)
}

// when is: if low <= argument && argument <= high { body() }.
func (m *machine) when(argument string, low, high int, body func()) {
	skip, r := m.newLabel("skip"), m.arg(argument)
	m.jumpIf(r, below, low, skip)
	m.jumpIf(r, atLeast, high+1, skip)
	body()
	m.place(skip)
}

// rows addresses equally spaced rows with as few pointers as the target allows.
type rows struct {
	at       []address
	pointers []*register
}

// rowsFrom addresses n rows from first, which becomes the first of the pointers.
func (m *machine) rowsFrom(first, stride *register, n int) rows {
	r := rows{pointers: []*register{first}}
	for i := range n {
		base := r.pointers[len(r.pointers)-1]
		if i > 0 && i%m.indexed == 0 {
			base = m.general(opIndex, 0, base, stride)
			if m.indexed == 3 {
				m.advanceBy(stride, 1, base)
			}
			r.pointers = append(r.pointers, base)
		}
		a := at(base, 0)
		if i%m.indexed > 0 {
			a.index, a.scale = stride, i%m.indexed
		}
		r.at = append(r.at, a)
	}
	return r
}

// eachRow runs body on the start of every row of the Matrix arguments named. The first gives the row count.
func (m *machine) eachRow(body func(row []*register), matrices ...string) {
	row := make([]*register, len(matrices))
	for i, name := range matrices {
		row[i] = m.arg(name + "_Data_base")
	}
	m.repeat(m.arg(matrices[0]+"_Rows"), 1, func() {
		body(row)
		for i, name := range matrices {
			m.advanceBy(m.arg(name+"_Stride"), 2, row[i])
		}
	})
}

// along walks copies of the pointers over as many float32s as the argument counts: widths[0] vectors at a
// time while they last, then the next width.
func (m *machine) along(count string, pointers []*register, widths []int, body func(p []address, n int)) {
	walkers, p := make([]*register, len(pointers)), make([]address, len(pointers))
	for i, r := range pointers {
		walkers[i] = m.copyOf(r)
		p[i] = at(walkers[i], 0)
	}
	left := m.arg(count)
	for _, n := range widths {
		m.repeat(left, n*lanes, func() {
			body(p, n)
			m.advance(n*vectorBytes, walkers...)
		})
	}
}
