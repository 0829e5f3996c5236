package bench

import (
	"slices"
	"strings"
	"testing"
)

func TestOnlyChangesBeyondTheNoiseCount(t *testing.T) {
	steady := []float64{99, 100, 100.5, 101}
	for _, c := range []struct {
		better        Direction
		before, after []float64
		want          Verdict
	}{
		{Higher, steady, []float64{109, 110, 111, 112}, Better},
		{Lower, steady, []float64{109, 110, 111, 112}, Worse},
		{Lower, steady, []float64{89, 90, 91, 92}, Better},
		{Higher, steady, []float64{101.1, 101.2, 101.3, 101.4}, WithinNoise}, // apart, but by too little
		{Higher, steady, []float64{98, 110, 111, 112}, WithinNoise},          // they overlap
		{Higher, steady, []float64{102, 105, 110, 190}, WithinNoise},         // less than the spread
		{Higher, steady, []float64{200, 201, 202}, TooFew},
		{Higher, []float64{0, 0, 0, 0}, steady, Better},
		{Neither, []float64{3}, []float64{4}, Differs},
		{Higher, steady, steady, Same},
	} {
		if got := difference(Figure{Better: c.better, Samples: c.before}, Figure{Better: c.better, Samples: c.after}); got.Verdict != c.want {
			t.Errorf("%v to %v, with %s better, is %q; want %q", c.before, c.after, c.better, got.Verdict, c.want)
		}
	}
}

func TestComparisonWarnsOfWhatElseDiffers(t *testing.T) {
	before, after := must(ReadReport(fixture)), must(ReadReport(fixture))
	after.Machine.Build = "v2"
	slices.Reverse(after.Figures[1].Labels)
	if c := must(Compare(before, after)); c.Warnings != nil {
		t.Error(c.Warnings)
	}
	after.Machine.CPU, after.Settings = "Another", after.Settings.With("model", "other").With("threads", 1)
	after.Figures[0].Samples, after.Figures[2].Unit = []float64{1100, 2000, 2000, 2900}, "s"
	var b strings.Builder
	if err := must(Compare(before, after)).Write(&b, Table); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"+100.0%  better", "The machines differ", `model differs: "made up", then "other"`, `threads differs: "", then "1"`,
		"Figures only in the first run: 1", "In the second run, the machine was too noisy",
	} {
		if !strings.Contains(b.String(), want) {
			t.Errorf("no %q in\n%s", want, &b)
		}
	}
	before.Figures = slices.Delete(before.Figures, 0, 2)
	_, err := Compare(before, after)
	wantError(t, err, "no figure in common")
}

func TestASmallerBatchIsNotCalledQuicker(t *testing.T) {
	run := func(batchTokens, ms float64) *Report {
		r := new(Report)
		for _, row := range []struct {
			workload string
			tokens   float64
		}{{"one", 50}, {"batch", batchTokens}} {
			labels := Labels{}.With("workload", row.workload)
			r.Add(Figure{Section: SpeedSection, Name: Size, Labels: labels, Unit: "tokens", Samples: []float64{row.tokens}},
				Figure{Section: SpeedSection, Name: RequestTime, Labels: labels, Unit: "ms", Better: Lower, Samples: []float64{ms, ms + 1, ms + 2, ms + 3}})
		}
		return r
	}
	c, err := Compare(run(528, 500), run(132, 300))
	if err != nil || c.Differences[1].Verdict != Better || c.Differences[3].Verdict != OtherWork {
		t.Errorf("%+v, %v", c, err)
	}
}
