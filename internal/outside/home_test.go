package outside

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/layago/laya-go/internal/testenv"
)

const module = "github.com/layago/laya-go"

var checkout = filepath.Dir(testenv.Testdata())

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func read(path string) string { return string(must(os.ReadFile(path))) }

// A home is an empty folder to work in, and caches in which tiny checkpoints stand under the published ones' names.
type home struct {
	*testing.T
	dir string
	env []string
}

func newHome(t *testing.T) home {
	testenv.Outside(t)
	hub := t.TempDir()
	const pinned = "55cf4c4ebb4ebe31b2550e8bdf3bd21b99753851"
	snapshot := filepath.Join(hub, "models--convaiinnovations--laya", "snapshots", pinned)
	must(0, os.CopyFS(snapshot, os.DirFS(testenv.Testdata("english"))))
	must(0, os.CopyFS(filepath.Join(snapshot, "multilingual"), os.DirFS(testenv.Testdata("multilingual"))))
	return home{t, t.TempDir(), append(os.Environ(), "HF_HUB_OFFLINE=1", "HF_HUB_CACHE="+hub, "LAYA_CACHE="+t.TempDir())}
}

func (h home) write(name, text string) {
	path := filepath.Join(h.dir, name)
	must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	must(0, os.WriteFile(path, []byte(text), 0o600))
}

func (h home) command(script string) *exec.Cmd {
	cmd := exec.CommandContext(h.Context(), "bash", "-euo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env = h.dir, h.env
	return cmd
}

// run returns what a script prints, and ends the test if it fails.
func (h home) run(script string) string {
	h.Helper()
	var errOut strings.Builder
	cmd := h.command(script)
	cmd.Stderr = &errOut
	out, err := cmd.Output()
	if err != nil {
		h.Fatalf("%s\n%v\n%s%s", script, err, out, &errOut)
	}
	return strings.TrimSpace(string(out))
}

// startUntil leaves a command running until its context ends, and returns the first match of a pattern in its log.
func startUntil(t testing.TB, cmd *exec.Cmd, pattern string) string {
	log, logged := must(cmd.StderrPipe()), ""
	must(0, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // which reports that it was killed
	for lines, wanted := bufio.NewScanner(log), regexp.MustCompile(pattern); lines.Scan(); logged += lines.Text() {
		if found := wanted.FindString(lines.Text()); found != "" {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return found
		}
	}
	t.Fatalf("%s ended: %s", cmd, logged)
	return ""
}

// pages returns the text of the README and of each page of the manual, by name.
func pages() map[string]string {
	texts := map[string]string{}
	for _, path := range append(must(filepath.Glob(filepath.Join(checkout, "docs", "*.md"))), filepath.Join(checkout, "README.md")) {
		texts[strings.TrimSuffix(filepath.Base(path), ".md")] = read(path)
	}
	return texts
}
