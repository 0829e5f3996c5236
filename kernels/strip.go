package kernels

import (
	"encoding/binary"
	"math"
)

// A strip of packed weights is Strip scales and Strip biases as float32s, then panels of a few columns
// of codes, in the order that a tile reads them.
const stripHeader = 2 * 4 * Strip

// StripBytes is the size of a packed strip with cols inputs.
func StripBytes(cols int) int { return stripHeader + Strip*cols }

func (l Layout) putColumn(strip []byte, column int, codes []byte, scale, bias float32) {
	binary.LittleEndian.PutUint32(strip[4*column:], math.Float32bits(scale))
	binary.LittleEndian.PutUint32(strip[4*(Strip+column):], math.Float32bits(bias))
	blocks := len(codes) / Strip
	for b := range blocks {
		out := strip[l.blockAt(column, b, blocks):]
		for k, code := range codes[b*Strip:][:Strip] {
			out[l.codeAt(k)] = code + l.offset
		}
	}
}

// MulCodes sets c, of Strip columns, to the first rows of a times a packed strip, plus its biases. Meanwhile
// it pulls next into the cache.
func (s *Set) MulCodes(c Matrix, a Codes, strip, next []byte) {
	require(c.holds(c.Rows, Strip) && c.Stride >= Strip && a.holds(c.Rows) && len(strip) == StripBytes(a.blocks*Strip), "MulCodes")
	touches := 16 * a.blocks
	ahead, first := prefetchOver(next, tiles(c.Rows)*touches), 0
	if s.paired && a.first%2 == 1 { // the second row of a pair can only start a tile of its own
		s.tileInt8(c.Slice(0, 1), s.rowsFrom(a, 0), strip, ahead.take(touches))
		first = 1
	}
	for left := tiles(c.Rows - first); left > 0; left-- {
		end := first + (c.Rows-first)/left
		if s.paired && left > 1 {
			end += (end - first) % 2
		}
		s.tileInt8(c.Slice(first, end), s.rowsFrom(a, first), strip, ahead.take(touches))
		first = end
	}
}
