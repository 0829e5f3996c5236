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
	blocks := len(codes) / blockBytes
	for b := range blocks {
		out := strip[l.blockAt(column, b, blocks):]
		for k, code := range codes[b*blockBytes:][:Strip] {
			out[l.codeAt(k)] = code + l.offset
		}
	}
}

// MulCodes sets c, of Strip columns, to the first rows of a times a packed strip, plus its biases. Meanwhile
// it pulls next into the cache.
func (s *Set) MulCodes(c Matrix, a Codes, strip, next []byte) {
	require(c.holds(c.Rows, Strip) && c.Stride >= Strip && a.blocks > 0 && c.Rows <= len(a.units) && c.Rows*a.stride <= len(a.data) &&
		len(strip) == StripBytes(a.blocks*Strip), "MulCodes")
	touches := 16 * a.blocks
	ahead := prefetchOver(next, tiles(c.Rows)*touches)
	for first, left := 0, tiles(c.Rows); left > 0; left-- {
		end := first + (c.Rows-first)/left
		s.tileInt8(c.Slice(first, end), a.From(first), strip, ahead.take(touches))
		first = end
	}
}
