package server

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
)

// statusClientLeft is what logs and metrics show for a request that nobody waited for, as in nginx.
const statusClientLeft = 499

var errorCodes = map[int]string{
	http.StatusBadRequest:            "malformed_request",
	http.StatusUnauthorized:          "unauthorized",
	http.StatusForbidden:             "forbidden",
	http.StatusNotFound:              "not_found",
	http.StatusMethodNotAllowed:      "method_not_allowed",
	http.StatusRequestTimeout:        "body_timeout",
	http.StatusRequestEntityTooLarge: "too_large",
	http.StatusUnsupportedMediaType:  "unsupported_media_type",
	http.StatusUnprocessableEntity:   "invalid_request",
	statusClientLeft:                 "client_left",
	http.StatusInternalServerError:   "internal_error",
	http.StatusServiceUnavailable:    "unavailable",
}

// A failure is an error whose message is meant for the client.
type failure struct {
	status  int
	message string
}

func (f *failure) Error() string { return f.message }

func fail(status int, format string, args ...any) *failure {
	return &failure{status, fmt.Sprintf(format, args...)}
}

func malformed(format string, args ...any) error { return fail(http.StatusBadRequest, format, args...) }

func tooLarge(format string, args ...any) error {
	return fail(http.StatusRequestEntityTooLarge, format, args...)
}

func invalid(path, format string, args ...any) error {
	return &laya.InputError{Path: path, Reason: fmt.Sprintf(format, args...)}
}

func (x *exchange) failureOf(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	if syntax, ok := errors.AsType[*laya.SyntaxError](err); ok {
		return fail(http.StatusBadRequest, "%v", syntax)
	}
	switch left := x.r.Context().Err(); {
	case laya.IsRefusal(err):
		return fail(http.StatusUnprocessableEntity, "%v", err)
	case left != nil && errors.Is(err, left):
		return fail(statusClientLeft, "the request was cancelled")
	case errors.Is(err, laya.ErrClosed):
		return fail(http.StatusServiceUnavailable, "the server is stopping")
	}
	x.note(slog.LevelError, slog.String("cause", err.Error()))
	return fail(http.StatusInternalServerError, "inference failed")
}

// refuse gives the message under both keys that clients look for. It is not logged, since it may quote the request.
func (x *exchange) refuse(err error) {
	f := x.failureOf(err)
	code := errorCodes[f.status]
	x.note(x.level, slog.String("code", code))
	switch f.status {
	case http.StatusServiceUnavailable:
		x.w.Header().Set("Retry-After", "1")
	case http.StatusUnauthorized:
		x.w.Header().Set("WWW-Authenticate", "Bearer")
	}
	problem := pyjson.NewString(f.message)
	if x.route.path == decisionsPath {
		problem = openAIError(f, code)
	}
	x.sendJSON(f.status, object(pair("error", problem), text("code", code), text("detail", f.message)))
}
