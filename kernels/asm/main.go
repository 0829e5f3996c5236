// Command asm writes the assembly kernels into the folder above it.
//
// Each kernel is one template, written for a machine whose vectors hold 16 lanes of 32 bits. A target
// spreads such a vector over one, two or four of its registers. Since every target then performs the same
// operations in the same order, all of them produce the same bits.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
)

// These mirror the constants of package kernels; its conformance suite fails if they part.
const (
	lanes       = 16
	vectorBytes = 4 * lanes
	strip       = 64 // columns of a strip of weights, and values of a rotated block
	tileRows    = 6
	blockBytes  = strip + 8 // a block of activation codes, then its scale and its correction
	stripHeader = 2 * 4 * strip
)

// A kernel is a template and the Go function that it becomes.
type kernel struct {
	field  string // of kernels.routines
	params string
	body   func(*machine)
}

// A file is a group of kernels for one target.
type file struct {
	target  *target
	kernels []kernel
}

func vectorKernels() []kernel {
	return []kernel{
		{"tile", tileParams, tile(arithmetic{mulAdd: fused(opMulAdd)})},
		{"transposeF32", transposeParams, transposer(4, opMove)},
		{"transposeF16", transposeParams, transposer(2, opWidenF16)},
		{"transposeBF16", transposeParams, transposer(2, opWidenBF16)},
		{"norm", "dst, src Matrix, gain, bias []float32, epsilon, share float32", norm},
		{"softmax", "x Matrix, scale float32", softmax},
		{"add", elementwiseParams, elementwise(unchanged, opAdd)},
		{"max", elementwiseParams, elementwise(unchanged, opMax)},
		{"geluGate", elementwiseParams, elementwise(gelu, opMul)},
		{"rope", "x, table Matrix", rope},
		{"rotate", "dst, src, centre, factor, steps, next []float32, perNorm, perPair float32", rotate},
		{"round", "codes []byte, src, perStep []float32", round},
		{"read", "sum []float32, x Matrix", read},
		peakKernel("peakF32", fused(opMulAdd)),
	}
}

func main() {
	for arch, files := range map[string][]file{"amd64": x86Files(), "arm64": neonFiles()} {
		for _, f := range files {
			text, err := f.assembly()
			write(fmt.Sprintf("%s_%s.s", f.target.name, arch), text, err)
		}
		text, err := stubs(files)
		write(fmt.Sprintf("stubs_%s.go", arch), text, err)
	}
}

func (f file) assembly() ([]byte, error) {
	for _, k := range f.kernels {
		m := &machine{target: f.target, signature: parseSignature(k.params)}
		k.body(m)
		if err := m.allocate(f.target.generalRegisters, f.target.vectorRegisters); err != nil {
			return nil, fmt.Errorf("%s: %w", k.field, err)
		}
		f.target.open(f.symbol(k), m.signature)
		for _, s := range m.steps {
			s.emit()
		}
		f.target.close()
	}
	return f.target.text()
}

func (f file) symbol(k kernel) string { return k.field + f.target.suffix }

func write(name string, text []byte, err error) {
	if err == nil {
		err = os.WriteFile(filepath.Join("..", name), text, 0o644)
	}
	if err != nil {
		log.Fatalf("%s: %v", name, err)
	}
}
