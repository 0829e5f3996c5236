package laya

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/layago/laya-go/engine"
)

func numberedLabels(n int) []string {
	labels := make([]string, n)
	for i := range labels {
		labels[i] = fmt.Sprint("d", i)
	}
	return labels
}

var longText = strings.Repeat("The printer in the back office stops after every third page. ", 40)

func TestWindowsAreCappedAtTheRoomThatManyOptionsLeave(t *testing.T) {
	agent := loadTiny(t, Exact)
	spy := script(agent, undecided)
	questions := Questions{Noul("short", "Is it?"), Choice("many", "Which?", numberedLabels(60)...)}
	cut := must(agent.Predict(t.Context(), longText, questions)).Usage
	room := cut.StateTokens - cut.StateTokensDropped

	// The default window is 152 tokens here, so that stride is valid as asked, and too long for the capped window.
	for _, stride := range []int{0, 150} {
		spy.calls = nil
		result := must(agent.Predict(t.Context(), longText, questions, WithWindows(Windows{Stride: stride})))
		want := 1 + (cut.StateTokens-room+room/2-1)/(room/2)
		if w := result.Answers[1].Window; room >= 150 || w.TokenEnd != room || w.Count != want || result.Usage.Truncated() {
			t.Errorf("stride %d with room for %d gave %+v and %+v; want %d windows", stride, room, w, result.Usage, want)
		}
	}
}

func TestImpossibleWindowsAreRefused(t *testing.T) {
	agent := loadTiny(t, Exact)
	for want, options := range map[string][]CallOption{
		"would skip tokens":    {WithWindows(Windows{Size: 40, Stride: 41})},
		"must be from 1":       {WithWindows(Windows{Size: -1})},
		"no room for a window": {WithWindows(Windows{}), WithMaxLen(24)},
		"over the limit":       {WithWindows(Windows{Size: 2, Stride: 1})},
	} {
		_, err := agent.Predict(t.Context(), strings.Repeat(longText, 10), Questions{Choice("q", "Which?", strings.Repeat("a ", 40))}, options...)
		if !IsRefusal(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

func TestTruncationIsRefusedOnRequestWithTheStatesPlace(t *testing.T) {
	_, err := loadTiny(t, Exact).PredictBatch(t.Context(), []any{"short", longText}, ticketQuestions, WithoutTruncation())
	if !IsRefusal(err) || !strings.HasPrefix(err.Error(), "states[1]: ") || !strings.Contains(err.Error(), "do not fit") {
		t.Fatal(err)
	}
}

func TestFastPicksTheWindowAndDecisionThatExactWould(t *testing.T) {
	reversed := Noul("q", "?")
	reversed.Order = []int{1, 0}
	rapid.Check(t, func(t *rapid.T) {
		q := rapid.SampledFrom([]Question{Choice("q", "?", "a", "b", "c"), Score("q", "?", "a", "b"), Noul("q", "?"), reversed}).Draw(t, "question")
		r := reading{question: q, temperature: rapid.Float64Range(MinTemperature, 2).Draw(t, "temperature"), threshold: rapid.Float64Range(0, 1).Draw(t, "threshold")}
		r.bins = anyBins.Draw(t, "bins")
		fast, exact := contest{reading: r, answer: &Answer{}}, contest{reading: r, answer: &Answer{}}
		scale := rapid.SampledFrom([]float32{0.1, 1, 8}).Draw(t, "scale")
		for i := range rapid.IntRange(1, 5).Draw(t, "windows") {
			tolerance := rapid.Float32Range(0, 0.5).Draw(t, "tolerance")
			a, b := output(Fast, tolerance), output(Exact, 0)
			for range q.OptionCount() {
				logit := scale * float32(rapid.IntRange(-10, 10).Draw(t, "logit")) / 10
				a.Logits = append(a.Logits, logit)
				b.Logits = append(b.Logits, logit+tolerance*float32(rapid.IntRange(0, 1).Draw(t, "moved")))
			}
			fast.outputs, exact.outputs = append(fast.outputs, a), append(exact.outputs, b)
			fast.views = append(fast.views, view{window: &Window{Index: i}})
		}
		exact.views = fast.views
		for _, i := range fast.doubtful() {
			fast.outputs[i] = exact.outputs[i]
		}
		fast.decide()
		exact.decide()
		if got, want := fast.answer, exact.answer; got.Window != want.Window || got.Index != want.Index || got.LowConfidence != want.LowConfidence {
			t.Fatalf("got %+v in %+v; want %+v in %+v", got, got.Window, want, want.Window)
		}
	})
}

func TestOnlyWindowsThatCouldWinAreComputedAgain(t *testing.T) {
	for name, c := range map[string]struct {
		leads []float32
		want  []int
	}{
		"clear winner":         {[]float32{1, 3, -1}, nil},
		"near tie":             {[]float32{2, 0, 2.05}, []int{0, 2}},
		"near tie that loses":  {[]float32{0, 0.01, 3}, nil},
		"all certain of false": {[]float32{-20, -20, -20}, nil},
	} {
		windows := contest{reading: reading{question: Noul("q", "?"), temperature: 1}}
		for _, lead := range c.leads {
			windows.outputs = append(windows.outputs, output(Fast, 0.1, 0, lead))
		}
		if got := windows.doubtful(); !slices.Equal(got, c.want) {
			t.Errorf("%s: %v; want %v", name, got, c.want)
		}
	}
}

func TestNearTieBetweenWindowsReachesTheEngineInExact(t *testing.T) {
	agent := loadTiny(t, Fast)
	seen := map[Precision]int{}
	script(agent, func(_ engine.Sequence, p Precision) engine.Result {
		if seen[p]++; p == Exact && seen[p] == 2 {
			return output(p, 0, 0, 2.05)
		}
		return output(p, 0.1, 2, 0) // each window is sure by itself
	})
	a := must(agent.Predict(t.Context(), longText, Questions{Choice("q", "?", "a", "b")}, WithWindows(Windows{}))).Answers[0]
	if a.Choice != "b" || a.Window.Index != 1 || a.Precision != Exact {
		t.Fatalf("%+v in %+v", a, a.Window)
	}
}
