package server

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/internal/textfile"
)

const (
	maxValues     = 500_000 // a parsed value takes far more memory than the two bytes that can spell it
	bytesPerValue = 64
	// readStep is the most that a body holds beyond what has arrived, so declaring a large one shuts nobody out.
	readStep      = 256 << 10
	maxZstdWindow = 8 << 20 // RFC 9659
)

type decoder func(io.Reader) (io.ReadCloser, error)

var decoders = map[string]decoder{
	"":         nil,
	"identity": nil,
	"gzip":     func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) },
	"zstd": func(r io.Reader) (io.ReadCloser, error) {
		d, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, err
		}
		return d.IOReadCloser(), nil
	},
}

// withBody makes a route of a function from one JSON object to another.
func withBody(answer func(*exchange, pyjson.Value) (pyjson.Value, error)) func(*exchange) error {
	return func(x *exchange) error {
		data, err := x.readBody()
		if err != nil {
			return err
		}
		body, err := x.parseBody(data)
		if err != nil {
			return err
		}
		response, err := answer(x, body)
		if err == nil {
			x.sendJSON(http.StatusOK, response)
		}
		return err
	}
}

// readBody admits the request before it reads any of it.
func (x *exchange) readBody() ([]byte, error) {
	length := x.r.ContentLength
	decode, known := decoders[strings.ToLower(x.r.Header.Get("Content-Encoding"))]
	switch {
	case !known:
		return nil, fail(http.StatusUnsupportedMediaType, "a body may be compressed with gzip or zstd only")
	case strings.HasPrefix(strings.ToLower(x.r.Header.Get("Content-Type")), "multipart/"):
		return nil, fail(http.StatusUnsupportedMediaType, "send the body as JSON; the model reads no images or files")
	case length > int64(x.config.MaxBodyBytes):
		return nil, x.bodyTooLarge()
	}
	if err := x.ticket.hold(estimateUnread(length), min(max(length, 1), readStep)); err != nil {
		return nil, err
	}
	data, err := x.readAll(x.r.Body)
	if err != nil {
		return nil, err
	}
	x.bodyRead = true
	_ = http.NewResponseController(x.w).SetReadDeadline(time.Time{}) // fails only where none was set
	if decode != nil {
		if data, err = x.inflate(data, decode); err != nil {
			return nil, err
		}
	}
	return x.readAll(textfile.NewReader(bytes.NewReader(data)))
}

func (x *exchange) inflate(data []byte, decode decoder) ([]byte, error) {
	x.inflating <- struct{}{}
	defer func() { <-x.inflating }()
	r, err := decode(bytes.NewReader(data))
	if err != nil {
		return nil, x.unreadable(err)
	}
	defer r.Close()
	return x.readAll(r)
}

// readAll counts bytes as they come, since a chunked or compressed body does not declare them.
func (x *exchange) readAll(r io.Reader) ([]byte, error) {
	var data bytes.Buffer
	for step := int64(4 << 10); ; step = min(2*step, readStep) {
		_, err := io.CopyN(&data, r, step)
		switch {
		case data.Len() > x.config.MaxBodyBytes:
			return nil, x.bodyTooLarge()
		case err != nil && !errors.Is(err, io.EOF):
			return nil, x.unreadable(err)
		}
		if busy := x.ticket.hold(x.ticket.tokens, max(x.ticket.bytes, int64(data.Len()))); busy != nil || err != nil {
			return data.Bytes(), busy
		}
	}
}

func (x *exchange) bodyTooLarge() error {
	return tooLarge("the body is over the limit of %d bytes", x.config.MaxBodyBytes)
}

func (x *exchange) unreadable(err error) error {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return fail(http.StatusRequestTimeout, "the body did not arrive within %v", x.config.BodyTimeout)
	}
	return malformed("the body cannot be read: %v", err)
}

func (x *exchange) parseBody(data []byte) (body pyjson.Value, _ error) {
	values := countValues(data)
	if values > maxValues {
		return body, tooLarge("the body has over %d JSON values", maxValues)
	}
	if err := x.ticket.hold(x.ticket.tokens, x.ticket.bytes+values*bytesPerValue); err != nil {
		return body, err
	}
	body, err := pyjson.Parse(data)
	if err == nil && body.Kind() != pyjson.Object {
		err = malformed("the body must be an object, not %v", body.Kind())
	}
	if err != nil {
		return body, err
	}
	// A client with one type for both forms of request sends the field that it does not use as null.
	return rewrite(body, func(key string, value pyjson.Value) pyjson.Value {
		if value.IsNone() && (key == "state" || key == "states") {
			return pyjson.Value{}
		}
		return value
	}), nil
}

// countValues bounds from above how many values a JSON text holds, without building them.
func countValues(data []byte) int64 {
	values, quoted := int64(1), false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == ',' || c == '[' || c == '{'):
			values++
		}
	}
	return values
}
