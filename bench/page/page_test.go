package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"log"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/layago/laya-go/bench"
)

const clone = "../.."

// TestMain also stands for a benchmark that shows what model it was given, and fails after printing if it has no result.
func TestMain(m *testing.M) {
	if result, asked := os.LookupEnv("PAGE_TEST_RESULT"); asked {
		fmt.Printf("BenchmarkFake/in=%s-2 1 1%s ns/op\n", strings.ReplaceAll(os.Getenv("LAYA_BENCH_MODEL"), " ", ""), result)
		if result == "" {
			os.Exit(1)
		}
		os.Exit(0)
	}
	log.SetOutput(io.Discard)
	os.Exit(m.Run())
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestCommittedPageIsWhatTheSavedRunsGive(t *testing.T) {
	made, err := render(clone, clone)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range made {
		same := bytes.Equal
		if strings.HasSuffix(path, ".svg") {
			same = sameDrawing
		}
		if got, err := os.ReadFile(filepath.Join(clone, path)); err != nil || !same(got, want) {
			t.Errorf("%s is not what the templates and saved runs give; edit those, and run: go run ./bench/page --render", path)
		}
	}
	for _, s := range sections {
		for _, r := range s.runs {
			if ran := must(bench.ReadReport(filepath.Join(clone, savedPath(r.name)))).Command; ran != r.command {
				t.Errorf("%s was saved from %q; measure it again with --only %s", r.name, ran, s.name)
			}
		}
	}
}

var tag, number = regexp.MustCompile(`<[^>]*>`), regexp.MustCompile(`-?[\d.]+(e[-+]\d+)?`)

// sameDrawing lets coordinates differ in their last digit, as they do between architectures. Text must be equal.
func sameDrawing(a, b []byte) bool {
	split := func(svg []byte) (rest []byte, numbers []float64) {
		return tag.ReplaceAllFunc(svg, func(tag []byte) []byte {
			if bytes.HasPrefix(tag, []byte("<!")) {
				return tag
			}
			drawing, style, _ := bytes.Cut(tag, []byte("style="))
			return append(number.ReplaceAllFunc(drawing, func(n []byte) []byte {
				x, _ := strconv.ParseFloat(string(n), 64)
				numbers = append(numbers, x)
				return nil
			}), style...)
		}), numbers
	}
	restA, numbersA := split(a)
	restB, numbersB := split(b)
	return bytes.Equal(restA, restB) && slices.EqualFunc(numbersA, numbersB, func(x, y float64) bool { return math.Abs(x-y) < 0.05 })
}

func TestDrawingsMayDifferOnlyByRounding(t *testing.T) {
	const svg = `<text x="100.01" y="0" style="fill:#0072B2">2.65</text>`
	for change, want := range map[[2]string]bool{
		{"100.01", "100.02"}: true, {`"0"`, `"-1.4e-14"`}: true, {"100.01", "101"}: false, {"2.65", "2.66"}: false, {"B2", "B3"}: false,
	} {
		if sameDrawing([]byte(svg), []byte(strings.Replace(svg, change[0], change[1], 1))) != want {
			t.Errorf("%v: want %v", change, want)
		}
	}
}

func TestTemplatesHaveNoSpeedTypedIn(t *testing.T) {
	speed := regexp.MustCompile(`\b\d[\d.,]* ?(times|[nµm]?s\b|Gop|GB|\w+ a second)`)
	for _, name := range must(fs.Glob(templates, "*")) {
		if typed := speed.Find(must(templates.ReadFile(name))); typed != nil {
			t.Errorf("%s has %q", name, typed)
		}
	}
}

func fakeSection(name string, results ...string) section {
	s := section{name: name, budget: time.Second}
	for i, result := range results {
		s.runs = append(s.runs, run{name: fmt.Sprint(name, i), command: "PAGE_TEST_RESULT=" + result + " $PYTHON"})
	}
	return s
}

func fakeOptions(t *testing.T, sections ...section) options {
	o := options{root: must(filepath.Abs(clone)), out: t.TempDir(), python: must(os.Executable()), sections: sections}
	must(0, files{pagePath: []byte("earlier"), savedPath("bad0"): []byte("earlier")}.write(o.out))
	return o
}

func (o options) read(path string) string {
	data, _ := os.ReadFile(filepath.Join(o.out, path))
	return string(data)
}

func TestFailedSectionKeepsItsEarlierRunsAndThePageAndOthersAreSaved(t *testing.T) {
	t.Setenv("LAYA_BENCH_MODEL", "left-over")
	o := fakeOptions(t, fakeSection("bad", "1", ""), fakeSection("good", "7"))
	if err := regenerate(t.Context(), o); err == nil || !strings.HasSuffix(err.Error(), "--only bad") {
		t.Error(err)
	}
	if o.read(pagePath) != "earlier" || o.read(savedPath("bad0")) != "earlier" || o.read(savedPath("bad1")) != "" {
		t.Error("the failed section changed files")
	}
	good := must(bench.ParseReport([]byte(o.read(savedPath("good0")))))
	if f := good.Figures[0]; f.Median() != 17 || f.Labels.Get("in") != "" || good.Command != "PAGE_TEST_RESULT=7 $PYTHON" {
		t.Errorf("%+v", good)
	}
}

func TestInterruptNamesTheSectionsLeftAndWritesNothing(t *testing.T) {
	o := fakeOptions(t, fakeSection("bad", "1"), fakeSection("next", "1"))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := regenerate(ctx, o); err == nil || !strings.HasSuffix(err.Error(), "--only bad,next") || o.read(savedPath("bad0")) != "earlier" {
		t.Error(err)
	}
}

func TestPageWaitsForEverySection(t *testing.T) {
	o := fakeOptions(t)
	if err := regenerate(t.Context(), o); err == nil || !strings.Contains(err.Error(), "--only peaks") || o.read(pagePath) != "earlier" {
		t.Error(err)
	}
}

func TestSavedRunHasNoPaths(t *testing.T) {
	dir := t.TempDir()
	s := surveyor{options{standIn: filepath.Join(dir, "model"), root: dir}, filepath.Join(dir, "scratch")}
	r := &bench.Report{
		Settings: bench.Labels{}.With("model", s.standIn), Notes: []string{"see " + s.scratch, "in " + must(os.UserHomeDir())},
		Figures: []bench.Figure{{Labels: bench.Labels{}.With("file", dir)}},
	}
	s.hidePaths(r)
	if got := fmt.Sprint(r.Settings, r.Notes, r.Figures[0].Labels); got != "model=$STANDIN [see $SCRATCH in $HOME] file=$PWD" {
		t.Error(got)
	}
}

func TestMistakenFlagsAreRefusedBeforeAnythingRuns(t *testing.T) {
	for args, want := range map[string]string{
		"--quick":                  "needs --out",
		"--quick --out " + clone:   "needs --out",
		"--only threads,pears":     `no section is named "pears"`,
		"--render --only threads":  "cannot go with",
		"threads":                  "name sections with --only",
		"--only threads":           "need --standin",
		"--only peers --standin .": "need --python",
	} {
		o, err := parseOptions(clone, strings.Fields(args), io.Discard)
		if err == nil {
			err = regenerate(t.Context(), o)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", args, err)
		}
	}
}

func TestHeadlineReplacesOnlyWhatIsMarked(t *testing.T) {
	got := must(withHeadline([]byte("a\n<!-- headline -->\nold\n<!-- /headline -->\nb"), []byte("new\n")))
	if string(got) != "a\n<!-- headline -->\nnew\n<!-- /headline -->\nb" {
		t.Errorf("%s", got)
	}
	for _, readme := range []string{"", headlineStart, headlineEnd + headlineStart, strings.Repeat(headlineStart+headlineEnd, 2)} {
		if _, err := withHeadline([]byte(readme), nil); err == nil {
			t.Errorf("%q was taken", readme)
		}
	}
}

const goOutput = `goos: linux
BenchmarkLoad/input=32-fields/via=go-2   5   1234567.891 ns/op   2 MB/s
BenchmarkLoad/input=32-fields/via=go-2   5   1000000 ns/op   4 MB/s
BenchmarkLoad/input=cjk/via=go-2   5   8 ns/op
BenchmarkEncode/english/warm   1   0.123456789 ns/token
PASS
`

func TestGoBenchmarksBecomeFiguresThatSurviveSaving(t *testing.T) {
	data := must(compact(must(readGoBenchmarks([]byte(goOutput)))))
	var got []string
	for _, f := range must(bench.ParseReport(data)).Figures {
		got = append(got, fmt.Sprint(f.ID(), f.Samples))
	}
	want := []string{
		"Load: ns/op input=32-fields via=go[1.2346e+06 1e+06]", "Load: MB/s input=32-fields via=go[2 4]",
		"Load: ns/op input=cjk via=go[8]", "Encode: ns/token case=english/warm[0.12346]",
	}
	if !slices.Equal(got, want) || bytes.Count(data, []byte("\n")) != 1+len(want) {
		t.Errorf("%q\n%s", got, data)
	}
	for _, output := range []string{"PASS\n", goOutput + "BenchmarkCut 5 12\n"} {
		if _, err := readGoBenchmarks([]byte(output)); err == nil {
			t.Errorf("%q was taken", output)
		}
	}
}

func TestTableFailsRatherThanLeaveAGap(t *testing.T) {
	report := must(readGoBenchmarks([]byte(goOutput)))
	load := saved{report, report.Figures}.In("Load")
	if got := must(load.Where("input", "32-fields").Table("Input", "input", "Speed", "MB/s")); got != "| Input | Speed |\n|---|--:|\n| 32-fields | 3 ±27% |" {
		t.Error(got)
	}
	for _, names := range [][2]string{{"input", "MB/s"}, {"via", "ns/op"}, {"absent", "ns/op"}} { // missing, ambiguous, no rows
		if _, err := load.Table("", names[0], "", names[1]); err == nil {
			t.Errorf("%v gave a table", names)
		}
	}
}

func TestRunsOfTwoMachinesMakeNoPage(t *testing.T) {
	on := func(cpu string) saved {
		return saved{Report: &bench.Report{Machine: bench.Machine{CPU: cpu, Kernels: "avx2"}}}
	}
	if _, err := (runs{"peers": on("A"), "threads": on("B")}).Machine(); err == nil {
		t.Error("no error")
	}
	if got := (runs{"peers": on("A")}).UntimedSets(); got != "`avx512`, `avx512bw`, `avxvnni`, `dotprod`, `i8mm`, `neon` and `portable`" {
		t.Error(got)
	}
}
