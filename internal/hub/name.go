package hub

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	defaultRepo     = "convaiinnovations/laya"
	defaultRevision = "55cf4c4ebb4ebe31b2550e8bdf3bd21b99753851"
	hubPrefix       = "hf://"
)

// subfolders gives the place of each named checkpoint in the default repo.
var subfolders = map[string]string{"english": "", "multilingual": "multilingual", "typed-decisions": "typed-decisions"}

// folderNames start a path far more often than a hub id, even when no such folder is here.
var folderNames = []string{"build", "checkpoints", "data", "examples", "model", "models", "out", "output", "outputs", "runs", "testdata", "tmp", "weights"}

var (
	segmentPattern = regexp.MustCompile(`^\w([\w.-]{0,94}\w)?$`)
	commitPattern  = regexp.MustCompile(`^[0-9a-f]{40}$`)
)

// modelID is a checkpoint on the hub.
type modelID struct{ repo, subfolder, revision string }

func (id modelID) String() string { return withRevision(path.Join(id.repo, id.subfolder), id.revision) }

func withRevision(name, revision string) string {
	return strings.TrimSuffix(name+"@"+revision, "@")
}

// parseID accepts only parts that are safe in both a URL and a file name.
func parseID(text, revision string) (id modelID, ok bool) {
	text, suffix, hasRevision := strings.Cut(strings.TrimPrefix(text, hubPrefix), "@")
	if hasRevision {
		revision = suffix
	}
	if subfolder, ok := subfolders[strings.ToLower(text)]; ok {
		text = path.Join(defaultRepo, subfolder)
	}
	parts := strings.Split(text, "/")
	if len(parts) < 2 || !safeSegments(text) || (hasRevision || revision != "") && !safeSegments(revision) {
		return id, false
	}
	id = modelID{path.Join(parts[:2]...), path.Join(parts[2:]...), revision}
	if strings.EqualFold(id.repo, defaultRepo) {
		if id.repo = defaultRepo; revision == "" {
			id.revision = defaultRevision
		}
	}
	return id, !strings.Contains(id.repo, "--") // which separates the parts of a name in the cache
}

func safeSegments(text string) bool {
	for segment := range strings.SplitSeq(text, "/") {
		if !segmentPattern.MatchString(segment) {
			return false
		}
	}
	return true
}

// identify returns either a hub id or a folder that exists.
func identify(model string) (id modelID, dir string, err error) {
	if model == "" {
		return modelID{repo: defaultRepo, revision: defaultRevision}, "", nil
	}
	id, isID := parseID(model, "")
	if strings.HasPrefix(model, hubPrefix) {
		if !isID {
			return id, "", fmt.Errorf("%q is not a hub id of the form org/repo[/subfolder][@revision]", model)
		}
		return id, "", nil
	}
	first, _, hasSlash := strings.Cut(model, "/")
	if isID && !hasSlash && !exists(filepath.Join(model, agentConfigFile)) {
		return id, "", nil // a name, which only a checkpoint's folder hides
	}
	switch err := checkFolder(model); {
	case err == nil:
		return id, model, nil
	case !errors.Is(err, fs.ErrNotExist):
		return id, "", err
	case !isID:
		return id, "", fmt.Errorf("%w; a model is a folder, a hub id (org/repo), english, multilingual or typed-decisions", err)
	case looksLocal(first, model):
		return id, "", fmt.Errorf("%w; if you mean a model on the hub, write %s%s", err, hubPrefix, model)
	}
	return id, "", nil
}

func checkFolder(dir string) error {
	info, err := os.Stat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("model folder %q: %w", dir, fs.ErrNotExist)
	}
	if err == nil && !info.IsDir() {
		return fmt.Errorf("%q is a file; give the folder of the checkpoint", dir)
	}
	return err
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// looksLocal reports whether a well-formed hub id is more likely a mistyped path.
func looksLocal(first, model string) bool {
	if exists(first) || slices.Contains(folderNames, strings.ToLower(first)) {
		return true
	}
	siblings, _ := os.ReadDir(".")
	return slices.ContainsFunc(siblings, func(e fs.DirEntry) bool {
		return nearlyEqual(e.Name(), first) && exists(filepath.Join(e.Name(), model[len(first):]))
	})
}

// nearlyEqual reports whether a and b differ, letter case aside, in one run of two characters at most.
func nearlyEqual(a, b string) bool {
	a, b = strings.ToLower(a), strings.ToLower(b)
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) <= 2
}
