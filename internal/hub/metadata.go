package hub

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// metadata is the server's description of a file. Both digests become file names.
type metadata struct {
	commit, etag string
	size         int64
}

var etagPattern = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

func (c *client) describe(ctx context.Context, address string) (m metadata, err error) {
	err = c.retry(ctx, func() error {
		ctx, cancel := context.WithTimeoutCause(ctx, c.headTimeout, fmt.Errorf("no answer in %v (HF_HUB_ETAG_TIMEOUT)", c.headTimeout))
		defer cancel()
		resp, err := c.request(ctx, http.MethodHead, address, 0)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		m, err = parseMetadata(resp)
		return err
	})
	return m, err
}

func parseMetadata(resp *http.Response) (metadata, error) {
	earliest := func(key string) (value string) { // along the chain of redirects
		for r := resp; r != nil; r = r.Request.Response {
			value = cmp.Or(r.Header.Get(key), value)
		}
		return value
	}
	etag := cmp.Or(earliest("X-Linked-Etag"), resp.Header.Get("ETag"))
	m := metadata{commit: earliest("X-Repo-Commit"), etag: strings.Trim(strings.TrimPrefix(etag, "W/"), `"`)}
	size := cmp.Or(earliest("X-Linked-Size"), resp.Header.Get("Content-Length"))
	var err error
	switch m.size, err = strconv.ParseInt(size, 10, 64); {
	case !commitPattern.MatchString(m.commit):
		return m, fmt.Errorf("the server is not acting as a hub: its X-Repo-Commit %.80q is no commit hash", m.commit)
	case !etagPattern.MatchString(m.etag):
		return m, fmt.Errorf("the server's ETag %.80q is no digest, so the download could not be checked", m.etag)
	case err != nil || m.size < 0 || m.size > maxFileBytes:
		return m, fmt.Errorf("the server gives the size as %.80q; want 0 to %d bytes", size, int64(maxFileBytes))
	}
	return m, nil
}
