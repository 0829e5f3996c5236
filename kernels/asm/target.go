package main

// An op is one instruction's worth of work, on 32-bit lanes unless it says otherwise.
type op int

const (
	opMove op = iota
	opZero
	opAdd
	opSub
	opMul
	opDiv
	opMax
	opMin
	opSqrt
	opMulAdd // first + second*third, rounded once
	opMulSub // first - second*third, rounded once
	opAnd
	opXor
	opToInt // to nearest, ties to even
	opToFloat
	opAddInt
	opMulInt
	opShiftLeft
	opSwap      // exchanges the lanes that are the immediate apart
	opZipLow    // interleaves the low halves of each 16 bytes, in elements of the immediate's bytes
	opZipHigh   // likewise the high halves
	opWidenF16  // the immediate picks which register's worth of the source
	opWidenBF16 // likewise

	opMulBytePairs // unsigned times signed bytes, adjacent products summed to 16 bits
	opAddWords
	opMulWordPairs // signed 16-bit products, adjacent ones summed to 32 bits
	opDotBytes     // first + four products of second's unsigned and third's signed bytes
	opDotWords     // first + opMulWordPairs of second and third

	opMulAddLane    // opMulAdd with the lane of third that the immediate picks
	opMulAddInt     // first + second*third
	opMulAddIntLane // likewise with a lane of third
	opDotLane       // first + four products of second's signed bytes and those in a lane of third
	opDotMatrix     // first, as 2x2, + second times the transpose of third, each 2x8 signed bytes
	opMulBytes      // 16-bit products of the low eight signed bytes
	opMulAddBytes   // first + those of second and third, or with an immediate of 1 of their high eight
	opAddWordPairs  // sums of adjacent 16-bit values: first's, then second's
	opAddIntPairs   // likewise of lanes
	opWidenPairs    // adjacent signed 16-bit values summed to 32 bits
	opOddLanes      // each odd lane twice

	opOffset // general: first + immediate
	opIndex  // general: first + second<<immediate
	opScale  // general: first<<immediate
)

// accumulates reports whether o adds to its first operand.
func (o op) accumulates() bool {
	switch o {
	case opMulAdd, opMulSub, opDotBytes, opDotWords, opMulAddLane, opMulAddInt, opMulAddIntLane, opDotLane, opDotMatrix, opMulAddBytes:
		return true
	}
	return false
}

// An address is base + index*scale + offset.
type address struct {
	base, index   *register
	scale, offset int
}

func at(base *register, offset int) address { return address{base: base, offset: offset} }

func (a address) plus(bytes int) address {
	a.offset += bytes
	return a
}

type condition int

const (
	below condition = iota
	atLeast
)

// An assembler prints instructions for allocated registers.
type assembler interface {
	open(symbol string, s *signature)
	close()
	text() ([]byte, error)

	label(name string)
	branch(r *register, c condition, value int, label string)
	argument(dst *register, name string, offset int) // a float32 fills a vector register
	apply(o op, immediate int, dst *register, in ...*register)
	constant(dst *register, bits []uint32) // a single value fills the register
	load(dst *register, a address)
	loadLane(dst *register, a address) // the first
	splat(dst *register, a address)
	gather(dst *register, pieces []address) // of 16 bytes each
	store(src *register, a address)
	storeLane(src *register, a address)
	prefetch(a address)
}

// A target is an instruction set, and how the templates should size their work for it.
type target struct {
	assembler
	name, suffix     string
	registerBytes    int
	vectorRegisters  int
	generalRegisters int
	indexed          int  // rows that one pointer reaches through an index register, itself included
	tilePanels       int  // panels of 16 columns that a tile computes at once
	batch            int  // vectors that an elementwise kernel takes at once, to overlap their latencies
	byLane           bool // a multiply can take one lane of a register as its factor
	overwritesAddend bool // an op that accumulates can put its result nowhere else
}
