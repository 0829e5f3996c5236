package kernels

// Norm is LayerNorm on each row of src, whose length Strip divides. dst may be src.
func (s *Set) Norm(dst, src Matrix, gain, bias []float32, epsilon float32) {
	require(dst.whole(Strip) && src.holds(dst.Rows, dst.Cols) && len(gain) == dst.Cols && len(bias) == dst.Cols, "Norm")
	s.norm(dst, src, gain, bias, epsilon, 1/float32(dst.Cols))
}

// Softmax replaces each row by the softmax of scale times it, for a positive scale. -Inf gives exactly zero.
// Whole groups of Lanes such entries at either end of a row do not change the bits of the rest.
func (s *Set) Softmax(x Matrix, scale float32) {
	require(x.whole(Lanes), "Softmax")
	s.softmax(x, scale)
}

// Add sets dst to a + b. Here and in the operations like it, dst may be a or b.
func (s *Set) Add(dst, a, b Matrix) {
	require(alike(dst, a, b), "Add")
	s.add(dst, a, b)
}

// AddChosen adds to each row of x the row of table that its choice names, counting from 1. 0 names none.
func (s *Set) AddChosen(x, table Matrix, choices []uint8) {
	require(x.whole(Lanes) && table.holds(table.Rows, x.Cols) && len(choices) == x.Rows, "AddChosen")
	for i, choice := range choices {
		if choice > 0 {
			row := Matrix{x.Row(i), 1, x.Cols, 0}
			s.add(row, row, Matrix{table.Row(int(choice) - 1), 1, x.Cols, 0})
		}
	}
}

// Max sets dst to the larger of a and b. With zeros as b it is ReLU.
func (s *Set) Max(dst, a, b Matrix) {
	require(alike(dst, a, b), "Max")
	s.max(dst, a, b)
}

// GELUGate sets dst to gelu(a) * b, with the erf form of GELU.
func (s *Set) GELUGate(dst, a, b Matrix) {
	require(alike(dst, a, b), "GELUGate")
	s.geluGate(dst, a, b)
}

// RoPE turns the halves of each row of one attention head, by a row of 32 cosines and then 32 sines.
func (s *Set) RoPE(x, table Matrix) {
	require(x.holds(x.Rows, Strip) && table.holds(x.Rows, Strip), "RoPE")
	s.rope(x, table)
}

func alike(dst, a, b Matrix) bool {
	return dst.whole(Lanes) && a.holds(dst.Rows, dst.Cols) && b.holds(dst.Rows, dst.Cols)
}
