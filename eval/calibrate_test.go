package eval

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/laya"
)

func calibrate(t *testing.T, outcomes []*Outcome, start *laya.Calibration, o FitOptions) (*laya.Calibration, *Report) {
	t.Helper()
	c, r, err := Calibrate(outcomes, start, o)
	if err != nil {
		t.Fatal(err)
	}
	return c, r
}

func near(t *testing.T, name string, got, want, share float64) {
	t.Helper()
	if within := math.Abs(got-want) <= share*want; !within {
		t.Errorf("%s is %v; want %v", name, got, want)
	}
}

func TestFitAndMetricsAreWithinOnePercentOfPythons(t *testing.T) {
	var recording struct {
		Metrics Metrics
		Rows    [][]int
	}
	must(0, json.Unmarshal(must(os.ReadFile(testenv.Testdata("calibration", "recording.json"))), &recording))
	var outcomes []*Outcome
	for _, row := range recording.Rows {
		var logits []float32
		for _, tenths := range row[2:] {
			logits = append(logits, float32(tenths)/10)
		}
		q := []laya.Question{choiceOf("c", len(logits)), laya.Score("s", "?", "a", "b", "c"), laya.Noul("n", "?")}[row[0]]
		outcomes = append(outcomes, outcome(q, row[1], logits...))
	}
	want := must(laya.ReadCalibration(testenv.Testdata("calibration", "python.json")))
	got, _ := calibrate(t, outcomes, uniform(1), FitOptions{Binning: true})
	for i := range want.ByType {
		near(t, "a type's temperature", got.ByType[i], want.ByType[i], 0.01)
	}
	for _, bucket := range []string{"choice:2", "choice:3-5"} {
		near(t, bucket, got.ByBucket[bucket], want.ByBucket[bucket], 0.01)
	}
	want.Binning, got = nil, must(laya.ReadCalibration(testenv.Testdata("calibration", "python.json")))
	outcomes = reread(outcomes, want)
	for _, name := range []string{ECE, Brier, AURC} {
		near(t, name, Measure(outcomes)[name], recording.Metrics[name], 0.01)
	}
	for i, value := range fitBins(only(outcomes, func(o *Outcome) bool { return bucketOf(o) == "choice:3-5" })) {
		near(t, "a bin", value, got.Binning["choice:3-5"][i], 0.01)
	}
}

func TestKnownTemperaturesAreRecoveredByBucketAndLanguage(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	german := simulate(random, laya.Noul("n", "?"), 3000, 4)
	for _, o := range german {
		o.Row.Language = "DE-at"
	}
	outcomes := slices.Concat(german, simulate(random, laya.Noul("n", "?"), 1000, 1), simulate(random, choiceOf("a", 2), 3000, 0.7), simulate(random, choiceOf("b", 6), 3000, 3))
	c, r := calibrate(t, outcomes, uniform(1), FitOptions{ByLanguage: true})
	const threeErrors = 0.13 // the standard error of a fit on 3,000 two-way answers is 4.2%
	near(t, "choice:2", c.ByBucket["choice:2"], 0.7, threeErrors)
	near(t, "choice:6-10", c.ByBucket["choice:6-10"], 3, threeErrors)
	near(t, "German", c.ByLanguage["de"].Of(laya.Noul("n", "?")), 4, threeErrors)
	if r.Rows != 5000 || r.Overall.Metrics[ECE] > r.Overall.Before.Metrics[ECE]/2 {
		t.Errorf("on %d rows, %v became %v", r.Rows, r.Overall.Before.Metrics, r.Overall.Metrics)
	}
}

func TestRefitClearsWhatWouldHideItAndStaysInTheRuntimesRange(t *testing.T) {
	start := uniform(1.5)
	start.ByBucket = map[string]float64{"choice:3-5": 0.6, "choice:11+": 0.5, "noul:2": 3}
	start.Binning = map[string]laya.Bins{"choice:3-5": {1}}
	random := rand.New(rand.NewPCG(3, 0))
	outcomes := slices.Concat(simulate(random, choiceOf("c", 4), 150, 20), simulate(random, laya.Noul("n", "?"), 20, 1))
	c, r := calibrate(t, outcomes, start, FitOptions{})
	if c.ByType != [3]float64{laya.MaxTemperature, 1.5, 1.5} || len(c.ByBucket) != 1 || c.ByBucket["noul:2"] != 3 || len(c.Binning) != 0 || len(start.ByBucket) != 3 {
		t.Errorf("%+v", c)
	}
	if table := r.Fit.Temperatures; table[0].Note != "at the limit of the range" || table[1].Note != "not fitted: needs 50 answers" {
		t.Errorf("%+v", table)
	}
}

// The true error is known here: given the logits, an answer is wrong with a probability that the simulation sets.
func TestThresholdsKeepTheirPromiseWhereTheObservedErrorWouldNot(t *testing.T) {
	const trials, rows, truth, allowed = 200, 600, 2.0, 0.05
	random, q := rand.New(rand.NewPCG(4, 0)), choiceOf("q", 4)
	population := reread(simulate(random, q, 4000, truth), uniform(truth))
	broken, naivelyBroken, coverage := 0, 0, 0.0
	for trial := range uint64(trials) {
		outcomes := simulate(random, q, rows, truth)
		c, _ := calibrate(t, outcomes, uniform(1), FitOptions{MaxError: allowed, Seed: trial})
		naive := laya.Never
		for _, p := range curve(reread(outcomes, c)) {
			if p.Error <= allowed {
				naive = p.MinConfidence
			}
		}
		confidences := make([]float64, len(population))
		for i, o := range population {
			loss, _ := lossAt(o.Answer.Logits, o.Answer.Index, 1/c.Of(q))
			confidences[i] = math.Round(1e4*math.Exp(-loss)) / 1e4
		}
		breaks := func(threshold float64) (_ bool, accepted float64) {
			wrong := 0.0
			for i, confidence := range confidences {
				if confidence >= threshold {
					accepted, wrong = accepted+1, wrong+1-population[i].Answer.AnswerConfidence
				}
			}
			return wrong > allowed*accepted, accepted / float64(len(population))
		}
		ours, accepted := breaks(c.MinConfidence["field:q"])
		naively, _ := breaks(naive)
		broken, naivelyBroken, coverage = broken+int(indicator(ours)), naivelyBroken+int(indicator(naively)), coverage+accepted/trials
	}
	t.Logf("broken in %d of %d trials, at a mean coverage of %.2f; by the observed error, in %d", broken, trials, coverage, naivelyBroken)
	if broken > trials*5/100 || coverage < 0.4 || naivelyBroken < trials/4 {
		t.Fail()
	}
}

func TestPromiseTakesEnoughIndependentAnswers(t *testing.T) {
	sure := func(n int) []*Outcome { return slices.Repeat([]*Outcome{outcome(choiceOf("q", 2), 0, 30, 0)}, n) }
	// 0.98 to the power of 149 is the first under 0.05.
	if few, enough := fitThreshold(sure(9), sure(148), 0.02, 0.95), fitThreshold(sure(9), sure(149), 0.02, 0.95); few.MinConfidence != laya.Never || enough.Accepted != 149 {
		t.Errorf("%+v\n%+v", few, enough)
	}
	if table, _ := fitThresholds(sure(9), sure(500), FitOptions{MaxError: 0.02, Assurance: 0.95, ByBucket: true}, rand.New(rand.NewPCG(0, 0))); table[0].Answers != 1 {
		t.Errorf("the answers of one row gave %+v", table)
	}
	near(t, "the binomial tail", binomialAtMost(2, 4, 0.5), 11.0/16, 1e-12)
}

func TestMetricsOfAnExampleWorkedByHand(t *testing.T) {
	q, three := laya.Score("q", "?", "a", "b"), float32(math.Log(3)) // a confidence of 0.75
	got := Measure([]*Outcome{outcome(q, 0, three, 0), outcome(q, 0, three, 0), outcome(q, 1, three, 0), outcome(q, 1, 0, 0)})
	for name, want := range (Metrics{
		Accuracy: 0.5, MacroF1: 1.0 / 3, ScoreMAE: 1.75 / 4, Brier: 0.9375 / 4, ECE: 0.1875, LogLoss: -math.Log(0.75*0.75*0.25*0.5) / 4, AURC: 0.375,
	}) {
		near(t, name, got[name], want, 1e-6)
	}
}
