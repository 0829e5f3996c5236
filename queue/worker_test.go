package queue

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/layago/laya-go/laya"
)

// gated is a model that holds every row until it is opened.
func gated() (model Model, entered *atomic.Int64, open func()) {
	gate, entered := make(chan struct{}), &atomic.Int64{}
	return altered{tiny(), func(ctx context.Context, _ string) error {
		entered.Add(1)
		select {
		case <-gate:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}}, entered, sync.OnceFunc(func() { close(gate) })
}

type recalled struct {
	*laya.Agent
	results map[any][]laya.Result
}

func (m recalled) Do(_ context.Context, r laya.Request) ([]laya.Result, error) {
	return m.results[r.States[0]], nil
}

func TestRowsThatFailPanicOrHangAreGivenUpAndTheirNeighboursAreNot(t *testing.T) {
	p := newQueue(t)
	var flaky atomic.Int64
	texts := slices.Concat(numbered(80), []string{"fails", "fine", "panics", "flaky"})
	var config Worker
	if !testing.Short() {
		texts, config.RowTimeout = append(texts, "hangs", "last"), time.Second
	}
	// The answers are ready, so that no healthy row comes near the time limit.
	ready := recalled{Agent: tiny(), results: map[any][]laya.Result{}}
	for _, text := range texts {
		ready.results[text] = must(tiny().PredictBatch(t.Context(), []any{text}, oneQuestion))
	}
	p.work(altered{ready, func(_ context.Context, text string) error {
		switch {
		case text == "fails", text == "flaky" && flaky.Add(1) <= maxAttempts:
			return errors.New("broken")
		case text == "panics":
			panic("oh")
		case text == "hangs":
			<-t.Context().Done()
		}
		return nil
	}}, config)
	job := tinyJob()
	job.Lease = time.Minute
	expectLocal(t, must(p.collect(job, rowsOf(texts))), texts, map[string]string{"fails": "broken", "panics": "panic: oh", "hangs": "no answer within 1s"})
	p.expectNothingLeft()
}

func TestAWorkerWhoseModelIsBrokenStopsAndFailsNoRow(t *testing.T) {
	p := newQueue(t)
	wait := p.submit(tinyJob(), numbered(5))
	broken := altered{tiny(), func(context.Context, string) error { return errors.New("the disk is gone") }}
	for range maxAttempts + 1 {
		if err := p.Work(t.Context(), broken, Worker{}); err == nil || !strings.Contains(err.Error(), "no longer answers: the disk is gone") {
			t.Fatal(err)
		}
	}
	p.work(tiny(), Worker{})
	expectLocal(t, must(wait()), numbered(5), nil)
}

func TestRestartsInTheMiddleOfARowDoNotCountAgainstIt(t *testing.T) {
	p := newQueue(t)
	wait := p.submit(tinyJob(), []string{"slow"})
	for range maxAttempts + 2 {
		var begun atomic.Bool
		stop := p.work(altered{tiny(), func(ctx context.Context, text string) error {
			if text == "slow" {
				begun.Store(true)
				<-ctx.Done()
			}
			return ctx.Err()
		}}, Worker{Drain: -1})
		await(t, "the row to be begun", begun.Load)
		must(0, stop())
	}
	p.work(tiny(), Worker{})
	expectLocal(t, must(wait()), []string{"slow"}, nil)
}

func TestAStoppingWorkerFinishesWhatItHoldsAndTakesNoMore(t *testing.T) {
	p := newQueue(t)
	model, entered, open := gated()
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- p.Work(ctx, model, Worker{Drain: stuck}) }()
	job := tinyJob()
	job.Lease = time.Minute
	wait := p.submit(job, numbered(60))
	await(t, "rows to be taken", func() bool { return entered.Load() > 0 })
	stop()
	open()
	must(0, <-ended)
	if n := entered.Load(); n >= 60 {
		t.Errorf("it took %d rows", n)
	}
	other, times := counting()
	p.work(other, Worker{})
	expectLocal(t, must(wait()), numbered(60), nil)
	total := entered.Load()
	for _, text := range numbered(60) {
		total += times(text)
	}
	if total != 60 {
		t.Errorf("%d rows were computed", total)
	}
}

func TestAStalledWorkerHoldsOnlyAFewRows(t *testing.T) {
	p := newQueue(t)
	stalled, entered, open := gated()
	p.work(stalled, Worker{})
	job := tinyJob()
	job.Lease = time.Hour
	wait := p.submit(job, numbered(60))
	await(t, "rows to be taken", func() bool { return entered.Load() > 0 })
	other, times := counting()
	p.work(other, Worker{})
	var byOther int64
	await(t, "the other worker to do the rest", func() bool {
		byOther = 0
		for _, text := range numbered(60) {
			byOther += times(text)
		}
		return byOther+entered.Load() == 60
	})
	open()
	expectLocal(t, must(wait()), numbered(60), nil)
	if byOther < 40 {
		t.Errorf("the other worker had only %d rows", byOther)
	}
}

func TestAWorkerOutlastsNewerAndDamagedMessages(t *testing.T) {
	p := newQueue(t)
	wait := p.submit(tinyJob(), numbered(5))
	job := p.awaitJob("the job", func(JobInfo) bool { return true })
	for _, subject := range []string{workSubject(job.ID), stateSubject("future", "job")} {
		newer := versioned(subject, []byte("{}"))
		newer.Header.Set(versionHeader, "2")
		must(0, p.publish(t.Context(), newer))
	}
	must(0, p.publish(t.Context(), versioned(workSubject(job.ID), []byte("noise"))))
	must(0, p.publish(t.Context(), versioned(resultSubject(job.ID), []byte("noise"))))
	model, _, open := gated()
	p.work(model, Worker{})
	for _, notice := range []string{"not taking the job future: it is in the queue's format 2", "to another worker: it is in the queue's format 2", "dropping a batch"} {
		await(t, notice, func() bool { return p.heard(notice) })
	}
	open()
	expectLocal(t, must(wait()), numbered(5), nil)
	if jobs := must(p.Jobs(t.Context())); len(jobs) != 1 || !isNewer(jobs[0].Err) {
		t.Errorf("%+v", jobs)
	}
	must(0, p.Cancel(t.Context(), "future"))
	p.expectNothingLeft()
}

func TestAWorkersShareFollowsItsRate(t *testing.T) {
	for rate, want := range map[float64]int64{0: 256, 50: 256, 500: 1000, 2000: 1536, 1e6: 200000} {
		a := newWorkload(2)
		a.tokens, a.busy = rate, time.Second
		for a.hasRoom() {
			a.held++
		}
		if a.held != want {
			t.Errorf("at %v tokens a second it holds %d, not %d", rate, a.held, want)
		}
	}
}

func TestAWorkerSignalsProgressWithinTheLeaseOfAResumedJob(t *testing.T) {
	p := newQueue(t)
	model, entered, open := gated()
	p.work(model, Worker{})
	job := tinyJob()
	job.Key, job.Lease = "key", time.Hour
	ctx, interrupt := context.WithCancel(t.Context())
	var first sync.WaitGroup
	first.Go(func() { Run(ctx, p.Client, job, rowsOf(numbered(1)))(func(Row[string], error) bool { return true }) })
	await(t, "the row to be taken", func() bool { return entered.Load() > 0 })
	interrupt()
	first.Wait()

	acks := must(p.conn.SubscribeSync("$JS.ACK.>"))
	job.Lease = minLease
	wait := p.submit(job, numbered(1))
	if m := must(acks.NextMsg(stuck)); string(m.Data) != "+WPI" {
		t.Errorf("the worker sent %q, and not that it makes progress", m.Data)
	}
	open()
	expectLocal(t, must(wait()), numbered(1), nil)
}
