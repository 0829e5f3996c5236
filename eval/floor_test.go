package eval

import (
	"math/rand/v2"
	"testing"
)

// A fit is worth having where, four times in five, it is nearer the truth than what it replaces: for a type, a
// temperature that is off by half as much again; for a bucket, its type's, taken to be off by a fifth.
func TestFloorsAreTheSmallestSizesAtWhichAFitUsuallyWins(t *testing.T) {
	const trials, truth = 300, 2.0
	random, floors := rand.New(rand.NewPCG(1, 0)), map[float64]int{}
	for _, n := range []int{10, 25, 50, 100, 200} {
		wins := map[float64]int{}
		for range trials {
			fitted := bestTemperature(simulate(random, choiceOf("q", 4), n, truth))
			for _, off := range []float64{1.5, 1.2} {
				if max(fitted/truth, truth/fitted) < off {
					wins[off]++
				}
			}
		}
		t.Logf("%3d answers: within a factor of 1.5 in %d%% of fits, of 1.2 in %d%%", n, 100*wins[1.5]/trials, 100*wins[1.2]/trials)
		for off, won := range wins {
			if floors[off] == 0 && 5*won >= 4*trials {
				floors[off] = n
			}
		}
	}
	if floors[1.5] != MinTypeAnswers || floors[1.2] != MinBucketAnswers {
		t.Fatalf("the floors should be %v", floors)
	}
}
