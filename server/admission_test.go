package server

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"

	"github.com/layago/laya-go/laya"
)

func TestSmallBodyIsChargedForAllItsStatesAndQuestions(t *testing.T) {
	model, open := gated(t)
	s, body := start(t, model, Config{MaxQueuedTokens: 2000}), batchOf(30, 4, "a", "")
	first, second := s.postLater(batchPath, body), s.postLater(batchPath, body)
	s.await("a full queue", func() bool { return s.admission.current().tokens == 2000 })
	s.expectHeader(s.expect(replyOn(s.begin(100, "")), 503, "busy"), "Retry-After", "1") // none of the body was sent
	s.expect(s.get("/health"), 200, `"queued_tokens": 2000`)
	open()
	s.expect(<-first, 200)
	s.expect(<-second, 200)
	s.expect(s.post(systemOnePath, plainRequest), 200)
}

func TestManyLargeBodiesAreRefusedBeforeTheyAreRead(t *testing.T) {
	const size = 2 << 20
	s := start(t, tiny(), Config{})
	var uploads []net.Conn
	for held := int64(0); held < maxHeldBytes; held = s.admission.current().bytes {
		uploads = append(uploads, s.begin(size, strings.Repeat(" ", size-1)))
		s.await("the upload to be counted", func() bool { return s.admission.current().bytes >= held+size-readStep })
	}
	s.expectHeader(s.expect(replyOn(s.begin(size, "")), 503), "Retry-After", "1")
	for _, conn := range uploads {
		conn.Close()
	}
	s.awaitRequests(0)
}

func TestDeclaringALargeBodyShutsNobodyOut(t *testing.T) {
	s := start(t, tiny(), Config{})
	for range 8 {
		defer s.begin(s.config.MaxBodyBytes, "{").Close()
	}
	s.awaitRequests(8)
	s.expect(s.post(systemOnePath, plainRequest), 200)
}

func TestRequestOverTheBoundIsServedOrRefusedForGood(t *testing.T) {
	model, open := gated(t)
	s := start(t, model, Config{MaxQueuedTokens: 200})
	small := s.postLater(systemOnePath, plainRequest)
	s.awaitRequests(1)
	large := s.postLater(batchPath, batchOf(20, 5, "a", ""))
	s.await("the large request's answers to be counted", func() bool { return s.admission.current().bytes > 100*answerOverhead })
	later := s.postLater(systemOnePath, plainRequest)
	s.awaitRequests(3)
	open()
	s.expect(<-later, 200)
	s.expect(<-small, 200)
	s.expect(<-large, 200)
	s.expectHeader(s.expect(s.post(batchPath, batchOf(4, 100, longState, `, "long": true, "stride": 1`)), 413, "tokens"), "Retry-After", "")
}

func TestHugeBatchSizeDoesNotMakeOneGiantPass(t *testing.T) {
	entered := make(chan struct{}, 2)
	s := start(t, wrapped{tiny(), func(context.Context) error { entered <- struct{}{}; return nil }}, Config{})
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	go s.call(ctx, "POST", batchPath, strings.NewReader(batchOf(64, 64, longState, `, "batch_size": 1000000`)))
	<-entered
	for range 3 {
		s.expect(s.post(systemOnePath, plainRequest), 200)
		<-entered
	}
	leave()
	s.awaitLog(`"status":499`) // so the three were answered while it ran
}

func TestClientThatLeavesStopsItsWork(t *testing.T) {
	model, _ := gated(t)
	s := start(t, model, Config{})
	conn := s.begin(len(plainRequest), plainRequest)
	s.awaitRequests(1)
	conn.Close()
	s.awaitLog(`"status":499`)
	s.awaitRequests(0)
}

func TestMaxConcurrentCountsRequests(t *testing.T) {
	s := start(t, tiny(), Config{MaxConcurrent: 1})
	defer s.begin(100, "").Close()
	s.awaitRequests(1)
	s.expect(s.post(systemOnePath, plainRequest), 503)
}

func TestStalledUploadTimesOutButSlowAnswerDoesNot(t *testing.T) {
	model, open := gated(t)
	s := start(t, model, Config{BodyTimeout: 300 * time.Millisecond})
	slow := s.postLater(systemOnePath, plainRequest)
	s.awaitRequests(1)
	s.expect(replyOn(s.begin(100, "{")), 408)
	open()
	s.expect(<-slow, 200)
}

func TestBodyIsLimitedHoweverItIsFramedOrCompressed(t *testing.T) {
	s := start(t, tiny(), Config{MaxBodyBytes: 10_000})
	want := s.post(systemOnePath, plainRequest).body
	for size, status := range map[int]int{10_000: 200, 10_001: 413, 100_000: 413} {
		body := plainRequest + strings.Repeat(" ", size-len(plainRequest))
		s.expect(s.post(systemOnePath, body), status)
		s.expect(s.call(t.Context(), "POST", systemOnePath, io.MultiReader(strings.NewReader(body))), status) // chunked
		var gzipped, zstded bytes.Buffer
		for _, w := range []io.WriteCloser{gzip.NewWriter(&gzipped), must(zstd.NewWriter(&zstded))} {
			must(io.WriteString(w, body))
			must(0, w.Close())
		}
		for encoding, data := range map[string]string{"gzip": gzipped.String(), "zstd": zstded.String()} {
			if r := s.expect(s.post(systemOnePath, data, "Content-Encoding", encoding), status); status == 200 {
				s.expect(r, 200, want)
				s.expect(s.post(systemOnePath, data[:len(data)-2], "Content-Encoding", encoding), 400, "cannot be read")
			}
		}
	}
	s.expect(s.post(systemOnePath, plainRequest, "Content-Encoding", "br"), 415)
	s.expect(s.post(systemOnePath, plainRequest, "Content-Type", "multipart/form-data"), 415)
}

func TestStoppingFinishesWhatWasAccepted(t *testing.T) {
	model, open := gated(t)
	s := start(t, model, Config{})
	accepted := s.postLater(systemOnePath, plainRequest)
	s.awaitRequests(1)
	go func() { _ = s.stop() }() // the cleanup checks its error
	s.await("the listener to close", func() bool { return s.get("/ready").status == 0 })
	open()
	s.expect(<-accepted, 200)
}

func TestRequestsWaitWhileTheModelLoads(t *testing.T) {
	for status, end := range map[int]func(*site){200: func(s *site) { s.SetModel(tiny()) }, 503: func(s *site) { must(0, s.stop()) }} {
		s := start(t, nil, Config{})
		s.expect(s.get("/health"), 200, `"ready": false`)
		s.expect(s.get("/ready"), 503)
		waiting := s.postLater(systemOnePath, plainRequest)
		s.awaitRequests(1)
		end(s)
		s.expect(<-waiting, status)
	}
}

func TestEstimateIsNearTheTokensRead(t *testing.T) {
	long := fmt.Sprintf(`"state": %q`, longState)
	for _, body := range []string{
		plainRequest, plus(long), plus(long + `, "long": true`), plus(long + `, "long": true, "window": 50, "stride": 20`),
		batchOf(5, 7, "The app crashes.", ""), `{"tournament": true, "group_size": 4, ` + choiceOf(60)[1:],
	} {
		r := must(laya.ParseRequest([]byte(body)))
		estimated, _ := estimate(r, tiny().Info().MaxLen)
		if read := int64(totalTokens(must(tiny().Do(t.Context(), r)))); estimated > 2*read || read > 2*estimated {
			t.Errorf("estimated %d tokens and read %d: %.200s", estimated, read, body)
		}
	}
}

func TestLoadStaysWithinOneRequestOfTheBound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := &admission{bound: load{4, 100, 100}}
		tickets := make([]ticket, 8)
		for i := range tickets {
			tickets[i].admission = a
		}
		for range 60 {
			one := &tickets[rapid.IntRange(0, 7).Draw(t, "ticket")]
			if tokens := rapid.Int64Range(-100, 500).Draw(t, "tokens"); tokens < 0 {
				one.release()
			} else if idle := a.current() == one.load; one.hold(tokens, tokens/10) != nil && idle {
				t.Fatal("an idle server refused")
			}
			var sum load
			for _, each := range tickets {
				sum = sum.plus(each.load)
			}
			if sum != a.current() || sum.requests > 4 || sum.tokens > 150 || sum.bytes > 150 {
				t.Fatalf("the tickets hold %+v and the count is %+v", sum, a.current())
			}
		}
	})
}
