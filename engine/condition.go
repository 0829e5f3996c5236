package engine

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/layago/laya-go/kernels"
)

// ownCentres is how many tokens have a centre of their own. All others share centre 0.
const ownCentres = 15

// commonTokens are the most frequent in calibration: the separator, the marker, the prompt's fixed words.
// Their activations are much the same from one sequence to the next, so measured from their own mean they are
// small, and so is their noise. Answers hang on just these rows: with one centre for all, the separator's
// noise in the first layers caused the largest errors by far.
type commonTokens []int32

func findCommonTokens(seqs []Sequence) commonTokens {
	const fewest = 16 // a mean of fewer is no estimate
	counts := map[int32]int{}
	for _, s := range seqs {
		for _, id := range s.IDs {
			counts[id]++
		}
	}
	maps.DeleteFunc(counts, func(_ int32, n int) bool { return n < fewest })
	ids := slices.SortedFunc(maps.Keys(counts), func(a, b int32) int { return cmp.Or(counts[b]-counts[a], int(a-b)) })
	return ids[:min(len(ids), ownCentres)]
}

func (c commonTokens) centre(id int32) uint8 { return uint8(slices.Index(c, id) + 1) }

// temper turns rows' squared sizes into their shares in a statistic, which add up to one. Rows above the median
// size count as if they had that size: a few tokens carry activations a thousand times the rest, and would
// otherwise decide everything.
func temper(energies []float64) []float64 {
	typical, total := max(median(energies), math.SmallestNonzeroFloat32), 0.0
	for i, energy := range energies {
		energies[i] = typical / max(energy, typical)
		total += energies[i]
	}
	for i := range energies {
		energies[i] /= total
	}
	return energies
}

// fitCentres sets each centre, zero so far, to the mean of its rows.
func fitCentres(centres kernels.Matrix, in operand, shares []float64) {
	sums, totals := make([]float64, len(centres.Data)), make([]float64, centres.Rows)
	for i, share := range shares {
		sum := sums[int(in.centres[i])*centres.Cols:]
		totals[in.centres[i]] += share
		for k, v := range in.values.Row(i) {
			sum[k] += float64(share * float64(v))
		}
	}
	for i, sum := range sums {
		if total := totals[i/centres.Cols]; total > 0 {
			centres.Data[i] = float32(sum / total)
		}
	}
}

// smooth sets the factors for inputs of the given variance, whose weights have the given mean square.
//
// The noise of a block's product is its activations' size times its weights', which is least when each input
// is as large as its weights. Each block is then scaled so that its weights are as large as any other's, since
// activations have a step for each block but weights only one for each output. The signs are random, so that
// no regular pattern of inputs can line up with a row of the Hadamard matrix.
func smooth(factor []float32, variance, weightSquares []float64) {
	const (
		tiny = 1e-24
		// An input that was quiet in calibration may be loud later, so none is taken to matter less than this
		// share of the median.
		quietest = 0.05
	)
	importance := make([]float64, len(variance))
	for k := range importance {
		importance[k] = variance[k] * weightSquares[k]
	}
	floor := quietest*median(importance) + tiny
	signs := rand.NewPCG(1, 2)
	for first := 0; first < len(factor); first += kernels.Strip {
		block := 0.0
		for k := first; k < first+kernels.Strip; k++ {
			importance[k] = math.Sqrt(importance[k] + floor) // the mean square that its weights will have
			block += importance[k] / kernels.Strip
		}
		for k := first; k < first+kernels.Strip; k++ {
			factor[k] = float32(math.Sqrt((weightSquares[k]+tiny)/importance[k]*block)) * (1 - 2*float32(signs.Uint64()>>63))
		}
	}
}

func square(x float32) float64 { return float64(x) * float64(x) }

func median(x []float64) float64 { return slices.Sorted(slices.Values(x))[len(x)/2] }
