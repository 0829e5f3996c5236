package main

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// R18 is Apple's and Windows', R27 is the Go assembler's, R28 holds the goroutine, R29 the frame and R30 the
// return address. The linker may use R16 and R17 only at a call, and kernels make none.
var neonGenerals = []xreg{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 19, 20, 21, 22, 23, 24, 25, 26}

const (
	scratch      xreg = 16
	constantPool xreg = 17
)

func neonFiles() []file {
	newTarget := func(suffix string) *target {
		return &target{
			assembler: &neon{constantAt: map[*register]int{}}, name: strings.ToLower(suffix), suffix: suffix, registerBytes: 16,
			vectorRegisters: 32, generalRegisters: len(neonGenerals), indexed: 1, tilePanels: 1, batch: 1,
			byLane: true, overwritesAddend: true,
		}
	}
	return []file{
		{newTarget("NEON"), append(vectorKernels(), int8Kernels(wideningDot{})...)},
		{newTarget("DotProd"), int8Kernels(pairedDot{})},
		{newTarget("I8MM"), int8Kernels(pairedDot{matrix: true})},
	}
}

var neonForms = map[op]form{
	opMove:      three(0x4ea01c00, "orr", "16b"),
	opZero:      plain(0x6f00e400, "movi vD.2d, #0"),
	opAdd:       three(0x4e20d400, "fadd", "4s"),
	opSub:       three(0x4ea0d400, "fsub", "4s"),
	opMul:       three(0x6e20dc00, "fmul", "4s"),
	opDiv:       three(0x6e20fc00, "fdiv", "4s"),
	opMax:       three(0x4e20f400, "fmax", "4s"),
	opMin:       three(0x4ea0f400, "fmin", "4s"),
	opSqrt:      plain(0x6ea1f800, "fsqrt vD.4s, vN.4s"),
	opMulAdd:    three(0x4e20cc00, "fmla", "4s"),
	opMulSub:    three(0x4ea0cc00, "fmls", "4s"),
	opAnd:       three(0x4e201c00, "and", "16b"),
	opXor:       three(0x6e201c00, "eor", "16b"),
	opToInt:     plain(0x4e21a800, "fcvtns vD.4s, vN.4s"),
	opToFloat:   plain(0x4e21d800, "scvtf vD.4s, vN.4s"),
	opAddInt:    three(0x4ea08400, "add", "4s"),
	opShiftLeft: {0x4f205400, "shl vD.4s, vN.4s, #I", func(bits int) uint32 { return field(bits, 1, 5) << 16 }},

	opMulAddLane:    byLane(0x4f801000, "fmla vD.4s, vN.4s, vM.s[I]"),
	opMulAddInt:     three(0x4ea09400, "mla", "4s"),
	opMulAddIntLane: byLane(0x6f800000, "mla vD.4s, vN.4s, vM.s[I]"),
	opDotLane:       byLane(0x4f80e000, "sdot vD.4s, vN.16b, vM.4b[I]"),
	opDotMatrix:     plain(0x4e80a400, "smmla vD.4s, vN.16b, vM.16b"),
	opMulBytes:      plain(0x0e20c000, "smull vD.8h, vN.8b, vM.8b"),
	opAddWordPairs:  three(0x4e60bc00, "addp", "8h"),
	opWidenPairs:    plain(0x4e602800, "saddlp vD.4s, vN.8h"),
	opAddIntPairs:   three(0x4ea0bc00, "addp", "4s"),
	opOddLanes:      three(0x4e806800, "trn2", "4s"),
}

// neonVariants has the ops whose immediate picks the instruction.
var neonVariants = map[op]map[int]form{
	opSwap:        {1: plain(0x4ea00800, "rev64 vD.4s, vN.4s"), 2: plain(0x6e004000, "ext vD.16b, vN.16b, vM.16b, #8")},
	opZipLow:      {2: three(0x4e403800, "zip1", "8h"), 4: three(0x4e803800, "zip1", "4s"), 8: three(0x4ec03800, "zip1", "2d")},
	opZipHigh:     {2: three(0x4e407800, "zip2", "8h"), 4: three(0x4e807800, "zip2", "4s"), 8: three(0x4ec07800, "zip2", "2d")},
	opWidenF16:    {0: plain(0x0e217800, "fcvtl vD.4s, vN.4h"), 1: plain(0x4e217800, "fcvtl2 vD.4s, vN.8h")},
	opWidenBF16:   {0: plain(0x2e613800, "shll vD.4s, vN.4h, #16"), 1: plain(0x6e613800, "shll2 vD.4s, vN.8h, #16")},
	opMulAddBytes: {0: plain(0x0e208000, "smlal vD.8h, vN.8b, vM.8b"), 1: plain(0x4e208000, "smlal2 vD.8h, vN.16b, vM.16b")},
}

var duplicate = plain(0x4e040400, "dup vD.4s, vN.s[0]")

// neon is the assembler for arm64. Only labels, branches and symbols are left to Go's.
type neon struct {
	lines      []string
	entry      int         // the line after the open function's TEXT
	constants  [][4]uint32 // the file's pool
	constantAt map[*register]int
	last       access // of the last line, if the next access may join it
}

type access struct {
	transfer
	r      vreg
	base   xreg
	offset int
}

func vectorOf(r *register) vreg  { return vreg(r.number) }
func generalOf(r *register) xreg { return neonGenerals[r.number] }

func (n *neon) printf(format string, args ...any) {
	n.lines, n.last = append(n.lines, fmt.Sprintf(format, args...)), access{}
}

func (n *neon) put(i instruction) { n.printf("\tWORD $0x%08x // %s", i.word, i.text) }

func (n *neon) open(symbol string, s *signature) {
	n.printf("\nTEXT ·%s(SB), NOSPLIT, $0-%d", symbol, s.size)
	n.entry = len(n.lines)
	clear(n.constantAt)
}

func (n *neon) close() {
	if len(n.constantAt) > 0 {
		n.lines = slices.Insert(n.lines, n.entry, fmt.Sprintf("\tMOVD $constants<>(SB), R%d", constantPool))
	}
	n.printf("\tRET")
}

func (n *neon) text() ([]byte, error) {
	var b bytes.Buffer
	fmt.Fprintf(&b, generatedHeader+"\n#include \"textflag.h\"\n%s\n", strings.Join(n.lines, "\n"))
	for i, c := range n.constants {
		fmt.Fprintf(&b, "\nDATA constants<>+%d(SB)/8, $0x%08x%08x\nDATA constants<>+%d(SB)/8, $0x%08x%08x", 16*i, c[1], c[0], 16*i+8, c[3], c[2])
	}
	if len(n.constants) > 0 {
		fmt.Fprintf(&b, "\nGLOBL constants<>(SB), RODATA|NOPTR, $%d\n", 16*len(n.constants))
	}
	return b.Bytes(), nil
}

func (n *neon) label(name string) { n.printf("%s:", name) }

func (n *neon) branch(r *register, c condition, value int, label string) {
	n.put(compare(generalOf(r), value))
	n.printf("\t%s %s", map[condition]string{below: "BLT", atLeast: "BGE"}[c], label)
}

func (n *neon) argument(dst *register, name string, offset int) {
	if dst.bytes == 0 {
		n.printf("\tMOVD %s+%d(FP), R%d", name, offset, generalOf(dst))
		return
	}
	n.printf("\tFMOVS %s+%d(FP), F%d", name, offset, vectorOf(dst))
	n.put(duplicate.on(0, vectorOf(dst), vectorOf(dst)))
}

func (n *neon) constant(dst *register, bits []uint32) {
	value := [4]uint32(slices.Repeat(bits, 4/len(bits)))
	if !slices.Contains(n.constants, value) {
		n.constants = append(n.constants, value)
	}
	n.constantAt[dst] = 16 * slices.Index(n.constants, value)
	n.put(loadVector.one(vectorOf(dst), constantPool, n.constantAt[dst]))
}

// move loads or stores r. Two neighbouring accesses become one instruction.
func (n *neon) move(t transfer, r *register, a address) {
	this, last := access{t, vectorOf(r), generalOf(a.base), a.offset}, n.last
	if t.pairedWord != 0 && last.transfer == t && last.base == this.base && last.offset+t.size == a.offset && last.offset < t.size<<pairReach {
		n.lines = n.lines[:len(n.lines)-1]
		n.put(t.pair(last.r, this.r, last.base, last.offset))
		return
	}
	n.put(t.one(this.r, this.base, this.offset))
	n.last = this
}

func (n *neon) load(dst *register, a address)          { n.move(loadVector, dst, a) }
func (n *neon) loadLane(dst *register, a address)      { n.move(loadSingle, dst, a) }
func (n *neon) gather(dst *register, pieces []address) { n.load(dst, pieces[0]) }
func (n *neon) store(src *register, a address)         { n.move(storeVector, src, a) }
func (n *neon) storeLane(src *register, a address)     { n.move(storeSingle, src, a) }
func (n *neon) prefetch(a address)                     { n.put(prefetchToL2(generalOf(a.base), a.offset)) }

func (n *neon) splat(dst *register, a address) {
	base := generalOf(a.base)
	if a.offset != 0 {
		n.put(addImmediate(scratch, base, a.offset))
		base = scratch
	}
	n.put(loadReplicated(vectorOf(dst), base))
}

func (n *neon) apply(o op, immediate int, dst *register, in ...*register) {
	switch {
	case o == opOffset:
		n.put(addImmediate(generalOf(dst), generalOf(in[0]), immediate))
	case o == opIndex:
		n.put(addShifted(generalOf(dst), generalOf(in[0]), generalOf(in[1]), immediate))
	case o == opScale:
		n.put(shiftLeft(generalOf(dst), generalOf(in[0]), immediate))
	case o == opMove && dst.number == in[0].number:
	case o == opMove && n.isConstant(in[0]): // a load leaves the vector pipes free
		n.put(loadVector.one(vectorOf(dst), constantPool, n.constantAt[in[0]]))
	case o.accumulates():
		n.compute(o, immediate, dst, in[1:])
	default:
		n.compute(o, immediate, dst, in)
	}
}

func (n *neon) isConstant(r *register) bool {
	_, ok := n.constantAt[r]
	return ok
}

func (n *neon) compute(o op, immediate int, dst *register, in []*register) {
	f, ok := neonForms[o]
	if !ok {
		if f, ok = neonVariants[o][immediate]; !ok {
			panic(fmt.Sprintf("NEON has no op %d with immediate %d", o, immediate))
		}
	}
	var sources []vreg
	for _, r := range in {
		sources = append(sources, vectorOf(r))
	}
	if len(sources) == 1 && strings.Contains(f.text, "vM") {
		sources = append(sources, sources[0])
	}
	n.put(f.on(immediate, vectorOf(dst), sources...))
}
