package peers

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/layago/laya-go/bench"
	"github.com/layago/laya-go/internal/pyjson"
)

//go:embed python/*.py
var scripts embed.FS

//go:embed python/requirements.txt
var requirements []byte

// Bench is a Python with the peers' packages, and a cache that no other run is using.
type Bench struct {
	Setup
	worker   string       // the script
	versions bench.Labels // of Python and the packages
	unlock   func() error
}

// Setup says where the peers are kept and run.
type Setup struct {
	Cache  string            // a folder for the environment, the stand-in and converted models
	Python string            // an interpreter that has the packages; "" sets one up
	Log    func(line string) // is told of slow steps and of failures
}

// Open installs what is missing. Close the result when done.
func Open(ctx context.Context, s Setup) (_ *Bench, err error) {
	b := &Bench{Setup: s}
	if b.Cache, err = filepath.Abs(s.Cache); err != nil {
		return nil, err
	}
	if b.unlock, err = b.lockCache(ctx); err != nil {
		return nil, err
	}
	if err := b.prepare(ctx); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// Close lets other runs use the cache.
func (b *Bench) Close() error { return b.unlock() }

func (b *Bench) prepare(ctx context.Context) error {
	dir := filepath.Join(b.Cache, "scripts")
	sources, _ := fs.Sub(scripts, "python") // fails only for an invalid name
	if err := errors.Join(os.RemoveAll(dir), os.CopyFS(dir, sources)); err != nil {
		return err
	}
	b.worker = filepath.Join(dir, "worker.py")
	if b.Python == "" {
		venv, err := b.once(keyed("venv", requirements), func(dir string) error { return b.install(ctx, dir) })
		if err != nil {
			return fmt.Errorf("setting up Python: %w; --python takes an environment of your own", err)
		}
		b.Python = interpreterIn(venv)
	}
	return b.readVersions(ctx)
}

func (b *Bench) install(ctx context.Context, venv string) error {
	system, err := exec.LookPath("python3")
	if err != nil {
		if system, err = exec.LookPath("python"); err != nil {
			return errors.New("the peers need Python 3.11 or later, and there is none on the PATH")
		}
	}
	const check = `import sys; sys.version_info >= (3, 11) or sys.exit("the peers need Python 3.11 or later, not " + sys.version)`
	if _, err := newChild(ctx, system, "-c", check).output(); err != nil {
		return err
	}
	b.Log("installing the peers' packages, up to 7 GB, in " + venv)
	if _, err := newChild(ctx, system, "-m", "venv", venv).output(); err != nil {
		return err
	}
	list := filepath.Join(venv, "requirements.txt")
	if err := os.WriteFile(list, requirements, 0o644); err != nil {
		return err
	}
	_, err = newChild(ctx, interpreterIn(venv), "-m", "pip", "install",
		"--quiet", "--no-input", "--no-compile", "--no-cache-dir", "--disable-pip-version-check", "-r", list).output()
	return err
}

func interpreterIn(venv string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(venv, "Scripts", "python.exe")
	}
	return filepath.Join(venv, "bin", "python")
}

func (b *Bench) readVersions(ctx context.Context) error {
	out, err := newChild(ctx, b.Python, b.worker, "versions").output()
	if err != nil {
		return fmt.Errorf("running %s: %w", b.Python, err)
	}
	found, err := pyjson.Parse(out)
	if err != nil {
		return fmt.Errorf("%s does not behave like Python: %w", b.Python, err)
	}
	for name, version := range found.Members() {
		b.versions = b.versions.With(name, version.Text())
	}
	for _, name := range []string{"laya", "torch"} {
		if b.versions.Get(name) == "" {
			return fmt.Errorf("%s lacks the package %s; install it, or leave out --python to have everything set up", b.Python, name)
		}
	}
	return nil
}
