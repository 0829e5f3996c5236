package main

import (
	"fmt"
	"strings"
)

// This file encodes the A64 instructions that the kernels use, since Go's assembler lacks most of them.

type (
	vreg uint32 // a vector register
	xreg uint32 // a general register
)

// An instruction is a word of machine code, and the same in Arm's syntax.
type instruction struct {
	word uint32
	text string
}

// A form is an instruction on vector registers. In its text, D, N and M stand for their numbers and I for an
// immediate, which the function, if there is one, turns into bits.
type form struct {
	word      uint32
	text      string
	immediate func(int) uint32
}

func (f form) on(immediate int, d vreg, sources ...vreg) instruction {
	names := []string{"D", fmt.Sprint(d), "I", fmt.Sprint(immediate)}
	word := f.word | uint32(d)
	for i, r := range sources {
		names = append(names, "NM"[i:i+1], fmt.Sprint(r))
		word |= uint32(r) << (5 + 11*i)
	}
	if f.immediate != nil {
		word |= f.immediate(immediate)
	}
	return instruction{word, strings.NewReplacer(names...).Replace(f.text)}
}

func three(word uint32, name, shape string) form {
	return form{word: word, text: fmt.Sprintf("%s vD.%s, vN.%[2]s, vM.%[2]s", name, shape)}
}

func plain(word uint32, text string) form { return form{word: word, text: text} }

func byLane(word uint32, text string) form {
	return form{word, text, func(lane int) uint32 { return field(lane, 1, 2)&1<<21 | uint32(lane)>>1<<11 }}
}

// field returns value/unit, which must be whole and fit in the bits.
func field(value, unit, bits int) uint32 {
	if value < 0 || value%unit != 0 || value/unit >= 1<<bits {
		panic(fmt.Sprintf("%d is not a %d-bit count of %d", value, bits, unit))
	}
	return uint32(value / unit)
}

// A transfer is a load or a store of size bytes a register.
type transfer struct {
	word       uint32
	name       string // with the letter of its register
	size       int
	pairedWord uint32 // of the instruction for two registers, if one is used
}

var (
	loadVector  = transfer{0x3dc00000, "ldr q", 16, 0xad400000}
	storeVector = transfer{0x3d800000, "str q", 16, 0xad000000}
	loadSingle  = transfer{0xbd400000, "ldr s", 4, 0}
	storeSingle = transfer{0xbd000000, "str s", 4, 0}
)

// pairReach is the number of bits in a paired transfer's offset, less the sign.
const pairReach = 6

func (t transfer) one(r vreg, base xreg, offset int) instruction {
	if offset < 1<<8 { // no slower on any core, and LLVM's model of the N1 charges the scaled form double
		const scaled = 1 << 24
		return instruction{
			t.word&^scaled | field(offset, 1, 8)<<12 | uint32(base)<<5 | uint32(r),
			fmt.Sprintf("%su%s%d, [x%d, #%d]", t.name[:2], t.name[2:], r, base, offset),
		}
	}
	return instruction{t.word | field(offset, t.size, 12)<<10 | uint32(base)<<5 | uint32(r), fmt.Sprintf("%s%d, [x%d, #%d]", t.name, r, base, offset)}
}

func (t transfer) pair(r, next vreg, base xreg, offset int) instruction {
	return instruction{
		t.pairedWord | field(offset, t.size, pairReach)<<15 | uint32(next)<<10 | uint32(base)<<5 | uint32(r),
		fmt.Sprintf("%sp q%d, q%d, [x%d, #%d]", t.name[:2], r, next, base, offset),
	}
}

func loadReplicated(r vreg, base xreg) instruction {
	return instruction{0x4d40c800 | uint32(base)<<5 | uint32(r), fmt.Sprintf("ld1r {v%d.4s}, [x%d]", r, base)}
}

func prefetchToL2(base xreg, offset int) instruction {
	return instruction{0xf9800002 | field(offset, 8, 12)<<10 | uint32(base)<<5, fmt.Sprintf("prfm pldl2keep, [x%d, #%d]", base, offset)}
}

func addImmediate(d, n xreg, value int) instruction {
	word, name := uint32(0x91000000), "add"
	if value < 0 {
		word, name, value = 0xd1000000, "sub", -value
	}
	return instruction{word | field(value, 1, 12)<<10 | uint32(n)<<5 | uint32(d), fmt.Sprintf("%s x%d, x%d, #%d", name, d, n, value)}
}

func addShifted(d, n, m xreg, shift int) instruction {
	return instruction{
		0x8b000000 | uint32(m)<<16 | field(shift, 1, 6)<<10 | uint32(n)<<5 | uint32(d),
		fmt.Sprintf("add x%d, x%d, x%d, lsl #%d", d, n, m, shift),
	}
}

func shiftLeft(d, n xreg, shift int) instruction {
	return instruction{
		0xd3400000 | uint32(-shift)&63<<16 | field(63-shift, 1, 6)<<10 | uint32(n)<<5 | uint32(d),
		fmt.Sprintf("lsl x%d, x%d, #%d", d, n, shift),
	}
}

func compare(n xreg, value int) instruction {
	return instruction{0xf100001f | field(value, 1, 12)<<10 | uint32(n)<<5, fmt.Sprintf("cmp x%d, #%d", n, value)}
}
