package engine

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/layago/laya-go/kernels"
)

// A conditioning readies a linear's inputs for quantising: x becomes (x - centre) * factor. The weights are
// divided by factor, and the centre's product goes into the bias, so in exact arithmetic nothing changes.
type conditioning struct{ centre, factor []float32 }

// rowWeights returns each row's share in the statistics of x. Rows above the median size count as if they had
// that size: a few tokens carry activations a thousand times the rest, and would otherwise decide everything.
func rowWeights(x kernels.Matrix, centre []float32) []float64 {
	energies := make([]float64, x.Rows)
	for i := range energies {
		for k, v := range x.Row(i) {
			energies[i] += square(v - centre[k])
		}
	}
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

// moments returns the weighted mean and variance of each of x's columns.
func moments(x kernels.Matrix) (mean []float32, variance []float64) {
	mean, variance = make([]float32, x.Cols), make([]float64, x.Cols)
	sums := make([]float64, x.Cols)
	for i, weight := range rowWeights(x, mean) {
		for k, v := range x.Row(i) {
			sums[k] += weight * float64(v)
		}
	}
	for k, sum := range sums {
		mean[k] = float32(sum)
	}
	for i, weight := range rowWeights(x, mean) {
		for k, v := range x.Row(i) {
			variance[k] += weight * square(v-mean[k])
		}
	}
	return mean, variance
}

// smoothing returns the factors for inputs of the given variance, whose weights have the given mean square.
//
// The noise of a block's product is its activations' size times its weights', which is least when each input
// is as large as its weights. Each block is then scaled so that its weights are as large as any other's, since
// activations have a step for each block but weights only one for each output. The signs are random, so that
// no regular pattern of inputs can line up with a row of the Hadamard matrix.
func smoothing(variance, weightSquares []float64) []float32 {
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
	factor, signs := make([]float32, len(variance)), rand.NewPCG(1, 2)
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
	return factor
}

func square(x float32) float64 { return float64(x) * float64(x) }

func median(x []float64) float64 { return slices.Sorted(slices.Values(x))[len(x)/2] }
