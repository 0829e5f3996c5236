package engine

import (
	"math"

	"github.com/layago/laya-go/kernels"
)

// angles says which rotary position embedding a layer uses.
type angles int

const (
	globalAngles angles = iota
	localAngles
	noAngles
)

// A ropeTable holds rows of 32 cosines and 32 sines.
type ropeTable struct {
	byPosition []float32 // as far as any pass has needed
	byRow      []float32 // for this pass
}

func (t *ropeTable) fill(base float64, members []member) {
	t.byRow = t.byRow[:0]
	for i := range members {
		s := &members[i]
		t.extend(base, len(s.IDs))
		for token := range s.IDs {
			t.byRow = append(t.byRow, t.byPosition[s.position(token)*headSize:][:headSize]...)
		}
	}
}

// extend rounds frequencies and angles to float32 as upstream does: at position 8,000 that moves an angle by 0.0005.
func (t *ropeTable) extend(base float64, positions int) {
	const half = headSize / 2
	if len(t.byPosition) >= positions*headSize {
		return
	}
	var frequencies [half]float32
	for i := range frequencies {
		frequencies[i] = 1 / float32(math.Pow(base, float64(i)/half))
	}
	for position := len(t.byPosition) / headSize; position < positions; position++ {
		var row [headSize]float32
		for i, frequency := range frequencies {
			sin, cos := math.Sincos(float64(float32(position) * frequency))
			row[i], row[half+i] = float32(cos), float32(sin)
		}
		t.byPosition = append(t.byPosition, row[:]...)
	}
}

func (t *ropeTable) rows(first, end int) kernels.Matrix {
	return kernels.Dense(t.byRow[first*headSize:], end-first, headSize)
}
