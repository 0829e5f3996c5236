package kernels

import (
	"encoding/binary"
	"fmt"
	"math"
)

// A strip of packed weights is Strip scales and Strip biases as float32s, then four panels of Lanes columns
// of codes, in the order that a tile reads them.
const stripHeader = 2 * 4 * Strip

// StripBytes is the size of a packed strip with cols inputs.
func StripBytes(cols int) int { return stripHeader + Strip*cols }

// A Layout is how a set's int8 tile wants the codes of a panel. The codes themselves are the same for all sets.
type Layout struct {
	run    int  // consecutive codes of a column, before those of the next column
	offset byte // added to every code
}

var (
	offsetBytes = Layout{run: 1, offset: 128}
	offsetQuads = Layout{run: 4, offset: 128}
)

// Layout returns how s packs weights. Sets with equal layouts can share packed weights.
func (s *Set) Layout() Layout { return s.layout }

func (l Layout) String() string { return fmt.Sprintf("run%d+%d", l.run, l.offset) }

// blockAt is where a column's codes for a block start, in a strip of that many blocks.
func (l Layout) blockAt(column, block, blocks int) int {
	return stripHeader + (column/Lanes*blocks+block)*Strip*Lanes + column%Lanes*l.run
}

// codeAt is how far from there code k of the block is.
func (l Layout) codeAt(k int) int { return k&^(l.run-1)*Lanes + k&(l.run-1) }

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
