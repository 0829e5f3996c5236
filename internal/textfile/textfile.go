// Package textfile decodes the user's text files: UTF-8, or UTF-16 behind a byte-order mark.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns r as UTF-8, with any byte-order mark honoured and removed.
// Invalid UTF-8 is passed on for the caller to refuse, never replaced.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Read returns the named file as NewReader decodes it, and refuses one of more than limit bytes.
func Read(fsys fs.FS, name string, limit int64) ([]byte, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return ReadAll(f, name, limit)
}

// ReadFile is Read for a path on disk.
func ReadFile(path string, limit int64) ([]byte, error) { return Read(disk{}, path, limit) }

// disk takes any path, which [os.DirFS] does not.
type disk struct{}

func (disk) Open(path string) (fs.File, error) { return os.Open(path) }

// ReadAll is Read for a stream; name is for its errors.
func ReadAll(r io.Reader, name string, limit int64) ([]byte, error) {
	data, err := io.ReadAll(Limit(NewReader(r), name, limit))
	if _, named := errors.AsType[*limitError](err); named {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	return data, nil
}

// Limit returns a reader that fails, where [io.LimitReader] would end, if r has more than limit bytes.
func Limit(r io.Reader, name string, limit int64) io.Reader {
	return &limited{io.LimitedReader{R: r, N: limit + 1}, limitError{name, limit}}
}

type limited struct {
	source io.LimitedReader
	over   limitError
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.source.Read(p)
	if l.source.N == 0 {
		return max(n-1, 0), &l.over
	}
	return n, err
}

type limitError struct {
	name  string
	limit int64
}

func (e *limitError) Error() string {
	return fmt.Sprintf("%s is over the limit of %d bytes", e.name, e.limit)
}
