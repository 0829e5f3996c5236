package queue

import (
	"context"
	"flag"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/laya"
)

// A test that waits this long has failed. Nothing is timed against it.
const stuck = 2 * time.Minute

var oneQuestion = laya.Questions{laya.Noul("q", "Is it?")}

// TestMain lets the test binary stand in for a server or a worker, which a test can then kill.
func TestMain(m *testing.M) {
	switch argument := os.Getenv("LAYA_TEST_ARGUMENT"); os.Getenv("LAYA_TEST_ROLE") {
	case "server":
		must(server.NewServer(must(server.ProcessConfigFile(argument)))).Start()
	case "worker":
		agent := must(laya.Load(context.Background(), testenv.Testdata("english"), tinyOptions...))
		client := must(Connect(context.Background(), argument, Config{Await: true}))
		go func() { must(0, client.Work(context.Background(), altered{agent, dieOfPoison}, Worker{})) }()
	default:
		must(0, flag.Set("test.parallel", "6")) // the slow tests only wait; the command line still overrides this
		os.Exit(m.Run())
	}
	_, _ = os.Stdin.Read(make([]byte, 1)) // it ends with the test, however that ends
}

func dieOfPoison(_ context.Context, text string) error {
	if text == "poison" {
		must(0, must(os.FindProcess(os.Getpid())).Kill())
		select {}
	}
	return nil
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func startChild(t testing.TB, role, argument string, env ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(append(os.Environ(), env...), "LAYA_TEST_ROLE="+role, "LAYA_TEST_ARGUMENT="+argument)
	cmd.Stderr = os.Stderr
	must(cmd.StdinPipe())
	must(0, cmd.Start())
	return cmd
}

var tinyOptions = []laya.Option{laya.WithPrecision(laya.Exact), laya.WithThreads(1), laya.WithCacheDir("")}

var tiny = sync.OnceValue(func() *laya.Agent {
	return must(laya.Load(context.Background(), testenv.Testdata("english"), tinyOptions...))
})

func tinyJob() Job { return Job{Model: must(tiny().Identity()), Lease: time.Second} }

// altered is a model that first shows each text to a function, which may fail or hold it up.
type altered struct {
	Model
	before func(ctx context.Context, text string) error
}

func (a altered) Do(ctx context.Context, r laya.Request) ([]laya.Result, error) {
	for _, state := range r.States {
		if err := a.before(ctx, must(laya.StateText(state))); err != nil {
			return nil, err
		}
	}
	return a.Model.Do(ctx, r)
}

func writeFile(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "file")
	must(0, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// startServer runs a server on loopback, with more settings in its own config language, and returns its URL.
func startServer(t testing.TB, settings string) string {
	options := must(server.ProcessConfigFile(writeFile(t, fmt.Sprintf("listen: \"127.0.0.1:-1\"\njetstream { store_dir: %q }\n%s", t.TempDir(), settings))))
	options.NoSigs, options.NoLog = true, true
	s := must(server.NewServer(options))
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	if !s.ReadyForConnections(stuck) {
		t.Fatal("the server did not start")
	}
	return "nats://" + s.Addr().String()
}

// peer is a client that remembers its notices.
type peer struct {
	*Client
	t       testing.TB
	notices sync.Map
}

func connect(t testing.TB, url string, config Config) *peer {
	p := &peer{t: t}
	config.Notify = func(message string) {
		if _, isTest := t.(*testing.T); isTest {
			t.Log(message)
		}
		p.notices.Store(message, true)
	}
	p.Client = must(Connect(t.Context(), url, config))
	t.Cleanup(p.Close)
	return p
}

func (p *peer) heard(text string) (found bool) {
	for notice := range p.notices.Range {
		found = found || strings.Contains(notice.(string), text)
	}
	return found
}

// work starts a worker, and returns a function that stops it and returns its error.
func (p *peer) work(model Model, config Worker) (stop func() error) {
	ctx, cancel := context.WithCancel(p.t.Context())
	ended := make(chan error, 1)
	go func() { ended <- p.Work(ctx, model, config) }()
	stop = sync.OnceValue(func() error { cancel(); return <-ended })
	p.t.Cleanup(func() { _ = stop() })
	return stop
}

// stored counts the messages and the consumers of all streams.
func (p *peer) stored() (n int) {
	for _, name := range []string{workStream, resultStream, stateStream} {
		must(0, p.retry(p.t.Context(), func(ctx context.Context) error {
			s, err := p.js.Stream(ctx, name)
			if err == nil {
				n += int(s.CachedInfo().State.Msgs) + s.CachedInfo().State.Consumers
			}
			return err
		}))
	}
	return n
}

func (p *peer) expectNothingLeft() {
	p.t.Helper()
	await(p.t, "the queue to be empty", func() bool { return p.stored() == 0 })
}

func (p *peer) awaitJob(what string, holds func(JobInfo) bool) (job JobInfo) {
	p.t.Helper()
	await(p.t, what, func() bool {
		for _, job = range must(p.Jobs(p.t.Context())) {
			if holds(job) {
				return true
			}
		}
		return false
	})
	return job
}

func await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(stuck); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for ", what)
		}
	}
}

func numbered(n int) (texts []string) {
	for i := range n {
		texts = append(texts, fmt.Sprint("ticket ", i))
	}
	return texts
}

func rowsOf(texts []string) iter.Seq[Row[string]] {
	return func(yield func(Row[string]) bool) {
		for _, text := range texts {
			if !yield(Row[string]{Item: text, Request: laya.NewRequest([]any{text}, oneQuestion)}) {
				return
			}
		}
	}
}

// collect runs a job to its end.
func (p *peer) collect(job Job, rows iter.Seq[Row[string]]) (got []Row[string], _ error) {
	ctx, cancel := context.WithTimeout(p.t.Context(), stuck)
	defer cancel()
	for row, err := range Run(ctx, p.Client, job, rows) {
		if err != nil {
			return got, err
		}
		got = append(got, row)
	}
	return got, nil
}

// submit is collect in the background.
func (p *peer) submit(job Job, texts []string) (wait func() ([]Row[string], error)) {
	wait = sync.OnceValues(func() ([]Row[string], error) { return p.collect(job, rowsOf(texts)) })
	go wait() //nolint:errcheck // the caller gets it
	return wait
}

// expectLocal checks that each text came back once, in order, with a local agent's results or else with its failure.
func expectLocal(t testing.TB, got []Row[string], texts []string, failures map[string]string) {
	t.Helper()
	if len(got) != len(texts) {
		t.Fatalf("got %d rows for %d", len(got), len(texts))
	}
	for i, row := range got {
		if cause, fails := failures[texts[i]]; fails {
			if fmt.Sprint(row.Err) != "given up after 3 attempts: "+cause {
				t.Errorf("%s: got %v", texts[i], row.Err)
			}
			continue
		}
		want := must(tiny().PredictBatch(t.Context(), []any{texts[i]}, oneQuestion))
		if row.Item != texts[i] || row.Err != nil || !reflect.DeepEqual(row.Results, want) {
			t.Fatalf("row %d: got %.20q, %+v, %v; want %+v", i, row.Item, row.Results, row.Err, want)
		}
	}
}
