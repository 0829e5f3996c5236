//go:build !purego

package kernels

import "github.com/klauspost/cpuid/v2"

func vectorSets() []*Set {
	has := cpuid.CPU.Supports
	avx2 := has(cpuid.AVX2, cpuid.FMA3, cpuid.F16C)
	avx512 := avx2 && has(cpuid.AVX512F, cpuid.AVX512BW, cpuid.AVX512DQ, cpuid.AVX512VL)
	return []*Set{
		{Name: "avx2", routines: routinesAVX2, tileInt8: tileInt8AVX2, peakInt8: peakInt8AVX2, layout: offsetQuads, narrow: true, supported: avx2},
		{Name: "avxvnni", routines: routinesAVX2, tileInt8: tileInt8AVXVNNI, peakInt8: peakInt8AVXVNNI, layout: offsetQuads, supported: avx2 && has(cpuid.AVXVNNI)},
		{Name: "avx512bw", routines: routinesAVX512, tileInt8: tileInt8AVX512, peakInt8: peakInt8AVX512, layout: offsetQuads, narrow: true, supported: avx512},
		{Name: "avx512", routines: routinesAVX512, tileInt8: tileInt8AVX512VNNI, peakInt8: peakInt8AVX512VNNI, layout: offsetQuads, supported: avx512 && has(cpuid.AVX512VNNI)},
	}
}
