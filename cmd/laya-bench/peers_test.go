package main

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/layago/laya-go/bench"
	"github.com/layago/laya-go/bench/peers"
	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/internal/testenv"
)

func runPeers(t *testing.T, args ...string) (status int, stderr string) {
	t.Setenv("LAYA_CACHE", t.TempDir())
	var out, errs bytes.Buffer
	root := newRoot()
	root.SetOut(&out)
	root.SetErr(&errs)
	root.SetArgs(append([]string{"peers"}, args...))
	return cli.Run(t.Context(), root), errs.String()
}

func TestPeersOutsideACloneAsksForAModel(t *testing.T) {
	t.Chdir(t.TempDir())
	if status, stderr := runPeers(t); status != 1 || !strings.Contains(stderr, "--model english") {
		t.Errorf("status %d: %s", status, stderr)
	}
}

func TestPeersSavesItsReportAndThenFailsIfAPeerDid(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the interpreter here is a shell script")
	}
	python, saved := filepath.Join(t.TempDir(), "python"), filepath.Join(t.TempDir(), "run.json")
	const script = `#!/bin/sh
[ "$2" = versions ] && echo '{"laya": "1", "torch": "1"}' && exit
echo "ImportError: broken" >&2
exit 1`
	if err := os.WriteFile(python, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	status, stderr := runPeers(t, "--model", testenv.Testdata("multilingual"), "--python", python, "--peer", peers.Reference,
		"--workload", "one", "--max-requests", "1", "--threads", "1", "--output", saved)
	if status != 1 || !strings.Contains(stderr, "torch-fp32 failed: converting: exit status 1: ImportError: broken") {
		t.Errorf("status %d: %s", status, stderr)
	}
	if report, err := bench.ReadReport(saved); err != nil || len(report.Select(peers.SpeedSection, peers.Speed)) != 2 {
		t.Errorf("our own speeds were not saved: %v", err)
	}
}
