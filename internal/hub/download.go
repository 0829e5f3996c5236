package hub

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/layago/laya-go/internal/atomicfile"
)

// download is the fetching of one file. The caller holds the blob's lock.
type download struct {
	*client
	metadata
	name, address string
	partial       *os.File
	done          int64
}

// downloadBlob goes on from where an earlier run stopped, and gives the file its name only once it is checked.
func (c *client) downloadBlob(ctx context.Context, name, address string, m metadata, blob string) error {
	partial, err := os.OpenFile(blob+".incomplete", os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	defer partial.Close()
	d := &download{client: c, metadata: m, name: name, address: address, partial: partial}
	if d.done, err = partial.Seek(0, io.SeekEnd); err != nil {
		return err
	}
	furthest, mismatches := d.done, 0
	err = c.retry(ctx, func() error {
		err := d.receive(ctx)
		if transient, ok := errors.AsType[*transientError](err); ok {
			transient.advanced, furthest = d.done > furthest, max(furthest, d.done)
		}
		if err != nil {
			return err
		}
		if err = d.verify(); err == nil {
			return nil
		}
		// What was resumed may have been at fault, so it is worth one fresh start.
		if err = errors.Join(err, d.restart()); mismatches > 0 {
			return err
		}
		mismatches++
		return &transientError{error: err}
	})
	if err != nil {
		return err
	}
	return atomicfile.Commit(partial, blob)
}

func (d *download) restart() error {
	d.done = 0
	return d.partial.Truncate(0)
}

// receive appends the rest of the file, or as much as the connection gives.
func (d *download) receive(ctx context.Context) error {
	if d.done >= d.size {
		return nil
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(d.stallTimeout, func() { cancel(fmt.Errorf("no data for %v (HF_HUB_DOWNLOAD_TIMEOUT)", d.stallTimeout)) })
	defer stall.Stop()
	resp, err := d.request(ctx, http.MethodGet, d.address, d.done)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusPartialContent { // the server sends it all
		if err := d.restart(); err != nil {
			return err
		}
	} else if !strings.HasPrefix(resp.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", d.done)) {
		return &transientError{error: errors.Join(errors.New("the server sent the wrong range"), d.restart())}
	}
	buf := make([]byte, 256<<10)
	for d.progress(d.name, d.done, d.size); d.done < d.size; d.progress(d.name, d.done, d.size) {
		stall.Reset(d.stallTimeout)
		n, readErr := resp.Body.Read(buf[:min(int64(len(buf)), d.size-d.done)])
		stall.Stop() // a slow disk is not the server's fault
		if _, err := d.partial.WriteAt(buf[:n], d.done); err != nil {
			return err
		}
		if d.done += int64(n); readErr != nil && d.done < d.size {
			return fmt.Errorf("stopped at byte %d of %d: %w", d.done, d.size, networkError(ctx, readErr))
		}
	}
	return nil
}

// verify checks the file against its ETag: the SHA-256 of a large file, or Git's hash of a small one.
func (d *download) verify() error {
	hash := sha256.New()
	if len(d.etag) == 2*sha1.Size {
		hash = sha1.New()
		fmt.Fprintf(hash, "blob %d\x00", d.size)
	}
	if _, err := io.Copy(hash, io.NewSectionReader(d.partial, 0, d.done)); err != nil {
		return err
	}
	if sum := hex.EncodeToString(hash.Sum(nil)); sum != d.etag {
		return fmt.Errorf("the download is damaged: its digest is %s, and should be %s", sum, d.etag)
	}
	return nil
}
