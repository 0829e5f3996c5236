package kernels

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Layout is how a set's int8 tile wants the codes of a strip. The codes themselves are the same for all sets.
type Layout struct {
	width  int  // columns of a panel
	run    int  // consecutive codes of a column, before those of the next column
	offset byte // added to every code: 0 or 128
}

var (
	offsetBytes    = Layout{width: Lanes, run: 1, offset: 128}
	offsetQuads    = Layout{width: Lanes, run: 4, offset: 128}
	signedQuads    = Layout{width: 8, run: 4}
	signedEights   = Layout{width: 8, run: 8}
	signedSixteens = Layout{width: 4, run: 16}
)

// layouts covers the sets of every architecture, so that one machine can pack for another.
var layouts = map[string]Layout{
	"portable": offsetBytes,
	"avx2":     offsetQuads,
	"avxvnni":  offsetQuads,
	"avx512bw": offsetQuads,
	"avx512":   offsetQuads,
	"neon":     signedSixteens,
	"dotprod":  signedQuads,
	"i8mm":     signedEights,
}

// Names lists the sets of every architecture.
func Names() []string { return slices.Sorted(maps.Keys(layouts)) }

// Layout returns how s packs weights. Sets with equal layouts can share packed weights.
func (s *Set) Layout() Layout { return s.layout }

// LayoutOf returns the layout of the set with that name, which may be of another architecture.
func LayoutOf(setName string) (Layout, error) {
	l, ok := layouts[strings.ToLower(strings.TrimSpace(setName))]
	if !ok {
		return l, fmt.Errorf("no kernel set is named %q; there are %s", setName, strings.Join(Names(), ", "))
	}
	return l, nil
}

// String is different for each layout.
func (l Layout) String() string { return fmt.Sprintf("run%d+%d", l.run, l.offset) }

// blockAt is where a column's codes for a block start, in a strip of that many blocks.
func (l Layout) blockAt(column, block, blocks int) int {
	return stripHeader + (column/l.width*blocks+block)*Strip*l.width + column%l.width*l.run
}

// codeAt is how far from there code k of the block is.
func (l Layout) codeAt(k int) int { return k&^(l.run-1)*l.width + k&(l.run-1) }

// Convert fills dst with a strip that was packed in another layout, as if it had been packed in l.
// The two are of one size, and do not overlap.
func (l Layout) Convert(dst, strip []byte, from Layout) {
	blocks := (len(strip) - stripHeader) / (Strip * Strip)
	require(blocks > 0 && len(strip) == StripBytes(blocks*Strip) && len(dst) == len(strip), "Convert")
	copy(dst, strip[:stripHeader])
	var sources, places [Strip]int
	for k := range Strip {
		sources[k], places[k] = from.codeAt(k), l.codeAt(k)
	}
	flip := l.offset ^ from.offset
	for b := range blocks {
		for column := range Strip {
			in, out := strip[from.blockAt(column, b, blocks):], dst[l.blockAt(column, b, blocks):]
			if min(l.run, from.run) < 4 {
				for k := range Strip {
					out[places[k]] = in[sources[k]] ^ flip
				}
				continue
			}
			for k := 0; k < Strip; k += 4 {
				binary.LittleEndian.PutUint32(out[places[k]:], binary.LittleEndian.Uint32(in[sources[k]:])^uint32(flip)*0x01010101)
			}
		}
	}
}
