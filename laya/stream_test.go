package laya

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestStreamKeepsOrderReadsABoundedWayAheadAndStopsItsWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var read, working atomic.Int64
		endless := func(yield func(int64) bool) {
			for yield(read.Add(1)) {
				continue
			}
		}
		var want, busiest int64
		for got, err := range Stream(t.Context(), endless, func(_ context.Context, n int64) (int64, error) {
			working.Add(1)
			defer working.Add(-1)
			time.Sleep(time.Duration(1+n*7%10) * time.Second)
			return n, nil
		}) {
			synctest.Wait()
			busiest = max(busiest, working.Load())
			if want++; got != want || err != nil || read.Load() > got+streamAhead {
				t.Fatalf("item %d is %d, %v, with %d read", want, got, err, read.Load())
			}
			if got == 500 {
				break
			}
		}
		if working.Load() != 0 || busiest < streamAhead/8 {
			t.Errorf("%d still at work, and %d at most", working.Load(), busiest)
		}
	})
}

func TestStreamYieldsWhileItsSourceWaitsAndEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		stalling := func(yield func(int) bool) {
			if yield(1) {
				<-t.Context().Done()
			}
		}
		var errs []error
		for _, err := range Stream(ctx, stalling, func(_ context.Context, n int) (int, error) { return n, nil }) {
			errs = append(errs, err)
			cancel()
		}
		if len(errs) != 2 || errs[0] != nil || !errors.Is(errs[1], context.Canceled) {
			t.Fatal(errs)
		}
	})
}

func TestStreamedResultsEqualSingleOnesAndABadStateStopsNoOther(t *testing.T) {
	agent := loadTiny(t, Fast)
	states, n := []any{"Hi.", longText, nil, map[string]int{"a": 1}, "Bye."}, 0
	for got, err := range PredictStream(t.Context(), agent, slices.Values(states), ticketQuestions) {
		if want, wantErr := agent.Predict(t.Context(), states[n], ticketQuestions); !reflect.DeepEqual(got, want) || !reflect.DeepEqual(err, wantErr) {
			t.Errorf("state %d gave %+v, %v", n, got, err)
		}
		n++
	}
	if n != len(states) {
		t.Errorf("%d results", n)
	}
}

func TestShortAndLongStatesShareARunUnpaddedAndInOrder(t *testing.T) {
	agent := loadTiny(t, Exact)
	spy := script(agent, undecided)
	states, questions := []any{longText, "Hi.", longText[:99]}, ticketQuestions[:1]
	results := must(agent.PredictBatch(t.Context(), states, questions))
	for i, state := range states {
		must(agent.Predict(t.Context(), state, questions))
		if ids := spy.calls[0].sequences[i].IDs; !slices.Equal(ids, spy.calls[1+i].sequences[0].IDs) || len(ids) != results[i].Usage.InputTokens {
			t.Errorf("state %d has %d tokens in the batch", i, len(ids))
		}
	}
	spy.calls = nil
	if must(agent.PredictBatch(t.Context(), states, questions, WithBatchSize(2))); len(spy.calls) != 2 || len(spy.calls[0].sequences) != 2 {
		t.Errorf("batches of 2 took %d runs", len(spy.calls))
	}
}
