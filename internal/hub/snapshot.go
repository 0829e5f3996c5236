package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/layago/laya-go/internal/atomicfile"
)

// snapshot is one checkpoint in the cache, whose layout is huggingface_hub's:
//
//	models--org--repo/blobs/ETAG
//	models--org--repo/snapshots/COMMIT/FILE  a link to its blob
//	models--org--repo/.no_exist/COMMIT/FILE  marks a file that the commit lacks
//	models--org--repo/refs/BRANCH            holds a commit
//	.locks/models--org--repo/ETAG.lock
type snapshot struct {
	*client
	id        modelID
	allowBare bool
	repoDir   string
	commit    string // empty until it is known
}

const lockPoll = 50 * time.Millisecond

var errUncached = errors.New("not in the cache")

func (c *client) snapshot(id modelID, allowBare bool) *snapshot {
	return &snapshot{client: c, id: id, allowBare: allowBare, repoDir: filepath.Join(c.cache, "models--"+strings.ReplaceAll(id.repo, "/", "--"))}
}

func (s *snapshot) revision() string { return cmp.Or(s.id.revision, "main") }
func (s *snapshot) refFile() string  { return filepath.Join(s.repoDir, "refs", s.revision()) }

func (s *snapshot) pathOf(name string) string {
	return filepath.Join(s.repoDir, "snapshots", s.commit, s.id.subfolder, name)
}

func (s *snapshot) absenceMark(name string) string {
	return filepath.Join(s.repoDir, ".no_exist", s.commit, s.id.subfolder, name)
}

func (s *snapshot) holds(name string) bool { return s.commit != "" && exists(s.pathOf(name)) }

// fromCache returns a getter that answers unknown for a file that is neither cached nor marked absent.
func (s *snapshot) fromCache(unknown error) getter {
	return func(name string) error {
		switch {
		case s.holds(name):
			return nil
		case s.commit != "" && exists(s.absenceMark(name)):
			return errNoFile
		}
		return unknown
	}
}

// knownCommit returns the commit that the revision is, or last stood for; or "".
func (s *snapshot) knownCommit() string {
	if commitPattern.MatchString(s.id.revision) {
		return s.id.revision
	}
	if ref, _ := os.ReadFile(s.refFile()); commitPattern.Match(ref) {
		return string(ref)
	}
	return ""
}

func (s *snapshot) resolve(ctx context.Context) (string, error) {
	pinned := commitPattern.MatchString(s.id.revision)
	refresh := !pinned && s.id.revision != ""
	s.commit = s.knownCommit()
	cached := s.pathOf("")
	// Python does not mark the files that it never asked for, so a usable copy may still lack an optional one.
	usable := s.complete(s.fromCache(errNoFile)) == nil
	switch {
	case usable && (s.offline || !refresh && s.complete(s.fromCache(errUncached)) == nil):
		return cached, nil
	case s.offline:
		return "", fmt.Errorf("it is not in the cache at %s, and HF_HUB_OFFLINE forbids downloading it", s.cache)
	case usable:
		s.attempts, s.headTimeout = 1, min(s.headTimeout, defaultTimeout)
	}
	if refresh || !pinned && !usable {
		s.commit = ""
	}
	err := s.download(ctx)
	if err == nil {
		return s.pathOf(""), nil
	}
	// Once the server has named a newer commit, the older copy is no longer what was asked for.
	_, unreachable := errors.AsType[*transientError](err)
	if usable && ctx.Err() == nil && (s.pathOf("") == cached || s.commit == "" && unreachable) {
		return cached, nil
	}
	return "", err
}

// download records the branch and the absent files only at the end: a failure then leaves an older copy in use,
// and a mirror's 404 for a whole repository is not remembered.
func (s *snapshot) download(ctx context.Context) error {
	var absent []string
	err := s.complete(func(name string) error {
		err := s.downloadFile(ctx, name)
		if errors.Is(err, errNoFile) {
			absent = append(absent, name)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path.Join(s.id.subfolder, name), err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, name := range absent {
		_ = atomicfile.WriteDerived(s.absenceMark(name)) // without it, the next run asks again
	}
	if ref, _ := os.ReadFile(s.refFile()); s.revision() == s.commit || string(ref) == s.commit {
		return nil
	}
	return atomicfile.WriteDerived(s.refFile(), []byte(s.commit))
}

func (s *snapshot) downloadFile(ctx context.Context, name string) error {
	if s.holds(name) {
		return nil
	}
	remote := path.Join(s.id.subfolder, name)
	m, err := s.describe(ctx, s.fileURL(s.id.repo, cmp.Or(s.commit, s.revision()), remote))
	if err != nil {
		return err
	}
	// The first answer fixes the commit, so that a push meanwhile cannot mix two versions.
	if s.commit = cmp.Or(s.commit, m.commit); s.commit != m.commit {
		return fmt.Errorf("the server answered with commit %s, not %s", m.commit, s.commit)
	}
	if s.holds(name) {
		return nil
	}
	blob, pointer := filepath.Join(s.repoDir, "blobs", m.etag), s.pathOf(name)
	lock := flock.New(filepath.Join(s.cache, ".locks", filepath.Base(s.repoDir), m.etag+".lock"), flock.SetPermissions(0o664))
	for _, file := range []string{blob, pointer, lock.Path()} {
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return fmt.Errorf("%w; set HF_HOME to a folder that can be written", err)
		}
	}
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	defer lock.Close()
	if s.holds(name) { // another process fetched it
		return nil
	}
	if info, err := os.Stat(blob); err != nil || info.Size() != m.size {
		if err := s.downloadBlob(ctx, remote, s.fileURL(s.id.repo, s.commit, remote), m, blob); err != nil {
			return err
		}
	}
	return s.link(blob, pointer)
}

// link makes the blob appear at pointer, even on a file system without symbolic links.
func (s *snapshot) link(blob, pointer string) error {
	_ = os.Remove(pointer) // a link whose blob was deleted
	if target, err := filepath.Rel(filepath.Dir(pointer), blob); err == nil && s.symlinks && os.Symlink(target, pointer) == nil {
		return nil
	}
	if os.Link(blob, pointer) == nil {
		return nil
	}
	return os.Rename(blob, pointer)
}
