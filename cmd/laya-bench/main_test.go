package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/internal/testenv"
)

func TestRunTakesSeveralFilesAfterOneFlagAndWritesAProfile(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("LAYA_CACHE", dir)
	requests, err := os.ReadFile(testenv.Testdata("english", "requests.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	first, _, _ := bytes.Cut(requests, []byte("\n"))
	one, two, profile := filepath.Join(dir, "one.jsonl"), filepath.Join(dir, "two.jsonl"), filepath.Join(dir, "cpu.prof")
	for path, lines := range map[string]int{one: 1, two: 2} {
		if err := os.WriteFile(path, []byte(strings.Repeat(string(first)+"\n", lines)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out bytes.Buffer
	root := newRoot()
	root.SetOut(&out)
	root.SetArgs([]string{"run", "--model", testenv.Testdata("english"), "--workload", one, two, "--precision", "exact", "--threads", "1", "--cpuprofile", profile})
	if status := cli.Run(t.Context(), root); status != 0 {
		t.Fatal("exit status ", status)
	}
	// The tokens are those that upstream counted for the request.
	for _, want := range []string{
		`{"peer": "laya-go-exact", "workload": "one", "threads": 1, "tokens": 105, "ms_per_request": `,
		`{"peer": "laya-go-exact", "workload": "two", "threads": 1, "tokens": 210, "ms_per_request": `,
	} {
		if line, _ := out.ReadString('\n'); !strings.HasPrefix(line, want) {
			t.Errorf("got %s; want %s", line, want)
		}
	}
	if info, err := os.Stat(profile); err != nil || info.Size() == 0 {
		t.Error("no profile: ", err)
	}
}
