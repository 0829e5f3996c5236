// Package atomicfile replaces a file so that it is never seen half written.
package atomicfile

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// PartialSuffix ends the name of a file while it is written, as in "report.json.123.partial". A killed process leaves one behind.
const PartialSuffix = ".partial"

// maxStem leaves room for the number and the suffix in a name of 255 bytes.
const maxStem = 200

// Write replaces a user's file, or the one that it links to, and keeps its permissions. The data is on disk when it returns.
func Write(path string, data []byte) error {
	f, target, err := stageInPlaceOf(path)
	if err != nil {
		return err
	}
	return fill(f, target, true, data)
}

// WriteDerived is Write for a file that can be made again, as a cache's can. It creates the folder, follows no link,
// and does not wait for the disk. All may read the file, so that an image that root built runs as another user.
func WriteDerived(path string, parts ...[]byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := stage(path, 0o644)
	if err != nil {
		return err
	}
	_ = f.Chmod(0o644) // not every file system has modes
	return fill(f, path, false, parts...)
}

// Check reports whether Write could start, so that long work is not done for nothing.
func Check(path string) error {
	f, _, err := stageInPlaceOf(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Close(), os.Remove(f.Name()))
}

// Commit closes a file that the caller has written and, once it is on disk, renames it to target.
func Commit(f *os.File, target string) error { return rename(f, target, f.Sync()) }

func rename(f *os.File, target string, failure error) error {
	if err := errors.Join(failure, f.Close()); err != nil {
		return fmt.Errorf("writing %s: %w", target, err)
	}
	return os.Rename(f.Name(), target)
}

func fill(f *os.File, target string, sync bool, parts ...[]byte) (err error) {
	for _, part := range parts {
		if err == nil {
			_, err = f.Write(part)
		}
	}
	if err == nil && sync {
		err = f.Sync()
	}
	if err = rename(f, target, err); err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}

func stageInPlaceOf(path string) (f *os.File, target string, err error) {
	if target, err = filepath.EvalSymlinks(path); err != nil {
		target = path
	}
	info, err := os.Stat(target)
	if err != nil {
		f, err = stage(target, 0o666)
	} else if !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", path)
	} else if f, err = stage(target, info.Mode().Perm()); err == nil {
		_ = f.Chmod(info.Mode().Perm()) // the umask may have taken some away
	}
	return f, target, err
}

func stage(target string, mode os.FileMode) (*os.File, error) {
	dir, stem := filepath.Split(target)
	stem = strings.ToValidUTF8(stem[:min(len(stem), maxStem)], "")
	f, err := os.OpenFile(fmt.Sprintf("%s%s.%d%s", dir, stem, rand.Uint64(), PartialSuffix), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be written: %w", target, errors.Unwrap(err))
	}
	return f, nil
}
