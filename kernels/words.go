package kernels

// Products in 16-bit integers need no packing: both sides are rounded as they are used, a block of each row at
// a time. A block is its codes, two to a float, and then Lanes copies of their step.
const (
	wordDepth = 512 // inputs in a block
	// WordScratch is how many floats of scratch MulWords needs.
	WordScratch = (Strip + Lanes) * (wordDepth/2 + Lanes)
)

// WordCols is how many floats hold the words of a row of cols values.
func WordCols(cols int) int { return cols/2 + Lanes*((cols+wordDepth-1)/wordDepth) }

// HasWords reports whether the set has a MulWords that is worth using in place of MulWeights. ARM's multiplies
// 16-bit integers no faster than floats.
func (s *Set) HasWords() bool { return s.tileInt16 != nil && s.Name != portable.Name }

// Words rounds a row for MulWords, into WordCols floats of dst. Strip divides its length.
func (s *Set) Words(dst, row []float32) {
	require(len(row)%Strip == 0 && len(dst) >= WordCols(len(row)), "Words")
	for k := 0; k < len(row); k += wordDepth {
		depth := min(wordDepth, len(row)-k)
		s.wordsF32(Dense(dst[WordCols(k):], 1, WordCols(depth)), asBytes(row[k:]), 0, depth)
	}
}

// MulWords is MulWeights for rows that Words has rounded.
func (s *Set) MulWords(c, a Matrix, w Weights, next []byte, scratch []float32) {
	require(c.whole(Lanes) && c.Cols <= Strip && w.holds(c.Cols) && w.Cols%Strip == 0 && a.holds(c.Rows, WordCols(w.Cols)), "MulWords")
	size := w.Format.Size()
	words := [...]func(Matrix, []byte, int, int){s.wordsF32, s.wordsF16, s.wordsBF16}[w.Format]
	ahead := prefetchOver(next, tiles(a.Rows)*w.Cols/2)
	for k := 0; k < w.Cols; k += wordDepth {
		depth := min(wordDepth, w.Cols-k)
		block := Dense(scratch, Lanes, WordCols(depth))
		transposed := scratch[len(block.Data):][:w.Rows*block.Cols]
		for row := 0; row < w.Rows; row += Lanes {
			words(block, w.Data[(row*w.Stride+k)*size:], w.Stride*size, depth)
			s.Transpose(transposed[row*block.Cols:], block)
		}
		multiply(s.tileInt16, c, a.Columns(WordCols(k), depth/2), panels{transposed, Lanes, Lanes * block.Cols}, k > 0, &ahead)
	}
}
