package kernels

import (
	"encoding/binary"
	"math"
)

// These give the same bits as the assembly. Converting a product to float32 stops the compiler from fusing
// it with the addition that follows.

// portableRotate sets each block of dst to hadamard((src - centre) * factor), and its step to the finest at
// which its codes keep both bounds.
func portableRotate(dst, src, centre, factor, steps, _ []float32, perNorm, perPair float32) {
	for i, x := range src {
		dst[i] = (x - centre[i]) * factor[i]
	}
	for b := range steps {
		y := (*[Strip]float32)(dst[b*Strip:])
		for distance := 1; distance < Strip; distance *= 2 {
			for i := 0; i < Strip; i = (i + distance + 1) &^ distance {
				y[i], y[i+distance] = y[i]+y[i+distance], y[i]-y[i+distance]
			}
		}
		var square, pair float32
		for group := 0; group < Strip; group += 2 * Lanes {
			var squares [Lanes]float32
			for j := range squares {
				u, v := abs(y[group+j]), abs(y[group+Lanes+j])
				squares[j], pair = float32(u*u)+float32(v*v), max(pair, u+v)
			}
			for half := Lanes / 2; half > 0; half /= 2 {
				for j := range half {
					squares[j] += squares[half+j]
				}
			}
			square = max(square, squares[0])
		}
		steps[b] = max(float32(math.Sqrt(float64(square)))*perNorm, pair*perPair)
	}
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) & math.MaxInt32) }

// portableRound writes each block's codes, and in place of its correction the first group's sum plus the
// second's shifted by 16.
func portableRound(codes []byte, src, perStep []float32) {
	for b, scale := range perStep {
		block, sums := codes[b*blockBytes:][:blockBytes], int32(0)
		for i, x := range src[b*Strip:][:Strip] {
			code := nearest(float32(x * scale))
			block[codePlace(i)] = byte(code)
			sums += int32(code) << (i / (2 * Lanes) * 16)
		}
		binary.LittleEndian.PutUint32(block[Strip+4:], uint32(sums))
	}
}

// portableTileInt8 sets c[row] to the sum over blocks of scale * (codes . weight codes), times the row's unit
// and the column's scale, plus the column's bias.
func portableTileInt8(c Matrix, a Codes, w []byte, _ prefetch) {
	var header [2 * Strip]float32
	Widen(header[:], w, F32)
	for col := 0; col < Strip; col += Lanes {
		for i := range c.Rows {
			var totals [Lanes]int32
			for b := range a.blocks {
				addBlock(&totals, (*[blockBytes]byte)(a.data[i*a.stride+b*blockBytes:]), (*[Strip * Lanes]byte)(w[offsetBytes.blockAt(col, b, a.blocks):]))
			}
			for j, total := range totals {
				c.Row(i)[col+j] = float32(float32(total)*a.units[i]*header[col+j]) + header[Strip+col+j]
			}
		}
	}
}

// addBlock multiplies four columns at a time, in the 16-bit quarters of a uint64. The norm bound keeps each
// quarter's final sum within 16 bits, so whatever they borrow from one another on the way is paid back.
func addBlock(totals *[Lanes]int32, block *[blockBytes]byte, w *[Strip * Lanes]byte) {
	const evenBytes, quarters = 0x00ff00ff00ff00ff, 0x0001000100010001
	scale := int32(binary.LittleEndian.Uint16(block[Strip:]))
	for group := 0; group < 4; group += 2 {
		var s0, s1, s2, s3, sum uint64
		for j := range Strip / 2 {
			k := (j>>1<<2 | j&1 | group) & (Strip - 1)
			code := uint64(int8(block[k]))
			low, high := binary.LittleEndian.Uint64(w[k*Lanes:]), binary.LittleEndian.Uint64(w[k*Lanes+8:])
			s0, s1 = s0+code*(low&evenBytes), s1+code*(low>>8&evenBytes)
			s2, s3 = s2+code*(high&evenBytes), s3+code*(high>>8&evenBytes)
			sum += code
		}
		// Take out the weights' offset, and lift each quarter above zero.
		lift := (1<<15 - 128*sum) * quarters
		for i, s := range [...]uint64{s0 + lift, s1 + lift, s2 + lift, s3 + lift} {
			for quarter := range 4 {
				totals[i/2*8+i%2+2*quarter] += scale * (int32(uint16(s>>(16*quarter))) - 1<<15)
			}
		}
	}
}
