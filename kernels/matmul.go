package kernels

import "golang.org/x/sys/cpu"

const (
	// weightDepth is how many inputs of a strip are widened at a time: 64 KB, which stays in the second cache.
	weightDepth = 256
	// WeightScratch is how many floats of scratch MulWeights needs.
	WeightScratch = Strip * weightDepth
)

// panels are the right operand of a tile: element (k, column) is at
// data[column/Lanes*panelStride + k*stride + column%Lanes].
type panels struct {
	data                []float32
	stride, panelStride int
}

// Weights is a view of stored weights, a row for each output. Stride counts values.
type Weights struct {
	Data               []byte
	Format             Format
	Rows, Cols, Stride int
}

// Slice returns the rows from first up to end.
func (w Weights) Slice(first, end int) Weights {
	row := w.Stride * w.Format.Size()
	w.Data, w.Rows = w.Data[first*row:end*row], end-first
	return w
}

// holds reports whether w has so many rows, and the memory for them.
func (w Weights) holds(rows int) bool {
	return w.Rows == rows && w.Stride >= 0 && ((w.Rows-1)*w.Stride+w.Cols)*w.Format.Size() <= len(w.Data)
}

// MulWeights sets c to a times the transpose of w, for at most Strip rows of w. It reads the weights where
// they lie, and meanwhile pulls next into the cache.
//
// Here and in Mul and MulTransposed, each element is summed in the order of its inputs, so its bits do not
// depend on how the caller divides the rows and columns.
func (s *Set) MulWeights(c, a Matrix, w Weights, next []byte, scratch []float32) {
	size := w.Format.Size()
	require(c.whole(Lanes) && c.Cols <= Strip && a.whole(Lanes) && a.Rows == c.Rows && w.holds(c.Cols) && w.Cols == a.Cols, "MulWeights")
	transpose := [...]func([]float32, []byte, int, int){s.transposeF32, s.transposeF16, s.transposeBF16}[w.Format]
	ahead := prefetchOver(next, tiles(a.Rows)*a.Cols)
	for k := 0; k < a.Cols; k += weightDepth {
		depth := min(weightDepth, a.Cols-k)
		for row := 0; row < w.Rows; row += Lanes {
			transpose(scratch[row*depth:][:Lanes*depth], w.Data[(row*w.Stride+k)*size:], w.Stride*size, depth)
		}
		multiply(s.tile, c, a.Columns(k, depth), panels{scratch, Lanes, Lanes * depth}, k > 0, &ahead)
	}
}

// Transpose lays out x for MulTransposed, in as many floats of dst as x has. Lanes divides both of its sizes.
// The rows from a multiple of Lanes onward are at that multiple of x.Cols.
func (s *Set) Transpose(dst []float32, x Matrix) {
	require(x.whole(Lanes) && x.Rows%Lanes == 0, "Transpose")
	transpose := s.transposeF32
	if cpu.IsBigEndian {
		transpose = portableTransposer(hostF32)
	}
	for row := 0; row < x.Rows; row += Lanes {
		transpose(dst[row*x.Cols:][:Lanes*x.Cols], asBytes(x.Data[row*x.Stride:]), 4*x.Stride, x.Cols)
	}
}

// MulTransposed sets c to a times the transpose of a matrix that Transpose has laid out.
func (s *Set) MulTransposed(c, a Matrix, transposed []float32) {
	require(c.whole(Lanes) && a.holds(c.Rows, a.Cols) && c.Cols*a.Cols <= len(transposed), "MulTransposed")
	ahead := prefetchOver(nil, 1)
	for col := 0; col < c.Cols; col += Strip {
		b := panels{transposed[col*a.Cols:], Lanes, Lanes * a.Cols}
		multiply(s.tile, c.Columns(col, min(Strip, c.Cols-col)), a, b, false, &ahead)
	}
}

// Mul sets c to a times b.
func (s *Set) Mul(c, a, b Matrix) {
	require(c.whole(Lanes) && a.holds(c.Rows, a.Cols) && b.holds(a.Cols, c.Cols), "Mul")
	const depth = 96 // a head's values for this many keys stay in the first cache
	ahead := prefetchOver(nil, 1)
	for k := 0; k < a.Cols; k += depth {
		multiply(s.tile, c, a.Columns(k, min(depth, a.Cols-k)), panels{b.Data[k*b.Stride:], b.Stride, Lanes}, k > 0, &ahead)
	}
}

func multiply(tile tileFunc, c, a Matrix, b panels, resume bool, ahead *prefetch) {
	flag := 0
	if resume {
		flag = 1
	}
	for first, left := 0, tiles(c.Rows); left > 0; left-- {
		end := first + (c.Rows-first)/left
		tile(c.Slice(first, end), a.Slice(first, end), b, flag, ahead.take(a.Cols))
		first = end
	}
}

// tiles is how many tiles rows take. They are then made equally high, since a low one wastes its loads.
func tiles(rows int) int { return (rows + TileRows - 1) / TileRows }

// A prefetch tells a tile to touch data, then step bytes further, and so on, at a fixed rate in its work.
type prefetch struct {
	data []byte
	step int
}

// idle is what tiles touch when there is nothing to fetch: an unmapped address would cost a page walk each time.
var idle [1]byte

// prefetchOver spreads data over the given number of touches.
func prefetchOver(data []byte, touches int) prefetch {
	return prefetch{data, min(cacheLine, (len(data)+touches-1)/touches)}
}

func (p *prefetch) take(touches int) prefetch {
	if len(p.data) == 0 {
		return prefetch{idle[:], 0}
	}
	part := *p
	p.data = p.data[min(len(p.data), touches*p.step):]
	return part
}
