package weights

import (
	"encoding/binary"
	"math"

	"github.com/layago/laya-go/kernels"
)

// Narrow stores src at the start of dst, each value rounded to the nearest in format f, ties to even.
func Narrow[T float32 | float64](dst []byte, src []T, f kernels.Format) {
	switch f {
	case kernels.F16:
		for i, x := range src {
			binary.LittleEndian.PutUint16(dst[2*i:], toF16(float64(x)))
		}
	case kernels.BF16:
		for i, x := range src {
			binary.LittleEndian.PutUint16(dst[2*i:], toBF16(float32(x)))
		}
	default:
		for i, x := range src {
			binary.LittleEndian.PutUint32(dst[4*i:], math.Float32bits(float32(x)))
		}
	}
}

// f16Overflow is the least value that rounds to infinity in F16.
const f16Overflow = 65520

// toF16 rounds once, as NumPy does. Going through float32 would round twice.
func toF16(x float64) uint16 {
	sign := uint16(math.Float64bits(x)>>48) & 0x8000
	switch x = math.Abs(x); {
	case x < 0x1p-14:
		return sign | uint16(math.RoundToEven(x*0x1p24))
	case x < f16Overflow:
		bits := math.Float64bits(x)
		bits += 1<<41 - 1 + bits>>42&1
		return sign | uint16(bits>>42-(1023-15)<<10)
	case math.IsNaN(x):
		return sign | 0x7e00
	}
	return sign | 0x7c00
}

func toBF16(x float32) uint16 {
	if math.IsNaN(float64(x)) {
		return 0x7fc0
	}
	bits := math.Float32bits(x)
	return uint16((bits + 1<<15 - 1 + bits>>16&1) >> 16)
}
