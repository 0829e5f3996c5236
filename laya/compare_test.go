package laya_test

import (
	"testing"

	"github.com/layago/laya-go/laya"
)

func TestCompareCountsChangedAndMissingAnswersButNotTies(t *testing.T) {
	answer := func(index int, p ...float64) laya.Answer { return laya.Answer{Index: index, Probabilities: p} }
	reference := []laya.Answer{answer(0, 0.7, 0.3), answer(0, 0.5002, 0.4998), answer(1, 0.4, 0.6), answer(1, 0.1, 0.9)}
	got := laya.Compare(reference, []laya.Answer{answer(0, 0.6, 0.4), answer(1, 0.4002, 0.5998), answer(0, 0.8, 0.2)})
	if want := (laya.Report{Questions: 4, Flips: 2, DriftMean: 0.4, DriftP99: 1, DriftMax: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := laya.Compare(nil, nil); got != (laya.Report{}) {
		t.Errorf("nothing gives %+v", got)
	}
}
