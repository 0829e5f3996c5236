package peers

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// keyed names a folder after all that its contents depend on.
func keyed(kind string, dependsOn ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, dependsOn...))
	return fmt.Sprintf("%s-%x", kind, sum[:8])
}

// lockCache keeps other runs out of the cache until unlock is called. They would also spoil the timing.
func (b *Bench) lockCache(ctx context.Context) (unlock func() error, err error) {
	if err := os.MkdirAll(b.Cache, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(b.Cache, "lock"))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		b.Log("waiting for another run that uses " + b.Cache)
		_, err = lock.TryLockContext(ctx, time.Second/4)
	}
	return lock.Unlock, err
}

// once fills a folder of the cache, unless an earlier call finished doing so. A mark beside it tells that, since a
// virtual environment cannot be built elsewhere and moved.
func (b *Bench) once(name string, fill func(dir string) error) (string, error) {
	dir := filepath.Join(b.Cache, name)
	mark := dir + ".done"
	if exists(mark) && exists(dir) {
		return dir, nil
	}
	if err := errors.Join(os.RemoveAll(mark), os.RemoveAll(dir)); err != nil {
		return "", err
	}
	if err := fill(dir); err != nil {
		return "", errors.Join(err, os.RemoveAll(dir))
	}
	return dir, os.WriteFile(mark, nil, 0o644)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
