package queue

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/laya"
)

func newQueue(t *testing.T) *peer {
	t.Parallel()
	return connect(t, startServer(t, ""), Config{})
}

// counting is a model that counts how often it was asked about each text.
func counting() (model Model, times func(text string) int64) {
	var counts sync.Map
	counter := func(text string) *atomic.Int64 {
		n, _ := counts.LoadOrStore(text, &atomic.Int64{})
		return n.(*atomic.Int64)
	}
	return altered{tiny(), func(_ context.Context, text string) error {
		counter(text).Add(1)
		return nil
	}}, func(text string) int64 { return counter(text).Load() }
}

func TestEveryKindOfRequestGetsALocalAgentsAnswerOrRefusal(t *testing.T) {
	p := newQueue(t)
	p.work(tiny(), Worker{})
	type name string
	requests := []laya.Request{
		laya.NewRequest([]any{name("[1]"), []int{1}, map[string]int{"a": 1}, []byte("b"), ""}, oneQuestion),
		laya.NewRequest([]any{strings.Repeat("On and on. ", 40)}, oneQuestion, laya.WithWindows(laya.Windows{})),
		laya.NewRequest([]any{"x"}, oneQuestion, laya.WithTournament(laya.Tournament{}), laya.WithThresholds(laya.Thresholds{})),
		laya.NewRequest([]any{"x"}, laya.Questions{laya.Choice("c", "Which?", numbered(9)...)}, laya.WithTournament(laya.Tournament{GroupSize: 3})),
		laya.NewRequest([]any{"x"}, oneQuestion, laya.WithMaxLen(5)),
		laya.NewRequest([]any{"fine", "caf\xe9"}, oneQuestion),
		laya.NewRequest([]any{nil}, oneQuestion),
		laya.NewRequest([]any{"x"}, nil),
		laya.NewRequest(nil, oneQuestion),
	}
	file := must(os.Open(testenv.Testdata("english", "requests.jsonl")))
	defer file.Close()
	for lines, n := bufio.NewScanner(file), 0; lines.Scan() && n < 25; n++ {
		if r, err := laya.ParseRequest(lines.Bytes()); err == nil {
			requests = append(requests, r)
		}
	}
	var rows []Row[string]
	for _, r := range requests {
		rows = append(rows, Row[string]{Request: r})
	}
	spell := func(results []laya.Result, err error) string {
		text := fmt.Sprintf("%v %v %+v", err, laya.IsRefusal(err), len(results))
		for _, result := range results {
			text += string(must(result.DetailedJSON()))
		}
		return text
	}
	got := must(p.collect(tinyJob(), slices.Values(rows)))
	if len(got) != len(requests) || len(got) < 20 {
		t.Fatalf("got %d rows for %d", len(got), len(requests))
	}
	for i, row := range got {
		if got, want := spell(row.Results, row.Err), spell(tiny().Do(t.Context(), requests[i])); got != want {
			t.Errorf("request %d: got\n%s\nwant\n%s", i, got, want)
		}
	}
	p.expectNothingLeft()
}

func TestFunctionsAreRefusedAndTheCallersErrorsKeepTheirPlace(t *testing.T) {
	p := newQueue(t)
	got := must(p.collect(tinyJob(), slices.Values([]Row[string]{
		{Request: laya.NewRequest([]any{"x"}, oneQuestion, laya.WithCallHooks(laya.Hooks{}))},
		{Err: os.ErrInvalid},
		{Request: laya.NewRequest([]any{"x"}, oneQuestion, laya.WithShortlist(laya.Shortlist{}))},
	})))
	for i, want := range []string{"hooks: ", "invalid argument", "shortlist: "} {
		if !strings.HasPrefix(fmt.Sprint(got[i].Err), want) {
			t.Errorf("row %d: %v", i, got[i].Err)
		}
	}
}

func TestRowsAndResultsOverThePayloadLimitGetThrough(t *testing.T) {
	t.Parallel()
	p := connect(t, startServer(t, "max_payload: 4096"), Config{})
	p.work(tiny(), Worker{})
	// Lengths on either side of the limit, and a row that is larger than the whole window.
	texts := []string{strings.Repeat("word ", 40000)}
	for n := 2000; n < 4200; n += 400 {
		texts = append(texts, strings.Repeat("x", n))
	}
	job := tinyJob()
	job.Window = 100000
	expectLocal(t, must(p.collect(job, rowsOf(texts))), texts, nil)

	many := Row[string]{Request: laya.NewRequest(laya.States(numbered(120)), oneQuestion)}
	var got []Row[string]
	for i, result := range must(p.collect(job, slices.Values([]Row[string]{many})))[0].Results {
		got = append(got, Row[string]{Item: many.Request.States[i].(string), Results: []laya.Result{result}})
	}
	expectLocal(t, got, numbered(120), nil)
	p.expectNothingLeft()
}

func TestAnEndlessInputIsReadOnlyAsFarAsTheWindow(t *testing.T) {
	p := newQueue(t)
	p.work(tiny(), Worker{})
	job := tinyJob()
	job.Window = 20 * rowOverhead
	var read atomic.Int64
	endless := func(yield func(Row[string]) bool) {
		for more := true; more; {
			more = yield(Row[string]{Request: laya.NewRequest([]any{fmt.Sprint(read.Add(1))}, oneQuestion)})
		}
	}
	done := int64(0)
	for _, err := range Run(t.Context(), p.Client, job, endless) {
		if done++; err != nil || read.Load() > done+20 {
			t.Fatalf("%d rows were read by row %d: %v", read.Load(), done, err)
		} else if done == 200 {
			await(t, "the streams to hold no more than the window", func() bool { return p.stored() < 2*20 })
			break
		}
	}
	p.expectNothingLeft()
}

func TestAJobWaitsForItsOwnModelAndSaysWhatTheWorkersHave(t *testing.T) {
	p := newQueue(t)
	other := must(laya.Load(t.Context(), testenv.Testdata("multilingual"), tinyOptions...))
	t.Cleanup(func() { must(0, other.Close()) })
	p.work(other, Worker{Name: "edge-1"})
	wait := p.submit(tinyJob(), numbered(5))
	want := fmt.Sprintf(`it needs %v; the worker "edge-1" has %v`, tinyJob().Model, must(other.Identity()))
	await(t, "the notice", func() bool { return p.heard(want) })
	p.work(tiny(), Worker{})
	expectLocal(t, must(wait()), numbered(5), nil)
}

func TestResumingReusesStoredResultsOnlyForTheSameRequests(t *testing.T) {
	p := newQueue(t)
	model, times := counting()
	job, texts := tinyJob(), numbered(40)
	job.Key, job.Contents, job.Lease = "out.csv", "v1", time.Minute // so that no delay has a row done twice
	var interrupted sync.WaitGroup
	interrupted.Go(func() {
		for range Run(t.Context(), p.Client, job, rowsOf(texts)) {
			if job.Done++; job.Done == 5 {
				break
			}
		}
	})
	p.awaitJob("the rows to be queued", func(j JobInfo) bool { return j.Waiting == 40 })
	stop := p.work(model, Worker{})
	interrupted.Wait()
	p.awaitJob("the work to be done", func(j JobInfo) bool { return j.Waiting+j.Working == 0 && j.Answered > 0 })
	must(0, stop())

	changed, otherModel := job, job
	changed.Contents, otherModel.Model.Precision = "v2", laya.Fast
	for _, job := range []Job{changed, otherModel} {
		if _, err := p.collect(job, rowsOf(texts[5:])); !errors.Is(err, ErrChanged) {
			t.Errorf("%+v: %v", job, err)
		}
	}
	p.work(model, Worker{})
	texts[6] = "an edited row"
	expectLocal(t, must(p.collect(job, rowsOf(texts[5:]))), texts[5:], nil)
	for _, text := range texts {
		if times(text) != 1 {
			t.Errorf("%s was computed %d times", text, times(text))
		}
	}
	p.expectNothingLeft()
}

func TestASecondRunTakesTheJobOverWithItsQueuedRows(t *testing.T) {
	p := newQueue(t)
	job, texts := tinyJob(), numbered(10)
	job.Key = "out.csv"
	first := p.submit(job, texts)
	p.awaitJob("the rows to be queued", func(j JobInfo) bool { return j.Waiting == 10 })
	second := p.submit(job, texts)
	if _, err := first(); !errors.Is(err, ErrTakenOver) {
		t.Error(err)
	}
	if j := p.awaitJob("the rows to be read", func(j JobInfo) bool { return j.Read == 10 }); j.Waiting != 10 {
		t.Errorf("%+v", j)
	}
	p.work(tiny(), Worker{})
	expectLocal(t, must(second()), texts, nil)
	p.expectNothingLeft()
}

func TestRowsThatTheQueueLosesAreSentAgain(t *testing.T) {
	p := newQueue(t)
	wait := p.submit(tinyJob(), numbered(10))
	job := p.awaitJob("the rows to be queued", func(j JobInfo) bool { return j.Waiting == 10 })
	must(0, p.purge(t.Context(), workStream, workSubject(job.ID)))
	must(0, p.deleteConsumer(t.Context(), workStream, job.ID))
	p.work(tiny(), Worker{})
	expectLocal(t, must(wait()), numbered(10), nil)
	if !p.heard("no longer has 10 rows") {
		t.Error("it was not reported")
	}
}

func TestCancellingEndsTheRunLeavesNothingAndSparesTheWorker(t *testing.T) {
	p := newQueue(t)
	p.work(altered{tiny(), func(ctx context.Context, text string) error {
		if text == "endless" {
			<-ctx.Done()
		}
		return nil
	}}, Worker{})
	job := tinyJob()
	job.Key, job.Name = "key", "a.b > * \x1b[2J\r\n"
	wait := p.submit(job, []string{"fine", "endless"})
	info := p.awaitJob("the job to be under way", func(j JobInfo) bool { return j.Done == 1 && j.Working == 1 && j.Running })
	if info.Name != job.Name || info.Model != job.Model || info.Expires.Sub(info.Seen) != DefaultExpiry {
		t.Errorf("%+v", info)
	}
	if err := p.Cancel(t.Context(), "*"); err == nil || len(must(p.Jobs(t.Context()))) != 1 {
		t.Error("a wildcard cancelled it")
	}
	must(0, p.Cancel(t.Context(), info.ID))
	if _, err := wait(); !errors.Is(err, ErrCancelled) {
		t.Error(err)
	}
	p.expectNothingLeft()
	expectLocal(t, must(p.collect(tinyJob(), rowsOf(numbered(3)))), numbered(3), nil)
}

func TestAnAbandonedJobExpires(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for the expiry")
	}
	t.Parallel()
	url := startServer(t, "")
	p, job := connect(t, url, Config{}), tinyJob()
	job.Key = "key"
	ctx, abandon := context.WithCancel(t.Context())
	var run sync.WaitGroup
	run.Go(func() { Run(ctx, p.Client, job, rowsOf(numbered(3)))(func(Row[string], error) bool { return true }) })
	p.awaitJob("the rows to be queued", func(j JobInfo) bool { return j.Waiting == 3 })
	abandon()
	run.Wait()
	info := p.awaitJob("the job to be abandoned", func(j JobInfo) bool { return !j.Running })

	// Shortened only now, so that a slow machine cannot expire the job while it runs.
	hasty := connect(t, url, Config{Expiry: time.Second})
	must(0, hasty.ensureStreams(t.Context()))
	must((&submission{Client: hasty.Client, own: record{id: info.ID, Lease: job.Lease}}).ensureConsumers(t.Context()))
	p.expectNothingLeft()
}

func TestASmallJobIsNotHeldUpByAnEndlessOne(t *testing.T) {
	p := newQueue(t)
	p.work(tiny(), Worker{Drain: -1})
	var small func() ([]Row[string], error)
	finished := make(chan struct{})
	endless := func(yield func(Row[string]) bool) {
		for more := true; more; {
			more = yield(Row[string]{Request: laya.NewRequest([]any{"more"}, oneQuestion)})
		}
	}
	for _, err := range Run(t.Context(), p.Client, tinyJob(), endless) {
		if must(0, err); small == nil {
			small = p.submit(tinyJob(), numbered(10))
			go func() { _, _ = small(); close(finished) }()
		}
		select {
		case <-finished:
			expectLocal(t, must(small()), numbered(10), nil)
			return
		default:
		}
	}
}

func TestWithNoNotifyAWaitingJobLogsWhyAndItsErrorSaysSo(t *testing.T) {
	client := must(Connect(t.Context(), startServer(t, ""), Config{}))
	defer client.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	const reason = "and no worker is connected"
	defer log.SetOutput(log.Writer())
	log.SetOutput(writerFunc(func(line []byte) {
		if bytes.Contains(line, []byte(reason)) {
			cancel()
		}
	}))
	defer time.AfterFunc(stuck, func() { t.Error("nothing was logged"); cancel() }).Stop()
	job := tinyJob()
	job.Lease = minLease
	var err error
	for _, ended := range Run(ctx, client, job, rowsOf(numbered(1))) {
		err = ended
	}
	if !errors.Is(err, context.Canceled) || !strings.Contains(err.Error(), fmt.Sprintf("it needs %v, %s", job.Model, reason)) {
		t.Error(err)
	}
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) { f(p); return len(p), nil }

func TestAServerWithNoJetStreamIsRefusedOrAwaitedByName(t *testing.T) {
	t.Parallel()
	url := startServer(t, "jetstream: disabled")
	if _, err := Connect(t.Context(), url, Config{}); !errors.Is(err, errNoJetStream) {
		t.Error(err)
	}
	p := connect(t, url, Config{Await: true})
	if !testing.Short() {
		p.work(tiny(), Worker{})
		await(t, "the notice", func() bool { return p.heard(errNoJetStream.Error()) })
	}
}
