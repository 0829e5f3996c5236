package weights

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/layago/laya-go/internal/atomicfile"
)

// Cache is a folder of data derived from checkpoints, which any number of processes may share.
// An entry that is stale or damaged is built again, and one that cannot be saved is kept in memory,
// as all are by the zero Cache.
type Cache struct {
	Dir string

	owner *Checkpoint
}

// DefaultCache returns the folder named by LAYA_CACHE, or else laya-go in the user's cache folder.
func DefaultCache() Cache {
	if dir := os.Getenv("LAYA_CACHE"); dir != "" {
		return Cache{Dir: dir}
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return Cache{Dir: filepath.Join(dir, "laya-go")}
	}
	return Cache{}
}

// Key identifies an entry.
type Key struct {
	Kind    string // "packed", "merged" or "tokenizer"
	Model   string // a digest
	Variant string // anything else that the bytes depend on, their format included
}

const (
	nameDigits  = 32
	entrySuffix = ".bin"
	lockSuffix  = ".lock"
	lockPoll    = 20 * time.Millisecond
)

var kindPattern = regexp.MustCompile(`^[a-z]+$`)

func (k Key) fileName(scope string) string {
	return k.Kind + "-" + digestOfValues(k.Kind, k.Model, k.Variant, scope)[:nameDigits] + entrySuffix
}

// Load maps the entry, or builds it under a lock. build fills a zeroed buffer of size bytes, and must not keep it.
func (c Cache) Load(ctx context.Context, key Key, size int, build func(buf []byte) error) (*Entry, error) {
	return c.load(ctx, key, func(n int) bool { return n == size }, func() (region, error) {
		r, err := allocate(int64(size))
		if err != nil {
			return r, err
		}
		if err := c.owner.readMapped(func() error { return build(r.data) }); err != nil {
			_ = r.close()
			return r, err
		}
		return r, nil
	})
}

// LoadBytes is Load for data whose size is not known beforehand. The entry is a copy in memory, not a mapping,
// so any goroutine may read it whatever becomes of the file.
func (c Cache) LoadBytes(ctx context.Context, key Key, build func() ([]byte, error)) (*Entry, error) {
	e, err := c.load(ctx, key, anySize, func() (region, error) {
		data, err := build()
		if err != nil {
			return region{}, err
		}
		return readOffHeap(bytes.NewReader(data), int64(len(data)))
	})
	if err != nil || e.region.kind != fileBacked {
		return e, err
	}
	if err := c.owner.readMapped(e.copyToMemory); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", e.Path, err), e.Close())
	}
	return e, nil
}

func anySize(int) bool { return true }

func (c Cache) load(ctx context.Context, key Key, fits func(size int) bool, build func() (region, error)) (e *Entry, err error) {
	if !kindPattern.MatchString(key.Kind) {
		return nil, fmt.Errorf("cache entry kind %q is not a word in lower case", key.Kind)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if e = c.find(key, fits); e == nil {
		if e, err = c.create(ctx, key, fits, build); err != nil {
			return nil, err
		}
	}
	if c.owner != nil {
		c.owner.keepWatch(e.region)
		c.owner.noteUse(key, e)
	}
	return e, nil
}

// placeOf returns the entry's file in the cache's folder.
func (c Cache) placeOf(key Key) place {
	scope := ""
	if c.owner != nil && c.owner.exported != nil {
		// An exported folder states its own digests, so what is built from it must not be taken for another model's.
		scope = "exported " + c.owner.folder.dir
	}
	return folder{os.DirFS(c.Dir), c.Dir}.at(key.fileName(scope))
}

func (c Cache) find(key Key, fits func(size int) bool) *Entry {
	try := func(p place) *Entry {
		e := openEntry(p, key)
		if e != nil && !fits(len(e.Data)) {
			_ = e.Close()
			return nil
		}
		return e
	}
	if c.owner != nil {
		if e := try(c.owner.folder.at(path.Join(packedFolder, key.fileName("")))); e != nil {
			return e
		}
	}
	if c.Dir == "" {
		return nil
	}
	e := try(c.placeOf(key))
	if e != nil {
		now := time.Now()
		_ = os.Chtimes(e.Path, now, now) // the last use, for Prune; the disk may be read-only
	}
	return e
}

func (c Cache) create(ctx context.Context, key Key, fits func(size int) bool, build func() (region, error)) (*Entry, error) {
	if c.Dir != "" {
		unlock, err := c.lock(ctx, c.placeOf(key).String())
		if err != nil {
			return nil, err
		}
		defer unlock()
		if e := c.find(key, fits); e != nil {
			return e, nil
		}
		c.sweep(c.placeOf(key).name)
	}
	built, err := build()
	if err != nil {
		return nil, err
	}
	e := &Entry{Data: built.data, region: built}
	if c.Dir != "" {
		e.Unsaved = c.owner.readMapped(func() error { return c.save(key, e) })
	}
	return e, nil
}

// lock waits for any other builder of the entry, and fails only when ctx ends. The lock merely saves work,
// since entries appear by renaming, so a disk that cannot give one goes without.
func (c Cache) lock(ctx context.Context, entry string) (unlock func(), err error) {
	_ = os.MkdirAll(c.Dir, 0o755) // save reports the failure
	lock := flock.New(entry + lockSuffix)
	if held, _ := lock.TryLockContext(ctx, lockPoll); !held {
		return func() {}, ctx.Err()
	}
	return func() { discardLock(lock) }, nil
}

func discardLock(lock *flock.Flock) {
	// Removing it while it is held keeps others from locking a file that is about to go. Windows cannot.
	err := os.Remove(lock.Path())
	_ = lock.Unlock()
	if err != nil {
		_ = os.Remove(lock.Path())
	}
}

// save writes e to the folder and swaps its memory for a mapping of the file, which processes share.
// It does not sync: after a power cut, the checksum finds what was lost.
func (c Cache) save(key Key, e *Entry) error {
	l := label{Key: key}
	if c.owner != nil {
		l.Model = c.owner.folder.dir
		for _, f := range c.owner.files {
			l.Origins = append(l.Origins, f.origin)
		}
	}
	if slices.ContainsFunc(l.Origins, origin.outdated) {
		return errors.New("the checkpoint's files changed while they were open")
	}
	trailer, err := l.trailer(e.Data)
	if err != nil {
		return err
	}
	p := c.placeOf(key)
	if err := atomicfile.WriteDerived(p.String(), e.Data, trailer); err != nil {
		return err
	}
	f, err := p.open()
	if err != nil {
		return err
	}
	f.preferHugePages()
	data, saved, err := splitEntry(f.data)
	if err != nil || len(data) != len(e.Data) {
		return errors.Join(errDamaged, f.close())
	}
	f.watch.expect(statedChecksum, saved.Checksum)
	_ = e.Close()
	e.Data, e.Path, e.region = data, p.String(), f.region
	return nil
}
