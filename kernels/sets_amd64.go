//go:build !purego

package kernels

import "github.com/klauspost/cpuid/v2"

func vectorSets() []*Set {
	has := cpuid.CPU.Supports
	avx2 := has(cpuid.AVX2, cpuid.FMA3, cpuid.F16C)
	avx512 := avx2 && has(cpuid.AVX512F, cpuid.AVX512BW, cpuid.AVX512DQ, cpuid.AVX512VL)
	return []*Set{
		{
			Name: "avx2", routines: routinesAVX2, layout: offsetQuads, narrow: true, supported: avx2,
			tileInt8: tileInt8AVX2, peakInt8: peakInt8AVX2, tileInt16: tileInt16AVX2,
		},
		{
			Name: "avxvnni", routines: routinesAVX2, layout: offsetQuads, supported: avx2 && has(cpuid.AVXVNNI),
			tileInt8: tileInt8AVXVNNI, peakInt8: peakInt8AVXVNNI, tileInt16: tileInt16AVXVNNI,
		},
		{
			Name: "avx512bw", routines: routinesAVX512, layout: offsetQuads, narrow: true, supported: avx512,
			tileInt8: tileInt8AVX512, peakInt8: peakInt8AVX512, tileInt16: tileInt16AVX512,
		},
		{
			Name: "avx512", routines: routinesAVX512, layout: offsetQuads, supported: avx512 && has(cpuid.AVX512VNNI),
			tileInt8: tileInt8AVX512VNNI, peakInt8: peakInt8AVX512VNNI, tileInt16: tileInt16AVX512VNNI,
		},
	}
}
