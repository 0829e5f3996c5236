package peers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// FindBuilder returns the stand-in's builder, in the clone that holds dir. Programs do not embed it, for its size.
func FindBuilder(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for {
		builder := filepath.Join(dir, "bench", "standin", "build.py")
		if exists(builder) && exists(filepath.Join(dir, "cmd", "laya-bench")) {
			return builder, nil
		}
		if dir == filepath.Dir(dir) {
			return "", errors.New("with no --model the stand-in is used, which is built from a clone of laya-go; " +
				"run this in one, or name a model, as in --model english")
		}
		dir = filepath.Dir(dir)
	}
}

// BuildStandIn returns the stand-in's folder, which is built on first use.
func (b *Bench) BuildStandIn(ctx context.Context, builder string) (string, error) {
	recipe, err := os.ReadFile(builder) // it holds the digests of what it builds
	if err != nil {
		return "", err
	}
	return b.once(keyed("standin", recipe), func(dir string) error {
		b.Log("building the stand-in in " + dir + "; the first time, this downloads 1.6 GB")
		if _, err := newChild(ctx, b.Python, builder, dir).output(); err != nil {
			return fmt.Errorf("building the stand-in: %w", err)
		}
		return nil
	})
}
