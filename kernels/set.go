package kernels

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/klauspost/cpuid/v2"
)

type tileFunc = func(c, a Matrix, b panels, resume int, ahead prefetch)

// routines are the kernels that an instruction set supplies. portable*.go says what each computes.
type routines struct {
	tile                                      tileFunc
	transposeF32, transposeF16, transposeBF16 func(dst []float32, src []byte, stride, k int)
	wordsF32, wordsF16, wordsBF16             func(dst Matrix, src []byte, stride, k int)
	norm                                      func(dst, src Matrix, gain, bias []float32, epsilon, share float32)
	softmax                                   func(x Matrix, scale float32)
	add, max, geluGate                        func(dst, a, b Matrix)
	rope                                      func(x, table Matrix)
	rotate                                    func(dst, src, centre, factor, steps, next []float32, perNorm, perPair float32)
	round                                     func(codes []byte, src, perStep []float32)
	read                                      func(sum []float32, x Matrix)
	peakF32                                   func(sums, x []float32, turns int)
}

// A Set is every operation in one family of instructions.
type Set struct {
	Name string
	// Rejected names the better sets that this CPU claims to run but that failed their self-test.
	Rejected []string

	routines
	tileInt8  func(c Matrix, a Codes, w []byte, ahead prefetch)
	peakInt8  func(sums, x []float32, turns int)
	tileInt16 tileFunc // nil, as are the words routines, if the set has no use for them
	layout    Layout
	narrow    bool // tileInt8 sums in 16 bits, and wants a block's scale and correction for each half of a lane
	paired    bool // tileInt8 wants the codes of rows 2i and 2i+1 interleaved
	supported bool
}

// all lists the sets of this architecture, slowest first.
func all() []*Set { return append([]*Set{&portable}, vectorSets()...) }

// Available returns the sets that this CPU can run, slowest first.
func Available() []*Set {
	return slices.DeleteFunc(all(), func(s *Set) bool { return !s.supported })
}

// Select returns the fastest set that this CPU runs correctly. The variable LAYA_KERNELS, if set, names the
// fastest that may be chosen.
func Select() (*Set, error) { return choose(all(), os.Getenv("LAYA_KERNELS")) }

func choose(sets []*Set, limit string) (*Set, error) {
	if name := strings.ToLower(strings.TrimSpace(limit)); name != "" {
		var names []string
		for _, s := range sets {
			names = append(names, s.Name)
		}
		if sets = sets[:slices.Index(names, name)+1]; len(sets) == 0 {
			return nil, fmt.Errorf("LAYA_KERNELS is %q, but the kernel sets of this build are %s", limit, strings.Join(names, ", "))
		}
	}
	var rejected []string
	chosen := *sets[0]
	for _, s := range slices.Backward(sets[1:]) {
		if s.supported && s.agreesWith(sets[0]) {
			chosen = *s
			break
		} else if s.supported {
			rejected = append(rejected, s.Name)
		}
	}
	chosen.Rejected = rejected
	return &chosen, nil
}

// CPU names the processor, as far as the system tells.
func CPU() string {
	if name := strings.TrimSpace(cpuid.CPU.BrandName); name != "" {
		return name
	}
	return runtime.GOARCH
}
