package bench

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

const fixture = "testdata/format1.json"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func written(t interface{ Fatal(...any) }, r *Report, format Format) string {
	var b strings.Builder
	if err := r.Write(&b, format); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v; want one with %q", err, part)
	}
}

func noted(r *Report, part string) bool { return strings.Contains(strings.Join(r.Notes, "\n"), part) }

func TestTableOfARunSavedInFormat1(t *testing.T) {
	const want = `machine       Made-up CPU, 2 CPUs, linux/amd64, avx2 kernels, go1.26.0
model         made up
hourly price  0.36

peaks
  int8  1000 Gop/s ±1%

speed
  workload  peer  decisions    p50
                  decisions/s  ms
  one       a-2   10 ±9%       99.5 (n=40)

- These figures are made up.
`
	if got := written(t, must(ReadReport(fixture)), Table); got != want {
		t.Error("got\n", got)
	}
}

func TestBenchstatReadsEverySample(t *testing.T) {
	reader := benchfmt.NewReader(strings.NewReader(written(t, must(ReadReport(fixture)), GoBenchmark)), "run")
	got := map[string][]float64{}
	for reader.Scan() {
		switch record := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			t.Error(record)
		case *benchfmt.Result:
			name := record.Name.String() + " " + record.Values[0].Unit
			if got[name] = append(got[name], record.Values[0].Value); record.GetConfig("hourly_price") != "0.36" {
				t.Errorf("%s lacks the settings", name)
			}
		}
	}
	want := map[string][]float64{
		"Peaks/int8 Gop/s": {990, 1000, 1000, 1010},
		"Speed/decisions/workload=one/peer=a_2 decisions/s": {10, 10, 10, 12.5},
		"Speed/p50/workload=one/peer=a_2 ms":                {99.46},
	}
	if !reflect.DeepEqual(got, want) || reader.Units().GetBetter("Gop/s") != 1 || reader.Units().GetBetter("ms") != -1 {
		t.Error(got, reader.Units())
	}
}

func TestAnyTextSurvivesSavingAndCommandsNoTerminal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringN(1, 8, -1)
		f := Figure{Section: text.Draw(t, "section"), Name: text.Draw(t, "name"), Unit: "x", Samples: rapid.SliceOfN(rapid.Float64Range(-1e20, 1e20), 1, 5).Draw(t, "samples")}
		for range rapid.IntRange(0, 4).Draw(t, "labels") {
			f.Labels = f.Labels.With(text.Draw(t, "key"), text.Draw(t, "value"))
		}
		r := &Report{Version: FormatVersion, Settings: f.Labels, Figures: []Figure{f}, Notes: []string{"\x1b[2J" + f.Name}}
		if back, err := ParseReport([]byte(written(t, r, JSON))); err != nil || !reflect.DeepEqual(back, r) {
			t.Fatal(back, err)
		}
		if strings.ContainsAny(written(t, r, Table)+written(t, r, GoBenchmark), "\x1b\r\u202e") {
			t.Fatal("a control character got through")
		}
	})
}

func TestBadSavedRunsAreRefusedWithTheCause(t *testing.T) {
	good := string(must(os.ReadFile(fixture)))
	for text, want := range map[string]string{
		"":          "not a saved run",
		"peaks\n":   "not a saved run",
		`{"a": 1}`:  "no laya_bench_version",
		good[:300]:  "not a saved run",
		good + good: "not a saved run",
		`{"laya_bench_version": 2, "figures": 7}`:                   "saved in format 2",
		`{"laya_bench_version": 1}`:                                 "no figures",
		strings.Replace(good, "[99.46]", "[]", 1):                   "figure 3 (speed: p50 workload=one peer=a-2) has no samples",
		strings.Replace(good, "[99.46]", `["fast"]`, 1):             "/figures/2/samples/0",
		strings.Replace(good, "[99.46]", `[null]`, 1):               "null",
		strings.Replace(good, "[99.46]", "[1e308]", 1):              "beyond any measurement",
		strings.Replace(good, `"p50"`, `"decisions"`, 1):            "comes twice",
		strings.Replace(good, `"lower"`, `"less"`, 1):               `"less" for better`,
		strings.Replace(good, `"ms"`, `"m s"`, 1):                   "unit without spaces",
		strings.Replace(good, `"peer": "a-2"`, `"workload": ""`, 1): "duplicate",
	} {
		_, err := ParseReport([]byte(text))
		wantError(t, err, want)
	}
}

func TestARunRedirectedByPowerShellIsRead(t *testing.T) {
	path, text := filepath.Join(t.TempDir(), "run.json"), bytes.ReplaceAll(must(os.ReadFile(fixture)), []byte("\n"), []byte("\r\n"))
	if err := os.WriteFile(path, must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text)), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := ReadReport(path); err != nil || !reflect.DeepEqual(got, must(ReadReport(fixture))) {
		t.Error(got, err)
	}
}

func FuzzSavedRun(f *testing.F) {
	f.Add(must(os.ReadFile(fixture)))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := ParseReport(data)
		if err != nil {
			return
		}
		written(t, r, Table)
		written(t, r, GoBenchmark)
		c := must(Compare(r, must(ParseReport([]byte(written(t, r, JSON))))))
		if slices.ContainsFunc(c.Differences, func(d Difference) bool { return d.Verdict != Same }) {
			t.Error("a run differs from its copy")
		}
	})
}

func TestCostIsOfAMillionDecisionsAtTheLastPrice(t *testing.T) {
	r := must(ReadReport(fixture))
	for _, price := range []float64{5, 0.36} {
		if err := r.AddCost(price); err != nil {
			t.Fatal(err)
		}
	}
	// Ten a second are 36,000 an hour.
	if costs := r.Select("speed", Cost, Label{"workload", "one"}); len(costs) != 1 || math.Abs(costs[0].Median()-10) > 1e-9 {
		t.Error(costs)
	}
	for _, price := range []float64{0, -1, math.NaN(), math.Inf(1)} {
		wantError(t, r.AddCost(price), "above zero")
	}
}

func TestOnlyUnsteadyTimingsGetTheNoiseNotice(t *testing.T) {
	r := must(ReadReport(fixture))
	if r.NoteNoise(); noted(r, "too noisy") {
		t.Error(r.Notes)
	}
	r.Figures[0].Samples = []float64{600, 1000, 1000, 1010}
	if r.NoteNoise(); !noted(r, "too noisy: 1 of 2") || !noted(r, "peaks: int8") {
		t.Error(r.Notes)
	}
}

func TestPercentilesNeedEnoughRequests(t *testing.T) {
	for n, want := range map[int][]float64{5: nil, 11: {5}, 101: {50, 90}, 299: {149, 268.2}, 301: {150, 270, 297}} {
		r, latencies := new(Report), make([]float64, n)
		for i := range latencies {
			latencies[i] = float64(n - 1 - i)
		}
		r.addPercentiles(nil, latencies)
		same := func(f Figure, value float64) bool { return math.Abs(f.Median()-value) < 1e-9 && f.Basis == n }
		if !slices.EqualFunc(r.Figures, want, same) || noted(r, "left out") != (len(want) < 3) {
			t.Errorf("%d requests gave %v and %v", n, r.Figures, r.Notes)
		}
	}
}
