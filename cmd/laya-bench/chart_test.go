package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestChartDrawsEveryRunOrNone(t *testing.T) {
	t.Chdir(t.TempDir())
	const run = `{"laya_bench_version": 1, "figures": [{"section": "length", "name": "speed", "labels": {"length": "64"}, "unit": "tokens/s", "samples": [9]}]}`
	for name, text := range map[string]string{"a.json": "\ufeff" + run, "b.json": run, "other.json": strings.Replace(run, "length", "batch", 2)} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	chart := func(args ...string) (string, error) {
		var out bytes.Buffer
		cmd := newChartCommand()
		cmd.SilenceErrors, cmd.SilenceUsage = true, true
		cmd.SetOut(&out)
		cmd.SetArgs(args)
		err := cmd.Execute()
		return out.String(), err
	}
	for second, want := range map[string]string{"other.json": "other.json: the run has no figures to draw", "a.json": "would both be drawn"} {
		_, err := chart("a.json", second)
		if drawn, _ := filepath.Glob("*.svg"); err == nil || !strings.Contains(err.Error(), want) || drawn != nil {
			t.Errorf("with %s: %v, and drew %v", second, err, drawn)
		}
	}
	out, err := chart("a.json", "b.json", "--dir", "new")
	if err != nil || filepath.ToSlash(out) != "new/a-length.svg\nnew/b-length.svg\n" {
		t.Fatal(out, err)
	}
	if svg, err := os.ReadFile("new/b-length.svg"); !bytes.Contains(svg, []byte("<svg")) {
		t.Error("no chart: ", err)
	}
}
