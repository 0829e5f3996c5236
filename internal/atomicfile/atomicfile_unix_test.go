//go:build unix

package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func expect(t *testing.T, path, text string, mode os.FileMode) {
	t.Helper()
	data, readErr := os.ReadFile(path)
	info, err := os.Lstat(path)
	if err = errors.Join(readErr, err); err != nil {
		t.Fatal(err)
	}
	if string(data) != text || info.Mode() != mode {
		t.Errorf("%s has %q and %v; want %q and %v", path, data, info.Mode(), text, mode)
	}
	if left, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*"+PartialSuffix)); left != nil {
		t.Errorf("left behind: %q", left)
	}
}

func TestOnlyAUsersFileKeepsItsLinkAndMode(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "x"+strings.Repeat("é", 125)), filepath.Join(dir, "link")
	if err := errors.Join(os.WriteFile(file, nil, 0o600), os.Chmod(file, 0o662), os.Symlink(file, link), Check(link), Write(link, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	expect(t, file, "new", 0o662)
	if err := WriteDerived(link, []byte("a"), []byte("b")); err != nil {
		t.Fatal(err)
	}
	expect(t, file, "new", 0o662)
	expect(t, link, "ab", 0o644)
}

func TestAFailedWriteLeavesWhatWasThere(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "folder")
	inside := filepath.Join(folder, "file")
	if err := WriteDerived(inside, []byte("kept")); err != nil {
		t.Fatal(err)
	}
	for _, err := range []error{Write(folder, nil), WriteDerived(folder), Check(filepath.Join(folder, "absent", "file"))} {
		if err == nil || !strings.Contains(err.Error(), folder) {
			t.Errorf("got %v", err)
		}
	}
	expect(t, inside, "kept", 0o644)
	if all, _ := os.ReadDir(filepath.Dir(folder)); len(all) != 1 {
		t.Errorf("left behind: %v", all)
	}
}
