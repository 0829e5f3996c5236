package main

import (
	"errors"
	"slices"
)

// A register is virtual until its program is allocated.
type register struct {
	bytes       int // 0 for a general register
	number      int // among the target's usable registers of its kind
	first, last int // the steps between which it is live
}

type step struct {
	out  *register
	in   []*register
	emit func()
}

// A program is a kernel's instructions in order. It has its own allocator because avo's knows only x86,
// and hands an AVX2 kernel registers that only AVX-512 has.
type program struct {
	steps []step
	loops [][2]int // first and last step, inner loops first
}

// record adds an instruction. out takes the register of the first of in that dies here, if any does.
func (p *program) record(out *register, in []*register, emit func()) {
	p.steps = append(p.steps, step{out, slices.DeleteFunc(slices.Clone(in), func(r *register) bool { return r == nil }), emit})
}

func (p *program) measureLives() []*register {
	var all []*register
	seen := map[*register]bool{nil: true}
	for i, s := range p.steps {
		for _, r := range append([]*register{s.out}, s.in...) {
			if !seen[r] {
				seen[r], r.first, all = true, i, append(all, r)
			}
			if r != nil {
				r.last = i
			}
		}
	}
	for _, loop := range p.loops {
		for _, r := range all {
			if r.first < loop[0] && r.last >= loop[0] {
				r.last = max(r.last, loop[1])
			}
		}
	}
	return all
}

// allocate numbers the registers by linear scan. A kernel that would spill is refused.
func (p *program) allocate(generals, vectors int) error {
	holders := map[bool][]*register{false: make([]*register, generals), true: make([]*register, vectors)}
	for _, r := range p.measureLives() {
		bank := holders[r.bytes > 0]
		free := func(holder *register) bool { return holder == nil || holder.last <= r.first }
		r.number = slices.IndexFunc(bank, free)
		for _, source := range slices.Backward(p.steps[r.first].in) {
			if source != r && (source.bytes > 0) == (r.bytes > 0) && free(source) {
				r.number = source.number
			}
		}
		if r.number < 0 {
			return errors.New("out of registers")
		}
		bank[r.number] = r
	}
	return nil
}
