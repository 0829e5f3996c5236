package kernels

import "encoding/binary"

// pairRun is how many bytes of a row alternate with as many of its neighbour, in a set that pairs rows.
const pairRun = 8

// Codes are quantised rows. A value is its code, times its block's integer scale, times its row's unit.
// Only the set that wrote them can read them.
type Codes struct {
	data                  []byte
	units                 []float32
	blocks, stride, first int
}

// NewCodes returns room for rows of up to cols values.
func NewCodes(rows, cols int) Codes {
	// A tile reads whole pairs, and one that starts at a pair's second row reads a run past its end.
	size := (rows+rows%2)*cols/Strip*blockBytes + pairRun
	return Codes{data: make([]byte, size), units: make([]float32, rows)}.WithCols(cols)
}

// WithCols reuses c's memory for rows of another length.
func (c Codes) WithCols(cols int) Codes {
	c.blocks, c.stride = cols/Strip, cols/Strip*blockBytes
	return c
}

// From returns the rows from first onward. Some sets multiply a little faster from an even row.
func (c Codes) From(first int) Codes {
	c.first += first
	return c
}

// holds reports whether c has the memory for that many rows.
func (c Codes) holds(rows int) bool {
	end := c.first + rows
	return c.blocks > 0 && c.first >= 0 && end <= len(c.units) && (end+end%2)*c.stride+pairRun <= len(c.data)
}

// rowsFrom returns c as kernels take it, with slices that start at a row.
func (s *Set) rowsFrom(c Codes, row int) Codes {
	row += c.first
	at := row * c.stride
	if s.paired && row%2 == 1 {
		at += pairRun - c.stride
	}
	c.data, c.units, c.first = c.data[at:], c.units[row:], 0
	return c
}

// interleave writes a row's codes to every other run of dst. Tiles that read pairs need no correction. They
// want in its place how much a block's scale exceeds the next one's.
func interleave(dst, codes []byte) {
	var next uint32
	for at := len(codes) - blockBytes + Strip; at > 0; at -= blockBytes {
		scale := binary.LittleEndian.Uint32(codes[at:])
		binary.LittleEndian.PutUint32(codes[at+4:], scale-next)
		next = scale
	}
	for at := 0; at < len(codes); at += pairRun {
		*(*[pairRun]byte)(dst[2*at:]) = [pairRun]byte(codes[at:])
	}
}
