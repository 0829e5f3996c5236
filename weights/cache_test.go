package weights_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/layago/laya-go/internal/synthetic"
	"github.com/layago/laya-go/weights"
)

var (
	packedKey = weights.Key{Kind: "packed", Model: "digest", Variant: "avx2 1"}
	payload   = bytes.Repeat([]byte("packed weights!"), 300_000) // over one chunk of the checksum
)

func fillPayload(buf []byte) error {
	copy(buf, payload)
	return nil
}

// load checks the entry's data, and returns its path and whether it had to be built.
func load(t *testing.T, cache weights.Cache, key weights.Key) (path string, built bool) {
	t.Helper()
	e, err := cache.Load(t.Context(), key, len(payload), func(buf []byte) error {
		built = true
		return fillPayload(buf)
	})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	if !bytes.Equal(e.Data, payload) || uintptr(unsafe.Pointer(&e.Data[0]))%uintptr(os.Getpagesize()) != 0 {
		t.Error("the data is wrong or not page-aligned")
	}
	return e.Path, built
}

func fileCount(dir string) int { return len(must(os.ReadDir(dir))) }

func TestEntryIsBuiltOnceForEachKey(t *testing.T) {
	cache := weights.Cache{Dir: filepath.Join(t.TempDir(), "new", "folder")}
	for _, key := range []weights.Key{packedKey, {Kind: "packed", Model: "digest"}, {Kind: "merged", Model: "digest"}, {Kind: "packed", Variant: "../neon"}} {
		_, first := load(t, cache, key)
		if path, second := load(t, cache, key); !first || second || filepath.Dir(path) != cache.Dir {
			t.Errorf("%v: built %v, then %v, at %q", key, first, second, path)
		}
	}
	if n := fileCount(cache.Dir); n != 4 {
		t.Errorf("%d files for 4 entries", n)
	}
}

func TestDamagedEntryIsRebuilt(t *testing.T) {
	cache := weights.Cache{Dir: t.TempDir()}
	other, _ := load(t, cache, weights.Key{Kind: "packed"})
	path, _ := load(t, cache, packedKey)
	for name, damage := range map[string]func(){
		"first byte":    func() { flip(path, 0) },
		"last of data":  func() { flip(path, int64(len(payload))-1) },
		"label":         func() { flip(path, -30) },
		"cut":           func() { check(os.Truncate(path, 5000)) },
		"empty":         func() { check(os.Truncate(path, 0)) },
		"another key's": func() { check(os.Rename(other, path)) },
		"another size": func() {
			check(must(cache.Load(t.Context(), packedKey, 3, fillPayload)).Close())
		},
	} {
		damage()
		_, rebuilt := load(t, cache, packedKey)
		if _, again := load(t, cache, packedKey); !rebuilt || again {
			t.Errorf("%s: built %v, then %v", name, rebuilt, again)
		}
	}
}

func TestEntryStaysInMemoryWithoutAWritableFolder(t *testing.T) {
	dir := t.TempDir()
	put(dir, "file", "")
	for _, cache := range []weights.Cache{{}, {Dir: filepath.Join(dir, "file", "cache")}} {
		e := must(cache.LoadBytes(t.Context(), packedKey, func() ([]byte, error) { return payload, nil }))
		if !bytes.Equal(e.Data, payload) || e.Path != "" || (e.Unsaved == nil) != (cache.Dir == "") {
			t.Errorf("%q: path %q, unsaved: %v", cache.Dir, e.Path, e.Unsaved)
		}
		check(e.Close())
	}
}

func TestFailedBuildLeavesNothing(t *testing.T) {
	cache, failure := weights.Cache{Dir: t.TempDir()}, errors.New("no")
	if _, err := cache.Load(t.Context(), packedKey, 10, func([]byte) error { return failure }); !errors.Is(err, failure) || fileCount(cache.Dir) != 0 {
		t.Errorf("got %v and %d files", err, fileCount(cache.Dir))
	}
}

func TestConcurrentLoadsShareOneBuild(t *testing.T) {
	cache := weights.Cache{Dir: t.TempDir()}
	var builds atomic.Int32
	var loaders sync.WaitGroup
	for range 8 {
		loaders.Go(func() {
			if _, built := load(t, cache, packedKey); built {
				builds.Add(1)
			}
		})
	}
	if loaders.Wait(); builds.Load() != 1 {
		t.Errorf("%d builds", builds.Load())
	}
}

func TestWaitingForABuilderHonoursTheContext(t *testing.T) {
	cache := weights.Cache{Dir: t.TempDir()}
	check(must(cache.Load(t.Context(), packedKey, 1, func([]byte) error {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		if _, err := cache.Load(ctx, packedKey, 1, fillPayload); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		return nil
	})).Close())
}

func TestPruneRemovesOnlyWhatItShould(t *testing.T) {
	cache := weights.Cache{Dir: t.TempDir()}
	put(cache.Dir, "notes.bin", "not ours")
	dirs, paths := map[string]string{}, map[string]string{}
	for _, name := range []string{"fresh", "old", "gone", "changed"} {
		dirs[name] = smallModel(t, synthetic.Options{})
		age(filepath.Join(dirs[name], model))
		c := open(t, dirs[name], cache)
		must(c.Digest())
		paths[name], _ = load(t, c.Cache(), weights.Key{Kind: "packed", Model: name})
		check(c.Close())
		age(paths[name])
	}
	load(t, cache, weights.Key{Kind: "packed", Model: "fresh"})
	check(os.RemoveAll(dirs["gone"]))
	flip(filepath.Join(dirs["changed"], model), -1)

	if e := must(cache.List())[0]; e.Path != paths["fresh"] || e.Source != dirs["fresh"] || e.Kind != "packed" || e.Size < int64(len(payload)) || e.Stale {
		t.Errorf("the last used is %+v", e)
	}
	for _, step := range []struct {
		options weights.PruneOptions
		want    []string
		memos   int
	}{{weights.PruneOptions{}, []string{"gone", "changed"}, 2}, {weights.PruneOptions{Unused: time.Hour}, []string{"old"}, 2}, {weights.PruneOptions{All: true}, []string{"fresh"}, 0}} {
		removed, memos := must(cache.Prune(step.options)), fileCount(filepath.Join(cache.Dir, "digests"))
		for _, name := range step.want {
			if _, err := os.Stat(paths[name]); err == nil || len(removed) != len(step.want) || memos != step.memos {
				t.Errorf("%+v removed %+v, and left %d memos", step.options, removed, memos)
			}
		}
	}
	must(os.Stat(filepath.Join(cache.Dir, "notes.bin")))
}

func BenchmarkLoadWarmEntry(b *testing.B) {
	const size = 370 << 20
	cache := weights.Cache{Dir: b.TempDir()}
	check(must(cache.Load(b.Context(), packedKey, size, fillPayload)).Close())
	b.SetBytes(size)
	for b.Loop() {
		check(must(cache.Load(b.Context(), packedKey, size, fillPayload)).Close())
	}
}

func TestNothingIsBuiltFromWeightsThatWereWrittenTo(t *testing.T) {
	dir, cache := smallModel(t, synthetic.Options{}), weights.Cache{Dir: t.TempDir()}
	age(filepath.Join(dir, model))
	c := open(t, dir, cache)
	flip(filepath.Join(dir, model), -1)
	_, err := c.Cache().Load(t.Context(), packedKey, len(payload), fillPayload)
	if err == nil || !strings.Contains(err.Error(), model+": a mapped file was written to") || must(cache.List()) != nil {
		t.Errorf("got %v, and saved %v", err, must(cache.List()))
	}
}
