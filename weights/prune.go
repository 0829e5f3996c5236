package weights

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/layago/laya-go/internal/atomicfile"
	"github.com/layago/laya-go/internal/fault"
)

// EntryInfo describes an entry in a cache's folder.
type EntryInfo struct {
	Key
	Path     string
	Source   string // the folder of the checkpoint that it was built from, if that was on disk
	Size     int64
	LastUsed time.Time
	Stale    bool // the files that it came from are gone or have changed, or it cannot be read
}

// The cache's folder may hold other people's files too, and only names of these forms are ever removed.
var (
	entryPattern = regexp.MustCompile(fmt.Sprintf(`^(([a-z]+)-[0-9a-f]{%d}\%s)(\%s|\.\d+\%s)?$`, nameDigits, entrySuffix, lockSuffix, atomicfile.PartialSuffix))
	memoPattern  = regexp.MustCompile(fmt.Sprintf(`^[0-9a-f]{%d}\.json(\.\d+\%s)?$`, nameDigits, atomicfile.PartialSuffix))
)

// List returns the entries in the folder, the last used first.
func (c Cache) List() ([]EntryInfo, error) {
	files, err := os.ReadDir(c.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var entries []EntryInfo
	for _, f := range files {
		name := entryPattern.FindStringSubmatch(f.Name())
		info, err := f.Info()
		if name == nil || name[3] != "" || err != nil {
			continue
		}
		p := folder{os.DirFS(c.Dir), c.Dir}.at(f.Name())
		e := EntryInfo{Key: Key{Kind: name[2]}, Path: p.String(), Size: info.Size(), LastUsed: info.ModTime(), Stale: true}
		if l, err := readLabel(p); err == nil {
			e.Key, e.Source, e.Stale = l.Key, l.Model, slices.ContainsFunc(l.Origins, origin.outdated)
		}
		entries = append(entries, e)
	}
	slices.SortStableFunc(entries, func(a, b EntryInfo) int { return b.LastUsed.Compare(a.LastUsed) })
	return entries, nil
}

func readLabel(p place) (l label, err error) {
	f, err := p.open()
	if err != nil {
		return label{}, err
	}
	defer f.close()
	err = fault.Catch(func() (err error) {
		_, l, err = splitEntry(f.data)
		return err
	})
	return l, err
}

// PruneOptions say what Prune removes besides stale entries.
type PruneOptions struct {
	Unused time.Duration // if not 0, entries that were last used longer ago than this
	All    bool
}

// Prune removes stale entries and those that o names, and returns them. Processes that have one open keep their copy.
func (c Cache) Prune(o PruneOptions) (removed []EntryInfo, err error) {
	entries, err := c.List()
	if err != nil || c.Dir == "" {
		return nil, err
	}
	for _, e := range entries {
		if !o.All && !e.Stale && (o.Unused <= 0 || time.Since(e.LastUsed) <= o.Unused) {
			continue
		}
		if failure := os.Remove(e.Path); failure == nil {
			removed = append(removed, e)
		} else if !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	c.sweep("")
	c.forget(o.All)
	return removed, err
}

// sweep removes what killed builders left behind. A live one holds its entry's lock, as the caller does for own.
func (c Cache) sweep(own string) {
	files, _ := os.ReadDir(c.Dir)
	for _, f := range files {
		name := entryPattern.FindStringSubmatch(f.Name())
		if name == nil || name[3] == "" {
			continue
		}
		lock := flock.New(filepath.Join(c.Dir, name[1]+lockSuffix))
		abandoned, _ := lock.TryLock()
		if name[3] != lockSuffix && (abandoned || name[1] == own) {
			_ = os.Remove(filepath.Join(c.Dir, f.Name()))
		}
		if abandoned {
			discardLock(lock)
		}
	}
}

// forget removes the memos of files that are gone or have changed, or all of them.
func (c Cache) forget(all bool) {
	dir := filepath.Join(c.Dir, digestsFolder)
	files, _ := os.ReadDir(dir)
	for _, f := range files {
		if name := filepath.Join(dir, f.Name()); memoPattern.MatchString(f.Name()) {
			if m, ok := readMemo(name); all || !ok || m.Origin.outdated() {
				_ = os.Remove(name)
			}
		}
	}
}
