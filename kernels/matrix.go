package kernels

import "unsafe"

const (
	// Lanes divides the column count of every matrix that a kernel writes.
	Lanes = 16
	// Strip is how many outputs of a linear layer are computed together, and how many inputs are rotated together.
	Strip = 64
	// TileRows is how many rows share one reading of the weights.
	TileRows = 6

	cacheLine = 64
)

// Matrix is a view of rows of floats. A Stride of zero repeats one row.
type Matrix struct {
	Data               []float32
	Rows, Cols, Stride int
}

// Floats returns n zeros that start on a cache line.
func Floats(n int) []float32 {
	x := make([]float32, n+cacheLine/4)
	skip := int(-uintptr(unsafe.Pointer(&x[0])) % cacheLine / 4)
	return x[skip : skip+n]
}

// Dense views data as rows with no gap between them.
func Dense(data []float32, rows, cols int) Matrix { return Matrix{data[:rows*cols], rows, cols, cols} }

// Repeat views one row as many.
func Repeat(row []float32, rows int) Matrix { return Matrix{row, rows, len(row), 0} }

// Row returns row i.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Stride:][:m.Cols] }

// Slice returns the rows from first up to end.
func (m Matrix) Slice(first, end int) Matrix {
	return Matrix{m.Data[first*m.Stride:], end - first, m.Cols, m.Stride}
}

// Columns returns n columns from first.
func (m Matrix) Columns(first, n int) Matrix { return Matrix{m.Data[first:], m.Rows, n, m.Stride} }

// holds reports whether m has the given shape, and the memory for it.
func (m Matrix) holds(rows, cols int) bool {
	return m.Rows == rows && m.Cols == cols && rows > 0 && cols > 0 && m.Stride >= 0 && (rows-1)*m.Stride+cols <= len(m.Data)
}

// whole reports whether m is sound, with a multiple of unit as its column count.
func (m Matrix) whole(unit int) bool { return m.holds(m.Rows, m.Cols) && m.Cols%unit == 0 }

func require(ok bool, operation string) {
	if !ok {
		panic("kernels: bad shapes for " + operation)
	}
}
