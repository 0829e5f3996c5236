package hub

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

type client struct {
	endpoint                  *url.URL
	cache, token              string
	offline, symlinks         bool
	headTimeout, stallTimeout time.Duration
	attempts                  int
	progress                  Progress
}

const (
	maxRedirects = 10
	longestPause = time.Minute
	maxFileBytes = 64 << 30
)

// firstPause doubles with each retry.
var firstPause = 250 * time.Millisecond

var errNoFile = errors.New("not found (404)")

// transientError is a failure that another attempt may not meet.
type transientError struct {
	error
	pause    time.Duration // as long as the server asked for
	advanced bool          // the attempt got further than any before it
}

func (e *transientError) Unwrap() error { return e.error }

// retry gives up after c.attempts failures in a row that brought the job no further.
func (c *client) retry(ctx context.Context, attempt func() error) error {
	for failures := 1; ; failures++ {
		err := attempt()
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		transient, ok := errors.AsType[*transientError](err)
		if ok && transient.advanced {
			failures = 1
		} else if !ok || failures >= c.attempts {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(max(firstPause<<(failures-1), transient.pause)):
		}
	}
}

// RoundTrip adds the token hop by hop, so that no redirect can carry it to another host, port or scheme.
func (c *client) RoundTrip(req *http.Request) (*http.Response, error) {
	if c.token != "" && req.URL.Scheme == c.endpoint.Scheme && strings.EqualFold(req.URL.Host, c.endpoint.Host) {
		req = req.Clone(req.Context())
		req.Header.Set("Authorization", "Bearer "+c.token)
	}
	return http.DefaultTransport.RoundTrip(req)
}

func checkRedirect(req *http.Request, via []*http.Request) error {
	// The hub describes a large file in the redirect to its storage.
	if req.Method == http.MethodHead && req.Response.Header.Get("X-Linked-Size") != "" {
		return http.ErrUseLastResponse
	}
	if len(via) > maxRedirects {
		return errors.New("too many redirects")
	}
	return nil
}

func (c *client) fileURL(repo, revision, name string) string {
	return strings.TrimRight(c.endpoint.String(), "/") + "/" + repo + "/resolve/" + url.PathEscape(revision) + "/" + name
}

// request asks for the bytes from offset on, and turns a refusal into an error.
func (c *client) request(ctx context.Context, method, address string, offset int64) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", "laya-go")
	req.Header.Set("Accept-Encoding", "identity") // so that sizes and offsets are the file's
	if offset > 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	resp, err := (&http.Client{Transport: c, CheckRedirect: checkRedirect}).Do(req)
	if err != nil {
		return nil, networkError(ctx, err)
	}
	if resp.StatusCode >= http.StatusBadRequest {
		resp.Body.Close()
		return nil, statusError(resp)
	}
	return resp, nil
}

func networkError(ctx context.Context, err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // the address may be a signed one
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return err
	}
	return &transientError{error: cmp.Or(context.Cause(ctx), err)}
}

func statusError(resp *http.Response) error {
	status := resp.StatusCode
	switch code := resp.Header.Get("X-Error-Code"); {
	case code == "RevisionNotFound":
		return errors.New("the repository has no such revision")
	case code == "GatedRepo":
		return errors.New("the repository is gated; accept its terms on the hub and set HF_TOKEN")
	case code == "RepoNotFound" || status == http.StatusUnauthorized:
		return fmt.Errorf("no such repository, or it is private (%d); check the name, and HF_TOKEN", status)
	case status == http.StatusNotFound:
		return errNoFile
	}
	err := fmt.Errorf("the server answered %d %s", status, http.StatusText(status))
	if status < http.StatusInternalServerError && status != http.StatusTooManyRequests && status != http.StatusRequestTimeout {
		return err
	}
	seconds, _ := strconv.ParseInt(resp.Header.Get("Retry-After"), 10, 32)
	return &transientError{error: err, pause: min(time.Duration(seconds)*time.Second, longestPause)}
}
