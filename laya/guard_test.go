package laya

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/layago/laya-go/engine"
)

var anyBins = rapid.OneOf(rapid.Just[[]float64](nil), rapid.SliceOfN(rapid.Float64Range(0, 1), 1, 30))

func TestDecisionNotInDoubtSurvivesAnyMoveWithinTheTolerance(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		labels := make([]string, rapid.IntRange(1, 6).Draw(t, "options"))
		q := rapid.SampledFrom([]Question{Choice("q", "?", labels...), Score("q", "?", labels...), Noul("q", "?")}).Draw(t, "question")
		logits := rapid.SliceOfN(rapid.Float32Range(-3, 3), q.OptionCount(), q.OptionCount()).Draw(t, "logits")
		fast := output(Fast, rapid.Float32Range(0, 0.5).Draw(t, "tolerance"), logits...)
		r := reading{question: q, temperature: rapid.Float64Range(MinTemperature, MaxTemperature).Draw(t, "temperature")}
		r.bins = anyBins.Draw(t, "bins")
		r.threshold = r.answer(fast).AnswerConfidence + rapid.Float64Range(-0.1, 0.1).Draw(t, "threshold's distance")
		if r.inDoubt(fast) {
			return
		}
		want := r.answer(fast)
		// The extremes are the corners: each logit moves by all of the tolerance, or not at all.
		for corner := range 1 << len(logits) {
			moved := output(Exact, 0)
			for i, logit := range logits {
				moved.Logits = append(moved.Logits, logit+fast.Tolerance*float32(corner>>i&1))
			}
			if got := r.answer(moved); got.Index != want.Index || got.LowConfidence != want.LowConfidence {
				t.Fatalf("%+v became %+v", want, got)
			}
		}
	})
}

func TestOnlyCloseDecisionsAreInDoubt(t *testing.T) {
	infinite := float32(math.Inf(1))
	for name, c := range map[string]struct {
		out       engine.Result
		threshold float64
		want      bool
	}{
		"gap just over the tolerance":  {output(Fast, 0.1, 0, 0.11), 0, false},
		"gap just under it":            {output(Fast, 0.1, 0, 0.09), 0, true},
		"gap that rounding would undo": {output(Fast, 0.1, 0.1001, 0), 0, true},
		"tie for second place":         {output(Fast, 0.1, 0, 0, 1), 0, false},
		"one option":                   {output(Fast, 0.1, 0), 1, false},
		"threshold just below":         {output(Fast, 0.1, 0, 1), 0.72, true}, // the confidence is 0.7109 to 0.7503
		"threshold just above":         {output(Fast, 0.1, 0, 1), 0.75, true},
		"threshold well below":         {output(Fast, 0.1, 0, 1), 0.71, false},
		"threshold well above":         {output(Fast, 0.1, 0, 1), 0.751, false},
		"fast cannot vouch":            {output(Fast, infinite, 0), 0, true},
		"overflow":                     {output(Fast, infinite, 0, infinite), 0, true},
		"tie in exact":                 {output(Exact, 0, 0, 0), 0, false},
	} {
		if got := (reading{temperature: 1, threshold: c.threshold}).inDoubt(c.out); got != c.want {
			t.Errorf("%s: in doubt is %v", name, got)
		}
	}
}

// misled is an agent whose fast precision prefers the first option by a gap, and whose finer ones prefer the last.
func misled(t *testing.T, gap func(engine.Sequence) float32) (*Agent, *scripted) {
	agent := loadTiny(t, Exact)
	agent.info.Precision = Fast
	return agent, script(agent, func(s engine.Sequence, p Precision) engine.Result {
		out := undecided(s, p)
		if p == Fast {
			out.Logits[0], out.Tolerance = gap(s), 0.1
		} else {
			out.Logits[len(out.Logits)-1] = 1
		}
		return out
	})
}

func closeOnScoresOnly(s engine.Sequence) float32 { return []float32{1, 0.05, 1}[s.Type] }

func TestDoubtfulQuestionsAreAnsweredByOneFinerBatch(t *testing.T) {
	agent, spy := misled(t, closeOnScoresOnly)
	for _, result := range must(agent.PredictBatch(t.Context(), []any{"a", "b"}, ticketQuestions)) {
		team, urgency := result.Answers[0], result.Answers[1]
		if team.Precision != Fast || team.Index != 0 || urgency.Precision != Int16 || urgency.Index != 2 {
			t.Errorf("%+v", result)
		}
		if plain, detailed := string(must(result.MarshalJSON())), string(must(result.DetailedJSON())); strings.Contains(plain, "precision") || strings.Count(detailed, `"precision": "int16"`) != 1 {
			t.Errorf("%s\n%s", plain, detailed)
		}
	}
	if len(spy.calls) != 2 || spy.calls[1].precision != Int16 || len(spy.calls[1].sequences) != 2 {
		t.Fatalf("%+v", spy.calls)
	}
}

func TestEachQuestionTakesTheShortestWayOutOfDoubt(t *testing.T) {
	for name, c := range map[string]struct {
		fastGap, finerGap, tolerance float32
		want                         []Precision
	}{
		"clear":                 {1, 1, 0.1, []Precision{Fast}},
		"close":                 {0.05, 0.05, 0.1, []Precision{Fast, Int16}},
		"closer than it seemed": {0.05, 0.005, 0.1, []Precision{Fast, Int16, Exact}},
		"all but tied":          {0.005, 0.005, 0.1, []Precision{Fast, Exact}},
		"fast cannot vouch":     {1, 1, float32(math.Inf(1)), []Precision{Fast, Exact}},
	} {
		agent, got := loadTiny(t, Exact), []Precision{}
		agent.info.Precision, agent.info.Packing.Int16Tolerance = Fast, 0.01
		script(agent, func(_ engine.Sequence, p Precision) engine.Result {
			got = append(got, p)
			return map[Precision]engine.Result{Fast: output(p, c.tolerance, c.fastGap, 0), Int16: output(p, 0.01, c.finerGap, 0), Exact: output(p, 0, 0, 0)}[p]
		})
		answer := must(agent.Predict(t.Context(), "a", Questions{Noul("q", "?")})).Answers[0]
		if !slices.Equal(got, c.want) || answer.Precision != got[len(got)-1] {
			t.Errorf("%s: computed in %v, and answered in %v", name, got, answer.Precision)
		}
	}
}

func TestVerifyCountsFlipsThatTheGuardMissed(t *testing.T) {
	agent, _ := misled(t, closeOnScoresOnly)
	r := must(agent.Verify(t.Context(), []Request{NewRequest([]any{"a"}, ticketQuestions)}))
	// The noul, at temperature 2, is 0.3775 against 0.6225.
	if r.Questions != 3 || r.Flips != 2 || r.Rechecked != 1 || r.DriftMax != 0.245 {
		t.Fatalf("%+v", r)
	}
}

func TestLogitsThatOverflowInFastAreComputedAgainEvenBehindACertainWindow(t *testing.T) {
	agent, seen := loadTiny(t, Fast), 0
	script(agent, func(_ engine.Sequence, p Precision) engine.Result {
		if seen++; p == Fast && seen > 1 {
			return output(p, float32(math.Inf(1)), 0, float32(math.NaN()))
		}
		return output(p, 0, 0, 99)
	})
	if a := must(agent.Predict(t.Context(), longText, Questions{Choice("q", "?", "a", "b")}, WithWindows(Windows{}))).Answers[0]; a.Choice != "b" {
		t.Fatalf("%+v", a)
	}
}
