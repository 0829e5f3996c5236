package server

import (
	"crypto/rand"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/layago/laya-go/internal/pyjson"
)

// An exchange is one request and its response.
type exchange struct {
	*Handler
	w        http.ResponseWriter
	r        *http.Request
	route    route
	ticket   ticket
	bodyRead bool

	status int
	notes  []slog.Attr // for the log, and so never the caller's text
	level  slog.Level
}

var requestIDPattern = regexp.MustCompile(`^[\w.:-]{1,64}$`)

func (h *Handler) endpoint(rt route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		started := time.Now()
		x := &exchange{Handler: h, w: w, r: r, route: rt, ticket: ticket{admission: h.admission}, status: http.StatusOK}
		defer x.ticket.release()
		id := r.Header.Get("X-Request-Id")
		if !requestIDPattern.MatchString(id) {
			id = rand.Text()
		}
		w.Header().Set("X-Request-Id", id)
		w.Header().Set("X-Typesafe-Request-Id", id)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if rt.method == http.MethodGet {
			x.level = slog.LevelDebug // probes would drown the rest
		}
		if err := x.serve(); err != nil {
			x.refuse(err)
		}
		elapsed := time.Since(started)
		h.metrics.observe(rt.path, x.status, elapsed)
		h.config.Logger.LogAttrs(r.Context(), x.level, "request", append([]slog.Attr{
			slog.String("id", id), slog.String("route", rt.path), slog.Int("status", x.status), slog.Float64("ms", milliseconds(elapsed)),
		}, x.notes...)...)
	}
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

func (x *exchange) serve() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if err := x.checkAccess(); err != nil {
		return err
	}
	allowed, method := x.route.method, x.r.Method
	if method == http.MethodHead {
		method = http.MethodGet
	}
	if allowed != "" && method != allowed {
		x.w.Header().Set("Allow", allowed)
		return fail(http.StatusMethodNotAllowed, "this route takes %s", allowed)
	}
	return x.route.serve(x)
}

// note adds to the request's log line, and raises its level.
func (x *exchange) note(level slog.Level, attrs ...slog.Attr) {
	x.level, x.notes = max(x.level, level), append(x.notes, attrs...)
}

func (x *exchange) sendJSON(status int, body pyjson.Value) { x.send(status, body.Dumps()+"\n") }

func (x *exchange) send(status int, json string) {
	header := x.w.Header()
	header.Set("Content-Type", "application/json")
	header.Set("Content-Length", strconv.Itoa(len(json)))
	if x.r.ContentLength != 0 && !x.bodyRead {
		header.Set("Connection", "close") // or net/http would wait for the body before it replied
	}
	// Neither error can be reported: the writer has no deadlines, or the client has left.
	_ = http.NewResponseController(x.w).SetWriteDeadline(time.Now().Add(writeTimeout))
	x.status = status
	x.w.WriteHeader(status)
	_, _ = io.WriteString(x.w, json)
}
