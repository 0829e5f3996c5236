package engine

import (
	"cmp"
	"math"
	"slices"
)

const (
	// noisiest is the most that a packed linear may be off, as a share of its outputs' spread.
	noisiest = 0.2
	// worstDrift is the most that the probabilities of the self-check's questions may move on average, at
	// temperature 1.
	worstDrift = 0.02
	// toleranceFactor is the tolerance in units of the typical error of a difference of logits.
	toleranceFactor = 4
	// finerFactor is the same for Int16, whose error is so small that more of the long tail can be covered.
	finerFactor = 10
)

// selfCheck compares the packed model with the original on sequences that packing has not seen. It keeps in
// fp32 the linears that are too noisy by themselves, then more of the noisiest until the answers agree, and
// sets the tolerance from what error remains.
func (k *packer) selfCheck(seqs []Sequence) error {
	want, err := k.runAll(seqs, &k.model.exact)
	if err != nil {
		return err
	}
	order, kept := make([]int, len(k.noise)), 0
	for i, noise := range k.noise {
		if order[i] = i; !(noise <= noisiest) {
			k.noise[i], kept = math.Inf(1), kept+1
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(k.noise[b], k.noise[a]) })

	for more := 4; ; kept, more = min(kept+more, len(order)), 3*more {
		for _, i := range order[:kept] {
			k.file.ceilings[i] = 0
		}
		if kept == len(order) {
			return nil
		}
		plan := k.file.plan(k.model, k.common)
		got, err := k.runAll(seqs, &plan)
		if err != nil {
			return err
		}
		drift, logitError := disagreement(want, got)
		if drift <= worstDrift {
			*k.file.tolerance = float32(toleranceFactor * logitError)
			return k.checkFiner(seqs[:(len(seqs)+1)/2], want)
		}
	}
}

// checkFiner gives Int16 a tolerance, if it is narrow enough to settle most of what Fast cannot.
func (k *packer) checkFiner(seqs []Sequence, want []item) error {
	if !k.workers[0].HasWords() {
		return nil
	}
	plan := k.file.finerPlan(k.model)
	got, err := k.runAll(seqs, &plan)
	if err != nil {
		return err
	}
	_, logitError := disagreement(want[:len(seqs)], got)
	if tolerance := float32(finerFactor * logitError); tolerance < *k.file.tolerance/3 {
		*k.file.finerTolerance = tolerance
	}
	return nil
}

// disagreement returns the mean, over questions, of the largest change of a probability; and the root mean
// square error of a difference of two logits.
func disagreement(want, got []item) (drift, logitError float64) {
	compared := 0
	for i := range want {
		a, b := want[i].Logits, got[i].Logits
		largest, squares := 0.0, 0.0
		for j := range a {
			largest = max(largest, math.Abs(probability(a, j)-probability(b, j)))
			for other := range j {
				squares += square(a[j] - a[other] - (b[j] - b[other]))
			}
		}
		drift += largest / float64(len(want))
		if pairs := len(a) * (len(a) - 1) / 2; pairs > 0 {
			logitError, compared = logitError+squares/float64(pairs), compared+1
		}
	}
	return drift, math.Sqrt(logitError / float64(max(compared, 1)))
}

func probability(logits []float32, option int) float64 {
	sum := 0.0
	for _, z := range logits {
		sum += math.Exp(float64(z) - float64(logits[option]))
	}
	return 1 / sum
}
