package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/layago/laya-go/cmd/internal/cli"
)

func runLine(t *testing.T, line string) (status int, printed, notes string) {
	var out, errs strings.Builder
	root := newRoot()
	root.SetOut(&out)
	root.SetErr(&errs)
	root.SetArgs(strings.Fields(line))
	return cli.Run(t.Context(), root), out.String(), errs.String()
}

func TestARunIsSavedShownPricedAndCompared(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("LAYA_CACHE", "cache")
	for _, c := range [][2]string{
		{"--shape tiny --budget 20ms --threads 1 -o a.json", "Near-tie re-checks are not counted"},
		{"sweep length=32 batch=2 --shape tiny --budget 1ms --threads 1 --format go", "BenchmarkBatch/speed/batch=2 1 "},
		{"show a.json --price 0.5 --format json -o b.json", `"unit": "price/million"`},
		{"compare a.json b.json", "The setting hourly price differs"},
		{"compare a.json a.json --format json", `"verdict": "same"`},
	} {
		if status, printed, notes := runLine(t, c[0]); status != 0 || !strings.Contains(printed, c[1]) {
			t.Errorf("%s: status %d, and no %q in\n%s%s", c[0], status, c[1], printed, notes)
		}
	}
	if left, _ := filepath.Glob("*"); len(left) != 2 {
		t.Error("the folder holds ", left)
	}
}

// cancelling interrupts a run at its first note with that text.
type cancelling struct {
	text   string
	cancel func()
}

func (c cancelling) Write(note []byte) (int, error) {
	if strings.Contains(string(note), c.text) {
		c.cancel()
	}
	return len(note), nil
}

func TestAnInterruptedRunShowsWhatItHasAndSavesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var out strings.Builder
	root := newRoot()
	root.SetOut(&out)
	root.SetErr(cancelling{"tokens a second", cancel})
	root.SetArgs(strings.Fields("sustain --shape tiny --budget 30ms --threads 1 -o run.json"))
	status := cli.Run(ctx, root)
	left, _ := filepath.Glob("*")
	if status != 130 || left != nil || !strings.Contains(out.String(), "tokens/s") || !strings.Contains(out.String(), "ended early") {
		t.Errorf("status %d, files %q, and\n%s", status, left, &out)
	}
}

func TestBadArgumentsAreRefusedBeforeAnyMeasuring(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("new.json", []byte(`{"laya_bench_version": 99}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"--shape huge":                "english, multilingual, tiny",
		"--shape tiny --model folder": "give only one",
		"--model=":                    "--model is empty",
		"--precision int4":            "fast or exact",
		"--threads -1":                "from 1 to 1024",
		"--budget 0":                  "above zero",
		"--budget 30":                 "missing unit",
		"--price -2":                  "above zero",
		"--format csv":                "table, json or go",
		"--output run.txt":            "must end in .json",
		"--output none/run.json":      "cannot be written",
		"swep":                        "sweep",
		"sweep threads colour":        `not "colour"`,
		"sweep threads length=8":      "from 32 to 8192",
		"sweep batch=":                "not a whole number",
		"sweep threads=1,01":          "1 comes twice",
		"sweep batch batch=2":         "named twice",
		"sweep kernels=mmx":           "portable",
		"profile none.jsonl":          "none.jsonl",
		"profile --cpuprofile none/p": "cannot be written",
		"compare new.json":            "takes two runs",
		"show new.json":               "new.json: the run is saved in format 99",
	} {
		if status, printed, notes := runLine(t, line); status != 1 || printed != "" || !strings.Contains(notes, want) || strings.Contains(notes, "loading") {
			t.Errorf("%s: status %d; want %q in\n%s%s", line, status, want, printed, notes)
		}
	}
}
