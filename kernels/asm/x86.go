package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

// BP is the frame pointer, and dynamic linking takes R15.
var x86Generals = []reg.Register{
	reg.RAX, reg.RBX, reg.RCX, reg.RDX, reg.RSI, reg.RDI, reg.R8, reg.R9, reg.R10, reg.R11, reg.R12, reg.R13, reg.R14,
}

func x86Files() []file {
	newTarget := func(suffix string, bytes int) *target {
		a := &x86{Context: build.NewContext(), evex: bytes == 64, constants: map[string]operand.Mem{}}
		a.ConstraintExpr(buildConstraint)
		t := &target{
			assembler: a, name: strings.ToLower(suffix), suffix: suffix, registerBytes: bytes,
			vectorRegisters: 16, generalRegisters: len(x86Generals), indexed: 3, tilePanels: 1, batch: 2,
		}
		if a.evex {
			t.vectorRegisters, t.tilePanels, t.batch = 32, 4, 4
		}
		return t
	}
	plain := slices.Concat(vectorKernels(), int8Kernels(narrowDot), wordKernels(), []kernel{wordTile(unfused(opMulWordPairs, opAddInt))})
	vnni := append(int8Kernels(vnniDot), wordTile(fused(opDotWords)))
	return []file{
		{newTarget("AVX2", 32), plain}, {newTarget("AVXVNNI", 32), vnni},
		{newTarget("AVX512", 64), plain}, {newTarget("AVX512VNNI", 64), vnni},
	}
}

// x86 is the assembler for AVX2 and AVX-512, on avo.
type x86 struct {
	*build.Context
	evex      bool
	constants map[string]operand.Mem
}

func (x *x86) open(symbol string, s *signature) {
	x.Function(symbol)
	x.Attributes(attr.NOSPLIT)
	x.SignatureExpr("func(" + strings.Join(s.words, ", ") + ")")
}

func (x *x86) close() {
	x.VZEROUPPER()
	x.RET()
}

func (x *x86) text() ([]byte, error) {
	f, err := x.Result()
	if err == nil {
		err = pass.Concat(pass.Compile, pass.FunctionPass(encodeVEXDots)).Execute(f)
	}
	if err != nil {
		return nil, err
	}
	return printer.NewGoAsm(printer.Config{Name: generator}).Print(f)
}

func sized(r *register, bytes int) reg.Register {
	if bytes == 0 {
		return x86Generals[r.number]
	}
	return reg.Vector.Lookup(reg.Index(r.number), map[int]reg.Spec{16: reg.S128, 32: reg.S256, 64: reg.S512}[bytes])
}

func physical(r *register) reg.Register { return sized(r, r.bytes) }

func memory(a address) operand.Mem {
	mem := operand.Mem{Base: physical(a.base), Disp: a.offset}
	if a.index != nil {
		mem.Index, mem.Scale = physical(a.index), uint8(a.scale)
	}
	return mem
}

func (x *x86) label(name string) { x.Label(name) }

func (x *x86) branch(r *register, c condition, value int, label string) {
	x.CMPQ(physical(r), operand.U8(value))
	map[condition]func(operand.Op){below: x.JL, atLeast: x.JGE}[c](operand.LabelRef(label))
}

func (x *x86) argument(dst *register, name string, offset int) {
	if dst.bytes == 0 {
		x.MOVQ(operand.NewParamAddr(name, offset), physical(dst))
	} else {
		x.VBROADCASTSS(operand.NewParamAddr(name, offset), physical(dst))
	}
}

func (x *x86) constant(dst *register, bits []uint32) {
	key := fmt.Sprint(bits)
	if _, ok := x.constants[key]; !ok {
		x.constants[key] = x.StaticGlobal(fmt.Sprint("constant", len(x.constants)))
		x.DataAttributes(attr.RODATA | attr.NOPTR)
		for _, lane := range bits {
			x.AppendDatum(operand.U32(lane))
		}
	}
	if len(bits) == 1 {
		x.VBROADCASTSS(x.constants[key], physical(dst))
	} else {
		x.VMOVUPS(x.constants[key], physical(dst))
	}
}

func (x *x86) load(dst *register, a address)      { x.VMOVUPS(memory(a), physical(dst)) }
func (x *x86) loadLane(dst *register, a address)  { x.VMOVSS(memory(a), sized(dst, 16)) }
func (x *x86) splat(dst *register, a address)     { x.VBROADCASTSS(memory(a), physical(dst)) }
func (x *x86) store(src *register, a address)     { x.VMOVUPS(physical(src), memory(a)) }
func (x *x86) storeLane(src *register, a address) { x.VMOVSS(sized(src, 16), memory(a)) }
func (x *x86) prefetch(a address)                 { x.PREFETCHT1(memory(a)) }

func (x *x86) gather(dst *register, pieces []address) {
	x.VMOVUPS(memory(pieces[0]), sized(dst, 16))
	for i, a := range pieces[1:] {
		if x.evex {
			x.VINSERTF32X4(operand.U8(i+1), memory(a), physical(dst), physical(dst))
		} else {
			x.VINSERTF128(operand.U8(i+1), memory(a), physical(dst), physical(dst))
		}
	}
}

func (x *x86) apply(o op, immediate int, dst *register, in ...*register) {
	out := physical(dst)
	var operands []operand.Op // in the assembler's order: last source first
	for _, r := range in {
		operands = append([]operand.Op{physical(r)}, operands...)
	}
	operands = append(operands, out)
	switch o {
	case opZero:
		x.VXORPS(out, out, out)
	case opMulAdd, opMulSub:
		x.fused(o, out, physical(in[0]), physical(in[1]), physical(in[2]))
	case opShiftLeft:
		x.VPSLLD(operand.U8(immediate), operands[0], out)
	case opSwap:
		x.swap(immediate, operands[0], out)
	case opZipLow:
		map[int]func(...operand.Op){2: x.VPUNPCKLWD, 4: x.VPUNPCKLDQ}[immediate](operands...)
	case opZipHigh:
		map[int]func(...operand.Op){2: x.VPUNPCKHWD, 4: x.VPUNPCKHDQ}[immediate](operands...)
	case opWidenF16, opWidenBF16:
		x.widen(o, immediate, dst, in[0])
	case opDotBytes:
		x.VPDPBUSD(operands[0], operands[1], out)
	case opDotWords:
		x.VPDPWSSD(operands[0], operands[1], out)
	case opOffset:
		x.LEAQ(memory(at(in[0], immediate)), out)
	case opIndex:
		x.LEAQ(memory(address{base: in[0], index: in[1], scale: 1 << immediate}), out)
	case opScale:
		x.MOVQ(operands[0], out)
		x.SHLQ(operand.U8(immediate), out)
	default:
		map[op]func(...operand.Op){
			opAdd: x.VADDPS, opSub: x.VSUBPS, opMul: x.VMULPS, opDiv: x.VDIVPS, opMax: x.VMAXPS, opMin: x.VMINPS,
			opSqrt: x.VSQRTPS, opAnd: x.VANDPS, opXor: x.VXORPS, opToInt: x.VCVTPS2DQ, opToFloat: x.VCVTDQ2PS,
			opAddInt: x.VPADDD, opMulInt: x.VPMULLD,
			opMulBytePairs: x.VPMADDUBSW, opAddWords: x.VPADDW, opMulWordPairs: x.VPMADDWD,
		}[o](operands...)
	}
}

// fused picks the form that overwrites whichever source shares out's register.
func (x *x86) fused(o op, out, addend, a, b reg.Register) {
	ontoAddend, ontoFactor := x.VFMADD231PS, x.VFMADD213PS
	if o == opMulSub {
		ontoAddend, ontoFactor = x.VFNMADD231PS, x.VFNMADD213PS
	}
	switch out.ID() {
	case addend.ID():
		ontoAddend(b, a, out)
	case a.ID():
		ontoFactor(addend, b, out)
	case b.ID():
		ontoFactor(addend, a, out)
	default:
		x.VMOVAPS(addend, out)
		ontoAddend(b, a, out)
	}
}

func (x *x86) swap(distance int, src, dst operand.Op) {
	const neighbours, pairs = operand.U8(0b10_11_00_01), operand.U8(0b01_00_11_10)
	switch {
	case distance == 1:
		x.VPSHUFD(neighbours, src, dst)
	case distance == 2:
		x.VPSHUFD(pairs, src, dst)
	case !x.evex:
		x.VPERM2F128(operand.U8(1), src, src, dst)
	case distance == 4:
		x.VSHUFF32X4(neighbours, src, src, dst)
	default:
		x.VSHUFF32X4(pairs, src, src, dst)
	}
}

func (x *x86) widen(o op, part int, dst, src *register) {
	half := sized(src, dst.bytes/2)
	if part == 1 {
		half = sized(dst, 16)
		x.VEXTRACTF128(operand.U8(1), physical(src), half)
	}
	if o == opWidenF16 {
		x.VCVTPH2PS(half, physical(dst))
		return
	}
	x.VPMOVZXWD(half, physical(dst))
	x.VPSLLD(operand.U8(16), physical(dst), physical(dst))
}

// encodeVEXDots spells out the 256-bit VPDPBUSD and VPDPWSSD as VEX.256.66.0F38.W0 50 /r and 52 /r. Go's
// assembler knows only their EVEX form, which faults on chips that have AVX-VNNI without AVX-512.
func encodeVEXDots(f *ir.Function) error {
	for _, i := range f.Instructions() {
		opcode, isDot := map[string]uint8{"VPDPBUSD": 0x50, "VPDPWSSD": 0x52}[i.Opcode]
		if !isDot || !operand.IsYMM(i.Operands[2]) {
			continue
		}
		number := func(operand int) uint8 {
			return uint8(reg.ToPhysical(i.Operands[operand].(reg.Register)).PhysicalIndex())
		}
		signed, unsigned, sum := number(0), number(1), number(2)
		i.Opcode = fmt.Sprintf("LONG $0x%02x%02x%02xc4; BYTE $0x%02x // {vex} %s ymm%d, ymm%d, ymm%d",
			opcode, ^unsigned&15<<3|0b101, ^sum&8<<4|0x40|^signed&8<<2|0b10, 0xc0|sum&7<<3|signed&7, strings.ToLower(i.Opcode), sum, unsigned, signed)
		i.Operands, f.ISA = nil, []string{"AVX2", "AVX-VNNI"}
	}
	return nil
}
