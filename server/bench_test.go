package server

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/layago/laya-go/bench/workloads"
	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/laya"
)

const benchClients, benchRequests = 16, 48

// benchConfig formats its log lines, as a real server does.
var benchConfig = Config{Logger: slog.New(slog.NewJSONHandler(io.Discard, nil))}

// BenchmarkHTTPOverhead alternates one call in process and over loopback. The overhead includes the client's own work.
func BenchmarkHTTPOverhead(b *testing.B) {
	s, body := start(b, tiny(), benchConfig), recordedLines("requests.jsonl")[0]
	request := must(laya.ParseRequest([]byte(body)))
	s.expect(s.post(systemOnePath, body), 200)
	var direct, served time.Duration
	for b.Loop() {
		direct += timed(func() { must(tiny().Do(b.Context(), request)) })
		served += timed(func() { s.expect(s.post(systemOnePath, body), 200) })
	}
	for unit, total := range map[string]time.Duration{"in-process-ms": direct, "http-ms": served, "added-ms": served - direct} {
		b.ReportMetric(milliseconds(total)/float64(b.N), unit)
	}
}

func timed(f func()) time.Duration {
	started := time.Now()
	f()
	return time.Since(started)
}

// workload repeats the requests in LAYA_BENCH_WORKLOAD, each with one "state", for the model in LAYA_BENCH_MODEL.
// The defaults are the built-in workload "one" and a tiny checkpoint.
func workload(b *testing.B) (model string, bodies []string) {
	lines := must(workloads.Lines("one"))
	if path := os.Getenv("LAYA_BENCH_WORKLOAD"); path != "" {
		lines = bytes.Split(bytes.TrimSpace(must(os.ReadFile(path))), []byte("\n"))
	}
	if os.Getenv("LAYA_CACHE") == "" {
		b.Setenv("LAYA_CACHE", b.TempDir())
	}
	for i := range benchRequests {
		bodies = append(bodies, with(must(pyjson.Parse(lines[i%len(lines)])), text("model", "measured")).Dumps())
	}
	return cmp.Or(os.Getenv("LAYA_BENCH_MODEL"), testenv.Testdata("english")), bodies
}

// sendAll has each client send its next request as soon as it has an answer.
func (s *site) sendAll(bodies []string) (tokens int) {
	queue, counts := make(chan string, len(bodies)), make(chan int, len(bodies))
	for _, body := range bodies {
		queue <- body
	}
	close(queue)
	var clients sync.WaitGroup
	for range benchClients {
		clients.Go(func() {
			for body := range queue {
				n, _ := s.expect(s.post(systemOnePath, body), 200).at("usage", "input_tokens").AsInt()
				counts <- n
			}
		})
	}
	clients.Wait()
	for range bodies {
		tokens += <-counts
	}
	return tokens
}

// batches joins the requests that differ only in their state.
func batches(bodies []string) map[string]laya.Request {
	joined := map[string]laya.Request{}
	for _, body := range bodies {
		r, key := must(laya.ParseRequest([]byte(body))), with(must(pyjson.Parse([]byte(body))), text("state", "")).Dumps()
		r.Model, r.States = "", append(joined[key].States, r.States...)
		joined[key] = r
	}
	return joined
}

// BenchmarkSixteenClients compares the server with batch calls in process, on the same requests.
func BenchmarkSixteenClients(b *testing.B) {
	model, bodies := workload(b)
	agent := must(laya.Load(b.Context(), model, laya.WithPrecision(must(laya.ParsePrecision(cmp.Or(os.Getenv("LAYA_BENCH_PRECISION"), "fast"))))))
	defer agent.Close()
	s, joined := start(b, agent, benchConfig), batches(bodies)
	s.sendAll(bodies[:benchClients])
	var direct, served time.Duration
	var directTokens, servedTokens int
	for b.Loop() {
		for _, batch := range joined {
			direct += timed(func() { directTokens += totalTokens(must(agent.Do(b.Context(), batch))) })
		}
		served += timed(func() { servedTokens += s.sendAll(bodies) })
	}
	if directTokens != servedTokens {
		b.Fatalf("the batches read %d tokens and the server %d", directTokens, servedTokens)
	}
	b.ReportMetric(float64(directTokens)/direct.Seconds(), "batch-tokens/s")
	b.ReportMetric(100*direct.Seconds()/served.Seconds(), "%-of-batch")
	reportRate(b, servedTokens, served)
}

func reportRate(b *testing.B, tokens int, elapsed time.Duration) {
	b.ReportMetric(float64(tokens)/elapsed.Seconds(), "tokens/s")
	b.ReportMetric(float64(b.N*benchRequests)/elapsed.Seconds(), "requests/s")
}

// BenchmarkLayaServe sends the same load to Python Laya's server, which needs fastapi and uvicorn.
func BenchmarkLayaServe(b *testing.B) {
	model, bodies := workload(b)
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	s := &site{t: b, addr: free.Addr().String(), client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: benchClients}}}
	must(0, free.Close())
	python := exec.CommandContext(b.Context(), testenv.Python(b), "-m", "laya.serve")
	python.Env = append(os.Environ(), "HF_HUB_OFFLINE=1", "LAYA_HOST=127.0.0.1", "LAYA_PORT="+strconv.Itoa(free.Addr().(*net.TCPAddr).Port),
		fmt.Sprintf(`LAYA_EXTRA_MODELS={"measured": %q}`, model), "LAYA_MODELS=measured", "LAYA_DEVICE=cpu",
		"LAYA_MAX_CONCURRENT=64", "LAYA_LOG_LEVEL=warning", "LAYA_API_KEY=")
	python.Stderr = os.Stderr
	must(0, python.Start())
	exited := make(chan struct{})
	go func() { _ = python.Wait(); close(exited) }() // it is always killed
	b.Cleanup(func() { <-exited })
	for s.get("/health").status != http.StatusOK {
		select {
		case <-exited:
			b.Fatal("laya-serve did not start")
		case <-time.After(200 * time.Millisecond):
		}
	}
	s.sendAll(bodies[:benchClients/4]) // to warm up
	tokens := 0
	for b.Loop() {
		tokens += s.sendAll(bodies)
	}
	reportRate(b, tokens, b.Elapsed())
}
