package weights_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/layago/laya-go/internal/synthetic"
	"github.com/layago/laya-go/weights"
)

const builderVariable = "LAYA_TEST_BUILDER_CACHE"

// startBuilder runs the calling test in another process, where it builds the entry, and returns once it has begun.
// That process finishes when release is closed.
func startBuilder(t *testing.T) (cache weights.Cache, builder *exec.Cmd, release io.Closer) {
	if dir := os.Getenv(builderVariable); dir != "" {
		must(weights.Cache{Dir: dir}.Load(t.Context(), packedKey, len(payload), func(buf []byte) error {
			fmt.Println("building")
			must(io.ReadAll(os.Stdin))
			return fillPayload(buf)
		}))
		t.SkipNow()
	}
	cache = weights.Cache{Dir: t.TempDir()}
	builder = exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	builder.Env = append(os.Environ(), builderVariable+"="+cache.Dir)
	release, output := must(builder.StdinPipe()), must(builder.StdoutPipe())
	if err := builder.Start(); errors.Is(err, syscall.ENOEXEC) {
		t.Skip("an emulated test cannot start itself")
	}
	if line := must(bufio.NewReader(output).ReadString('\n')); line != "building\n" {
		t.Fatalf("the builder said %q", line)
	}
	return cache, builder, release
}

func TestSecondProcessMapsWhatTheFirstBuilds(t *testing.T) {
	cache, builder, release := startBuilder(t)
	must(cache.Prune(weights.PruneOptions{All: true})) // which must leave a live builder's lock alone
	time.AfterFunc(50*time.Millisecond, func() { release.Close() })
	if path, built := load(t, cache, packedKey); built || path == "" {
		t.Errorf("built %v, at %q", built, path)
	}
	check(builder.Wait())
}

func TestKilledBuilderBlocksNobodyAndLeavesNoLitter(t *testing.T) {
	cache, builder, _ := startBuilder(t)
	lock := must(filepath.Glob(filepath.Join(cache.Dir, "*.lock")))[0]
	put("", lock[:len(lock)-len(".lock")]+".123.partial", "what a kill while writing leaves")
	check(builder.Process.Kill())
	_ = builder.Wait()
	if _, built := load(t, cache, packedKey); !built || fileCount(cache.Dir) != 1 {
		t.Errorf("built %v, and left %v", built, must(os.ReadDir(cache.Dir)))
	}
}

// fillDisk makes writes fail part of the way through a large file.
func fillDisk(t *testing.T) {
	var old syscall.Rlimit
	check(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &old))
	check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 2 << 20, Max: old.Max}))
	t.Cleanup(func() { check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &old)) })
}

func TestFullDiskLeavesNothingHalfWritten(t *testing.T) {
	cache := weights.Cache{Dir: t.TempDir()}
	c := open(t, smallModel(t, synthetic.Options{}), cache)
	fillDisk(t)
	e := must(c.Cache().Load(t.Context(), packedKey, len(payload), fillPayload))
	defer e.Close()
	if !bytes.Equal(e.Data, payload) || e.Path != "" || !errors.Is(e.Unsaved, syscall.EFBIG) || fileCount(cache.Dir) != 0 {
		t.Errorf("path %q, unsaved: %v, %d files", e.Path, e.Unsaved, fileCount(cache.Dir))
	}
	parent := t.TempDir()
	if err := c.Export(filepath.Join(parent, "out")); !errors.Is(err, syscall.EFBIG) || fileCount(parent) != 0 {
		t.Errorf("Export gave %v and left %d files", err, fileCount(parent))
	}
}

func TestBuildBufferIsFreedOnceSaved(t *testing.T) {
	var buffer []byte
	e := must(weights.Cache{Dir: t.TempDir()}.Load(t.Context(), packedKey, len(payload), func(buf []byte) error {
		buffer = buf
		return fillPayload(buf)
	}))
	defer e.Close()
	// Advice about memory that is not mapped fails.
	if err := syscall.Madvise(buffer, syscall.MADV_NORMAL); !errors.Is(err, syscall.ENOMEM) {
		t.Errorf("the buffer is still mapped: %v", err)
	}
}
