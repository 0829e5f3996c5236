package laya

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func TestOnlyOptionIsCertain(t *testing.T) {
	a := reading{question: Choice("q", "?", "done"), temperature: 1}.answer(output(Exact, 0, -3))
	if a.Choice != "done" || a.Probabilities[0] != 1 || a.Confidence != 1 || a.AnswerConfidence != 1 {
		t.Fatalf("%+v", a)
	}
}

func TestProbabilitiesRoundHalfToEven(t *testing.T) {
	q := Score("q", "?", make([]string, 32)...)
	if a := (reading{question: q, temperature: 1}).answer(output(Exact, 0, make([]float32, 32)...)); a.Probabilities[0] != 0.0312 {
		t.Errorf("1/32 is %v", a.Probabilities[0])
	}
	// Python's round gives these, because neither number is exactly a half in binary.
	if got := []float64{round4(0.00015), round4(0.00025)}; !slices.Equal(got, []float64{0.0001, 0.0003}) {
		t.Error(got)
	}
}

func TestHugeActLogitsGiveAProbability(t *testing.T) {
	out := output(Exact, 0, 0, 1)
	out.Act = []float32{4500, -4500}
	if a := (reading{question: Noul("q", "?"), temperature: 1}).answer(out); a.ActProbability != 1 {
		t.Fatal(a.ActProbability)
	}
}

func TestAnswersKeepTheCallersOrderOfOptions(t *testing.T) {
	q := Choice("q", "?", "a", "b", "c")
	q.Order = []int{2, 0, 1}
	a := reading{question: q, temperature: 1}.answer(output(Exact, 0, float32(math.Log(5)), float32(math.Log(3)), float32(math.Log(2))))
	if a.Choice != "c" || !slices.Equal(a.Probabilities, []float64{0.3, 0.2, 0.5}) {
		t.Fatalf("%+v", a)
	}
}

func TestOnlyAChoiceIsDecidedBeforeRounding(t *testing.T) {
	for _, c := range []struct {
		question Question
		second   float32
		want     int
	}{
		{Choice("q", "?", "a", "b"), 1e-5, 1},
		{Score("q", "?", "a", "b"), 1e-5, 0},
		{Noul("q", "?"), -1e-5, 1},
	} {
		if a := (reading{question: c.question, temperature: 1}).answer(output(Exact, 0, 0, c.second)); a.Index != c.want {
			t.Errorf("a %v picked %d", c.question.Type, a.Index)
		}
	}
}

func TestTemperaturesAreClampedOrReplacedWithAWarning(t *testing.T) {
	for given, want := range map[string]float64{
		"0.1006": 0.5, "7.0": 5, "-1": 0.5, "true": 1, "null": 1, "NaN": 1, "-Infinity": 1, `"warm"`: 1, strings.Repeat("9", 400): 1,
	} {
		for _, config := range []string{`{"temperature": [` + given + `, 2, 2]}`, `{"temperature_by_options": {"choice:2": ` + given + `}}`} {
			temps := must(ownCalibration([]byte(config)))
			if got := temps.Of(Choice("q", "?", "a", "b")); got != want || len(temps.warnings) != 1 {
				t.Errorf("%.60s gave %v with %q; want %v and one warning", config, got, temps.warnings, want)
			}
		}
	}
}

func TestBucketsTemperatureWinsOverItsTypes(t *testing.T) {
	temps := must(ownCalibration([]byte(`{"temperature": [2, "3", 4], "temperature_by_options": {"score:3-5": 0.5, "score:11+": 5}}`)))
	for levels, want := range map[int]float64{1: 3, 2: 3, 3: 0.5, 5: 0.5, 6: 3, 10: 3, 11: 5} {
		if got := temps.Of(Score("q", "?", make([]string, levels)...)); got != want || temps.warnings != nil {
			t.Errorf("%d levels: %v with %q; want %v", levels, got, temps.warnings, want)
		}
	}
}

func TestConfidenceIsOneLessTheNormalisedEntropyAndIsNotWhatIsGated(t *testing.T) {
	r := reading{question: Choice("q", "?", "a", "b"), temperature: 1, threshold: 0.5}
	if a := r.answer(output(Exact, 0, float32(math.Log(4)), 0)); a.Confidence != 0.2781 || a.AnswerConfidence != 0.8 || a.LowConfidence {
		t.Fatalf("%+v", a)
	}
}

// The expected values are NumPy's in float32. In float64 they are 0.2611 and 0.7389, and 0.9174 and 0.0826.
func TestSoftmaxRoundsAsInFloat32(t *testing.T) {
	r := reading{question: Choice("q", "?", "a", "b"), temperature: 1.6}
	for logits, want := range map[[2]float32][]float64{{-1.072, 0.592}: {0.2612, 0.7388}, {2.513, -1.338}: {0.9173, 0.0826}} {
		if got := r.answer(output(Exact, 0, logits[:]...)).Probabilities; !slices.Equal(got, want) {
			t.Errorf("%v gave %v; want %v", logits, got, want)
		}
	}
}
