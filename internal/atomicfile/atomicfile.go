// Package atomicfile replaces a user's file so that it is never seen half written.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Write replaces the file, or the one that it links to, and keeps its permissions.
func Write(path string, data []byte) error {
	f, target, err := stage(path)
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(data)
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return os.Rename(f.Name(), target)
}

// Check reports whether Write could start, so that long work is not done for nothing.
func Check(path string) error {
	f, _, err := stage(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Close(), os.Remove(f.Name()))
}

func stage(path string) (f *os.File, target string, err error) {
	if target, err = filepath.EvalSymlinks(path); err != nil {
		target = path
	}
	mode := os.FileMode(0o666)
	if info, err := os.Stat(target); err == nil {
		if !info.Mode().IsRegular() {
			return nil, "", fmt.Errorf("%s is not a regular file", path)
		}
		mode = info.Mode().Perm()
	}
	f, err = os.OpenFile(filepath.Join(filepath.Dir(target), ".laya-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, "", fmt.Errorf("%s cannot be written: %w", path, errors.Unwrap(err))
	}
	return f, target, nil
}
