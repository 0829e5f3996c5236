package bench

import (
	"context"
	"errors"
	"reflect"
	"testing"
	"testing/synctest"
	"time"
)

func TestTrialsTakeTurnsAndWarmUpsAreDropped(t *testing.T) {
	calls := 0
	count := func(context.Context) (int, error) { calls++; return calls, nil }
	got, err := Interleave(t.Context(), Plan{WarmUps: 1, Rounds: 3}, count, count, count)
	if want := [][]int{{4, 9, 11}, {5, 7, 12}, {6, 8, 10}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Error(got, err)
	}
}

func TestRoundsFillTheBudgetBetweenTheFewestAndTheMost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // on a fake clock
		second := Timed(func(context.Context) error { time.Sleep(time.Second); return nil })
		for budget, want := range map[time.Duration]int{0: 2, 6500 * time.Millisecond: 5, time.Hour: 8} {
			got, err := Interleave(t.Context(), Plan{WarmUps: 1, Rounds: 2, MaxRounds: 8, Budget: budget}, second)
			if err != nil || len(got[0]) != want || got[0][0] != time.Second {
				t.Errorf("a budget of %v gave %v, %v; want %d rounds", budget, got, err, want)
			}
		}
	})
}

func TestCancellingStopsBeforeTheNextTrial(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	calls := 0
	_, err := Interleave(ctx, Plan{Rounds: 5}, Timed(func(context.Context) error { calls++; cancel(); return nil }))
	if !errors.Is(err, context.Canceled) || calls != 1 {
		t.Error(calls, err)
	}
}
