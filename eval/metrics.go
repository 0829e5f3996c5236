package eval

import (
	"cmp"
	"math"
	"slices"

	"github.com/layago/laya-go/schema"
)

// The names of the [Metrics].
const (
	Accuracy       = "accuracy" // a score is right if its most probable level is
	MacroF1        = "macro_f1" // the mean over the labels that were expected or given, and then over the fields
	MeanConfidence = "mean_confidence"
	ECE            = "ece"            // the gap between confidence and accuracy, over 15 bins
	Brier          = "brier"          // the mean square of the confidence less 1 if right, or less 0 if wrong
	LogLoss        = "log_loss"       // of the right option's probability, which binning does not change
	AURC           = "aurc"           // the error among the accepted answers, averaged over all coverages
	ScoreMAE       = "score_mae"      // only of scores: the distance from the expected level to the label
	Coverage       = "coverage"       // only under a minimum confidence: the share of answers that pass
	AcceptedError  = "accepted_error" // likewise: the share of those that are wrong, or 0 if none pass
)

// Metrics are figures about some answers, by name. Those that do not apply are left out.
type Metrics map[string]float64

const (
	reliabilityBins = 15
	curvePoints     = 200
	// droppedProbability stands for that of a right option which narrowing dropped.
	droppedProbability = 1e-6
)

// Measure computes the metrics of some outcomes.
func Measure(outcomes []*Outcome) Metrics {
	if len(outcomes) == 0 {
		return Metrics{}
	}
	sums, counts := Metrics{}, Metrics{}
	add := func(name string, value float64) { sums[name], counts[name] = sums[name]+value, counts[name]+1 }
	for _, o := range outcomes {
		a, right := o.Answer, indicator(o.right())
		add(Accuracy, right)
		add(MeanConfidence, a.AnswerConfidence)
		add(Brier, (a.AnswerConfidence-right)*(a.AnswerConfidence-right))
		add(LogLoss, o.logLoss())
		if o.Question.Type == schema.Score {
			add(ScoreMAE, math.Abs(a.Score-o.Label))
		}
		if a.Gated {
			add(Coverage, indicator(!a.LowConfidence))
			if sums[AcceptedError] += 0; !a.LowConfidence {
				add(AcceptedError, 1-right)
			}
		}
	}
	fields, byField := group(outcomes, fieldOf)
	for _, field := range fields {
		add(MacroF1, macroF1(confusions(byField[field])))
	}
	for name := range sums {
		sums[name] /= max(counts[name], 1)
	}
	for _, bin := range reliability(outcomes) {
		sums[ECE] += float64(bin.Answers) / float64(len(outcomes)) * math.Abs(bin.Confidence-bin.Accuracy)
	}
	covered := 0.0
	for _, p := range curve(outcomes) {
		sums[AURC], covered = sums[AURC]+p.Error*(p.Coverage-covered), p.Coverage
	}
	return sums
}

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func (o *Outcome) logLoss() float64 {
	if o.target() < 0 {
		return -math.Log(droppedProbability)
	}
	loss, _ := lossAt(o.Answer.Logits, o.target(), 1/o.Answer.Temperature)
	return loss
}

// lossAt returns the log loss of logits that are multiplied by a scale, and its derivative by the scale.
func lossAt(logits []float32, target int, scale float64) (loss, slope float64) {
	top := float64(slices.Max(logits))
	var sum, weighted float64
	for _, logit := range logits {
		gap := float64(logit) - top
		odds := math.Exp(gap * scale)
		sum, weighted = sum+odds, weighted+odds*gap
	}
	gap := float64(logits[target]) - top
	return math.Log(sum) - gap*scale, weighted/sum - gap
}

// Bin is the answers of about one confidence.
type Bin struct {
	Answers    int     `json:"answers"`
	Confidence float64 `json:"confidence"` // their mean
	Accuracy   float64 `json:"accuracy"`
}

// reliability leaves out empty bins. As in Python's ECE, a bin holds its upper edge.
func reliability(outcomes []*Outcome) (filled []Bin) {
	var bins [reliabilityBins]Bin
	for _, o := range outcomes {
		b := &bins[max(int(math.Ceil(o.Answer.AnswerConfidence*reliabilityBins))-1, 0)]
		b.Answers, b.Confidence, b.Accuracy = b.Answers+1, b.Confidence+o.Answer.AnswerConfidence, b.Accuracy+indicator(o.right())
	}
	for _, b := range bins {
		if n := float64(b.Answers); n > 0 {
			filled = append(filled, Bin{b.Answers, b.Confidence / n, b.Accuracy / n})
		}
	}
	return filled
}

// Point is what a threshold would accept.
type Point struct {
	MinConfidence float64 `json:"min_confidence"`
	Coverage      float64 `json:"coverage"`
	Error         float64 `json:"error"` // among the accepted

	accepted, wrong int
	doubt           float64 // how many would be wrong if the confidences were true
}

// surestFirst keeps the order of equals.
func surestFirst(outcomes []*Outcome) []*Outcome {
	sorted := slices.Clone(outcomes)
	slices.SortStableFunc(sorted, func(a, b *Outcome) int {
		return cmp.Compare(b.Answer.AnswerConfidence, a.Answer.AnswerConfidence)
	})
	return sorted
}

// curve has a point for each confidence that occurs, from the highest.
func curve(outcomes []*Outcome) (points []Point) {
	var p Point
	sorted := surestFirst(outcomes)
	for i, o := range sorted {
		p.MinConfidence = o.Answer.AnswerConfidence
		p.accepted, p.doubt = i+1, p.doubt+1-p.MinConfidence
		if !o.right() {
			p.wrong++
		}
		if i+1 == len(sorted) || sorted[i+1].Answer.AnswerConfidence != p.MinConfidence {
			p.Coverage, p.Error = float64(i+1)/float64(len(sorted)), float64(p.wrong)/float64(i+1)
			points = append(points, p)
		}
	}
	return points
}

// thin keeps up to n evenly spaced points, the last among them.
func thin(points []Point, n int) []Point {
	kept := make([]Point, min(n, len(points)))
	for i := range kept {
		kept[i] = points[(i+1)*len(points)/len(kept)-1]
	}
	return kept
}
