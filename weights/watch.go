package weights

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/layago/laya-go/internal/fault"
)

var (
	errShrunk    = errors.New("a mapped file was cut short; load the model again")
	errRewritten = errors.New("a mapped file was written to; load the model again, and next time rename the new file over the old")
)

// A watch notices that a mapped file has been written to, which changes the mapping's bytes and raises no fault.
// A file that was removed, or had another renamed over it, keeps its bytes. A nil watch is of memory that no file backs.
type watch struct {
	place   place
	stopped atomic.Bool
	seen    atomic.Pointer[fs.FileInfo] // when the contents were last known to be right

	mu sync.Mutex
	// sum gives want for the right contents, so a file that was only touched stays in use. It is nil until one has been taken.
	sum  func([]byte) string
	want string
}

func newWatch(path string, info fs.FileInfo) *watch {
	dir := filepath.Dir(path)
	w := &watch{place: folder{os.DirFS(dir), dir}.at(filepath.Base(path))}
	w.seen.Store(&info)
	return w
}

// change returns the file's state, if it is not as last seen.
func (w *watch) change() fs.FileInfo {
	if w == nil || w.stopped.Load() {
		return nil
	}
	seen := *w.seen.Load()
	now, err := os.Stat(w.place.String())
	if err != nil || !os.SameFile(now, seen) || now.Size() == seen.Size() && now.ModTime().Equal(seen.ModTime()) {
		return nil
	}
	return now
}

// expect says how to know the right contents.
func (w *watch) expect(sum func([]byte) string, want string) {
	if w != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.sum, w.want = sum, want
	}
}

// knowsContents reports whether expect has been called. It is true of a nil watch, which needs no sum.
func (w *watch) knowsContents() bool {
	if w == nil {
		return true
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.sum != nil
}

// check returns an error that names the file, if the mapping's bytes may have changed.
func (w *watch) check() error {
	if w.change() == nil {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	switch now, size := w.change(), (*w.seen.Load()).Size(); {
	case now == nil: // another call has just read it through
	case now.Size() < size:
		return w.place.wrap(errShrunk)
	case now.Size() > size || w.sum == nil:
		return w.place.wrap(errRewritten)
	default:
		if err := w.compare(); err != nil {
			return err
		}
		w.seen.Store(&now)
	}
	return nil
}

// compare reads through a mapping of its own, since the watched one may be closed meanwhile.
// A file that cannot be opened just now is tried again by the next call.
func (w *watch) compare() error {
	f, err := w.place.open()
	if err != nil {
		return fmt.Errorf("a mapped file has a new time, and could not be compared with what was loaded: %w", err)
	}
	defer f.close()
	same := false
	_ = fault.Catch(func() error { // a fault leaves it false
		same = w.sum(f.data) == w.want
		return nil
	})
	if !same {
		w.sum = nil // or each call would read it through again
		return w.place.wrap(errRewritten)
	}
	return nil
}

// Unchanged returns an error if the file behind the tensors, or behind an open entry of the checkpoint's Cache, has been
// cut short or written to. What was computed from them may then be wrong. It costs one stat of each file.
//
// So that weights which are later only touched stay in use, the first call takes their checksum, unless their digest,
// the cache or an export's manifest already tells their contents.
func (c *Checkpoint) Unchanged() error {
	if c.learnWeights != nil {
		c.learnWeights()
	}
	return c.checkWatches()
}

// learning returns a function that gives f's watch a checksum, if it has no sum by then.
func (c *Checkpoint) learning(f *file) func() {
	return sync.OnceFunc(func() {
		if f.watch.knowsContents() {
			return
		}
		defer f.release()
		_ = fault.Catch(func() error { // the file was cut short, which its watch reports
			if !c.expectAsExported(f) {
				c.rememberAndExpect(f, "checksum", checksum)
			}
			return nil
		})
	})
}

func (c *Checkpoint) checkWatches() error {
	c.mu.Lock()
	watches := c.watches
	c.mu.Unlock()
	for _, w := range watches {
		if err := w.check(); err != nil {
			return err
		}
	}
	return nil
}

func (c *Checkpoint) keepWatch(r region) {
	if r.watch != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.watches = append(c.watches, r.watch)
	}
}

// readMapped calls read, and fails with the file's name if a mapped file has changed by the time that it returns.
// The checkpoint may be nil.
func (c *Checkpoint) readMapped(read func() error) error {
	err := fault.Catch(read)
	if c == nil {
		return err
	}
	for _, f := range c.files {
		err = cmp.Or(f.watch.check(), err)
	}
	return cmp.Or(c.checkWatches(), err)
}
