package server

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/laya"
)

const (
	systemOnePath = "/v1/systemone"
	batchPath     = "/v1/systemone/batch"
	yesOrNo       = `"questions": {"q": {"type": "noul", "instructions": "Is it urgent?"}}`
	plainRequest  = `{"state": "Refund me.", ` + yesOrNo + `}`
)

var tinyOptions = []laya.Option{laya.WithPrecision(laya.Exact), laya.WithThreads(1), laya.WithCacheDir("")}

var tiny = sync.OnceValue(func() *laya.Agent {
	return must(laya.Load(context.Background(), testenv.Testdata("english"), tinyOptions...))
})

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// wrapped is the tiny checkpoint with a step before each call.
type wrapped struct {
	*laya.Agent
	before func(context.Context) error
}

func (w wrapped) Do(ctx context.Context, r laya.Request) ([]laya.Result, error) {
	if err := w.before(ctx); err != nil {
		return nil, err
	}
	return w.Agent.Do(ctx, r)
}

// gated returns a model whose calls wait until open is called.
func gated(t *testing.T) (_ laya.Decider, open func()) {
	opened, open := context.WithCancel(t.Context())
	return wrapped{tiny(), func(ctx context.Context) error {
		select {
		case <-opened.Done():
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}}, open
}

// A site is a server on a free loopback port.
type site struct {
	*Handler
	t      testing.TB
	addr   string
	client *http.Client
	stop   func() error

	mu  sync.Mutex
	log bytes.Buffer
}

func start(t testing.TB, model laya.Decider, config Config) *site {
	s := &site{t: t, client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}, Timeout: 5 * time.Minute}}
	if config.Logger == nil {
		config.Logger = slog.New(slog.NewJSONHandler(s, nil))
	}
	s.Handler = must(New(model, config))
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	s.addr = listener.Addr().String()
	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan error, 1)
	go func() { served <- s.Serve(ctx, listener) }()
	s.stop = sync.OnceValue(func() error { cancel(); return <-served })
	t.Cleanup(func() {
		s.client.CloseIdleConnections()
		if err := s.stop(); err != nil {
			t.Error(err)
		}
	})
	return s
}

func (s *site) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.Write(p)
}

func (s *site) logged() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

func (s *site) await(what string, holds func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("waited in vain for %s; the load is %+v and the log\n%s", what, s.admission.current(), s.logged())
		}
	}
}

func (s *site) awaitLog(part string) {
	s.t.Helper()
	s.await(part, func() bool { return strings.Contains(s.logged(), part) })
}

func (s *site) awaitRequests(n int64) {
	s.t.Helper()
	s.await(fmt.Sprint(n, " requests"), func() bool { return s.admission.current().requests == n })
}

// A reply has status 0, and the error as its body, if there was no response.
type reply struct {
	status int
	header http.Header
	body   string
}

func replyOf(response *http.Response, err error) reply {
	if err != nil {
		return reply{body: err.Error()}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return reply{body: err.Error()}
	}
	return reply{response.StatusCode, response.Header, string(body)}
}

// at follows keys and indices through the body.
func (r reply) at(path ...any) pyjson.Value {
	v, _ := pyjson.Parse([]byte(r.body))
	for _, step := range path {
		if i, isIndex := step.(int); isIndex && i < v.Len() {
			v = v.Items()[i]
		} else {
			v = v.Get(fmt.Sprint(step))
		}
	}
	return v
}

func (s *site) call(ctx context.Context, method, path string, body io.Reader, headers ...string) reply {
	r := must(http.NewRequestWithContext(ctx, method, "http://"+s.addr+path, body))
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	return replyOf(s.client.Do(r)) //nolint:bodyclose // replyOf closes it
}

func (s *site) post(path, body string, headers ...string) reply {
	return s.call(context.Background(), http.MethodPost, path, strings.NewReader(body), headers...)
}

func (s *site) get(path string, headers ...string) reply {
	return s.call(context.Background(), http.MethodGet, path, nil, headers...)
}

func (s *site) postLater(path, body string) <-chan reply {
	done := make(chan reply, 1)
	go func() { done <- s.post(path, body) }()
	return done
}

// begin declares a body of some length, and sends only the given part of it.
func (s *site) begin(length int, part string) net.Conn {
	conn := must(net.Dial("tcp", s.addr))
	must(0, conn.SetDeadline(time.Now().Add(time.Minute)))
	must(fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n\r\n%s", systemOnePath, s.addr, length, part))
	return conn
}

func replyOn(conn net.Conn) reply {
	defer conn.Close()
	return replyOf(http.ReadResponse(bufio.NewReader(conn), nil)) //nolint:bodyclose // replyOf closes it
}

func (s *site) expect(r reply, status int, parts ...string) reply {
	s.t.Helper()
	if r.status != status {
		s.t.Errorf("got %d %.400s\nwant %d %q", r.status, r.body, status, parts)
	}
	for _, part := range parts {
		if !strings.Contains(r.body, part) {
			s.t.Errorf("%.600s\nlacks %s", r.body, part)
		}
	}
	return r
}

func (s *site) expectHeader(r reply, name, want string) {
	s.t.Helper()
	if got := r.header.Get(name); got != want {
		s.t.Errorf("%s is %q; want %q", name, got, want)
	}
}

// plus adds members to the plain request, or replaces them.
func plus(members string) string { return strings.TrimSuffix(plainRequest, "}") + ", " + members + "}" }

// batchOf asks a number of questions about a number of states.
func batchOf(states, questions int, state, members string) string {
	asked := make([]string, questions)
	for i := range asked {
		asked[i] = fmt.Sprintf(`"q%d": {"type": "noul", "instructions": "Is it?"}`, i)
	}
	all := strings.Repeat(fmt.Sprintf(",%q", state), states)[1:]
	return fmt.Sprintf(`{"states": [%s], "questions": {%s}%s}`, all, strings.Join(asked, ","), members)
}

func record(h http.Handler, path, body string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "http://localhost"+path, strings.NewReader(body)))
	return w
}

func decoded(text string) (v any) {
	must(0, json.Unmarshal([]byte(text), &v))
	return v
}
