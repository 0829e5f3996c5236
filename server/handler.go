// Package server answers Laya's questions over HTTP, in the protocols of TypeSafe's System One, laya-serve and
// OpenAI's Decisions, and fills in JSON schemas at /v1/decide. See docs/server.md.
//
// A [Handler] is an [http.Handler] over a [laya.Agent], a [laya.Router] or any other [laya.Decider]:
//
//	handler, err := server.New(agent, server.Config{APIKey: key})
//	mux.Handle("/laya/", http.StripPrefix("/laya", handler))
package server

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"sync"
	"time"

	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/server/playground"
)

const (
	headerTimeout  = 10 * time.Second
	writeTimeout   = 30 * time.Second
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 64 << 10
)

// Handler serves a model. It is safe for concurrent use, and the model stays the caller's to close.
type Handler struct {
	config    Config
	mux       *http.ServeMux
	admission *admission
	metrics   *metrics
	inflating chan struct{} // a place for each body being decompressed, since a decoder holds megabytes

	settle  sync.Once
	settled chan struct{} // closed once there is a model, or none is to come
	model   *model
}

// A route is one operation of the OpenAPI document.
type route struct {
	method, path string
	public       bool // needs no key
	serve        func(*exchange) error
}

var routes = []route{
	{http.MethodPost, "/v1/systemone", false, withBody(systemOne)},
	{http.MethodPost, "/v1/systemone/batch", false, withBody(systemOneBatch)},
	{http.MethodPost, decisionsPath, false, withBody(decisions)},
	{http.MethodPost, "/v1/decide", false, withBody(decide)},
	{http.MethodPost, "/v1/route", false, withBody(explainRoute)},
	{http.MethodGet, "/v1/models", false, listModels},
	{http.MethodGet, "/health", true, health},
	{http.MethodGet, "/ready", true, ready},
	{http.MethodGet, "/metrics", false, exportMetrics},
	{http.MethodGet, "/openapi.json", true, describe},
}

// New returns a handler for a model. A model that wraps an agent or a router should embed it, so that its name,
// budgets, routing and health can be seen.
//
// If the model is nil, the handler is alive but not ready, and requests wait for [Handler.SetModel].
func New(model laya.Decider, config Config) (*Handler, error) {
	config, err := config.withDefaults()
	if err != nil {
		return nil, err
	}
	h := &Handler{
		config: config, mux: http.NewServeMux(), admission: newAdmission(config),
		inflating: make(chan struct{}, runtime.GOMAXPROCS(0)), settled: make(chan struct{}),
	}
	h.metrics = newMetrics(h.admission)
	for _, r := range routes {
		h.mux.Handle(r.path, h.endpoint(r))
		h.mux.Handle(r.path+"/{$}", h.endpoint(r)) // laya-serve redirects this, which not every client follows
	}
	h.mux.Handle("/v1/", h.endpoint(route{path: "other", public: true, serve: func(*exchange) error {
		return fail(http.StatusNotFound, "there is no such route; /openapi.json lists them")
	}}))
	h.mux.Handle("/", playground.Handler())
	if root, inner := config.RootPath, h.mux; root != "" {
		h.mux = http.NewServeMux()
		h.mux.Handle(root+"/", http.StripPrefix(root, inner))
		h.mux.Handle("/", inner)
	}
	if model != nil {
		h.SetModel(model)
	}
	return h, nil
}

// SetModel gives its model to a handler that was made without one. Later calls do nothing.
func (h *Handler) SetModel(model laya.Decider) { h.settleOn(newModel(model)) }

func (h *Handler) settleOn(m *model) {
	h.settle.Do(func() {
		h.model = m
		close(h.settled)
	})
}

// loadedModel returns nil while the model is loading.
func (h *Handler) loadedModel() *model {
	select {
	case <-h.settled:
		return h.model
	default:
		return nil
	}
}

// awaitModel lifts the deadline for writing until there is something to send, since loading and answering take long.
func (x *exchange) awaitModel() (*model, error) {
	_ = http.NewResponseController(x.w).SetWriteDeadline(time.Time{}) // fails only where none was set
	h, ctx := x.Handler, x.r.Context()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-h.settled:
	}
	if h.model == nil {
		return nil, laya.ErrClosed
	}
	return h.model, nil
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The deadline also bounds how long net/http drains a body that no route reads. A writer with no deadlines, such
	// as a test's recorder, gives an error that changes nothing.
	if r.ContentLength != 0 {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(h.config.BodyTimeout))
	}
	h.mux.ServeHTTP(w, r)
}

// Serve answers on a listener until ctx ends. It then stops listening, and returns once every request that it had
// accepted is answered.
func (h *Handler) Serve(ctx context.Context, listener net.Listener) error {
	s := &http.Server{
		Handler: h, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes,
		WriteTimeout: writeTimeout, ErrorLog: slog.NewLogLogger(h.config.Logger.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- s.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	h.settleOn(nil)
	return s.Shutdown(context.WithoutCancel(ctx))
}
