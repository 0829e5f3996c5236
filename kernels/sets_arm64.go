//go:build !purego

package kernels

import "golang.org/x/sys/cpu"

// Package cpu asks the system on Linux, macOS and Windows; cpuid, which amd64 uses, does not on Windows.
func vectorSets() []*Set {
	return []*Set{
		{Name: "neon", routines: routinesNEON, tileInt8: tileInt8NEON, peakInt8: peakInt8NEON, layout: signedSixteens, supported: true},
		{Name: "dotprod", routines: routinesNEON, tileInt8: tileInt8DotProd, peakInt8: peakInt8DotProd, layout: signedQuads, paired: true, supported: cpu.ARM64.HasASIMDDP},
		{Name: "i8mm", routines: routinesNEON, tileInt8: tileInt8I8MM, peakInt8: peakInt8I8MM, layout: signedEights, paired: true, supported: hasI8MM()},
	}
}
