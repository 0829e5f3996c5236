package eval

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/layago/laya-go/laya"
)

// Threshold is the minimum confidence for one field or bucket, and what it did on the held-out rows.
type Threshold struct {
	Key           string  `json:"key"`            // as in [laya.Thresholds]
	MinConfidence float64 `json:"min_confidence"` // [laya.Never] if none could be promised
	Answers       int     `json:"answers"`
	Accepted      int     `json:"accepted"`
	Wrong         int     `json:"wrong"`    // of those accepted
	Coverage      float64 `json:"coverage"` // the share to expect to be accepted
	Note          string  `json:"note,omitempty"`
}

const candidateThresholds = 50

// fitThreshold finds a low threshold whose true error is at most maxError, with the given assurance.
//
// It is split fixed-sequence testing (Angelopoulos et al., "Learn then Test", 2021). The rows that fitted the
// calibration propose thresholds, the most promising first. Each gets an exact binomial test on the held-out rows,
// and the first failure ends the search. A bad threshold can then pass only if the first bad one in the order does,
// so trying many costs no assurance.
func fitThreshold(fit, held []*Outcome, maxError, assurance float64) Threshold {
	t := Threshold{MinConfidence: laya.Never, Answers: len(held)}
	needed := int(math.Ceil(math.Log(1-assurance) / math.Log(1-maxError))) // to pass with none wrong
	tested := curve(held)
	for _, candidate := range propose(fit, len(held), needed, maxError) {
		var p Point
		for _, reached := range tested {
			if reached.MinConfidence >= candidate {
				p = reached
			}
		}
		if binomialAtMost(p.wrong, p.accepted, maxError) > 1-assurance {
			break
		}
		if candidate < t.MinConfidence {
			t.MinConfidence, t.Accepted, t.Wrong, t.Coverage = candidate, p.accepted, p.wrong, p.Coverage
		}
	}
	if len(held) < needed {
		t.Note = fmt.Sprintf("too few rows: it takes %d held-out answers, none of them wrong", needed)
	} else if t.Accepted == 0 {
		t.Note = "none passed: label more rows, or allow more error"
	}
	return t
}

// propose orders thresholds by how clearly each is expected to pass on so many held-out answers.
func propose(fit []*Outcome, held, needed int, maxError float64) (thresholds []float64) {
	promise := func(p Point) float64 {
		// The mistakes that were seen are few, and the confidences may be off: their mean is steadier than either.
		rate, accepted := (float64(p.wrong)+p.doubt)/2/float64(p.accepted), p.Coverage*float64(held)
		if accepted < float64(needed) {
			return math.Inf(-1)
		}
		// The margin for sampling error keeps a few very sure answers from going first.
		return (maxError*accepted - rate*accepted - 1) / math.Sqrt(accepted)
	}
	points := thin(curve(fit), candidateThresholds)
	slices.SortStableFunc(points, func(a, b Point) int {
		return cmp.Or(cmp.Compare(promise(b), promise(a)), b.accepted-a.accepted)
	})
	for _, p := range points {
		thresholds = append(thresholds, p.MinConfidence)
	}
	return thresholds
}

// binomialAtMost is the probability of up to k events in n trials.
func binomialAtMost(k, n int, p float64) (sum float64) {
	logTerm := float64(n) * math.Log1p(-p)
	for i := 0; i <= k; i++ {
		sum += math.Exp(logTerm)
		logTerm += math.Log(float64(n-i) / float64(i+1) * p / (1 - p))
	}
	return sum
}
