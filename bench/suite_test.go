package bench

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/pprof/profile"

	"github.com/layago/laya-go/internal/synthetic"
	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/kernels"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/weights"
)

func TestMain(m *testing.M) {
	ServeChild()
	beyondCaches = func(int) int { return 4 << 20 }
	m.Run()
}

// tinySuite fails the test if anything is left in the user's cache or the temporary folder.
func tinySuite(t *testing.T) (Suite, *Report) {
	dir, model := t.TempDir(), must(Seeded("tiny"))
	for _, name := range []string{"LAYA_CACHE", "TMPDIR", "TMP"} {
		t.Setenv(name, dir)
	}
	t.Cleanup(func() {
		if left := must(os.ReadDir(dir)); len(left) > 0 || model.Close() != nil {
			t.Error("left behind: ", left)
		}
	})
	return Suite{Model: model, Threads: 1, Budget: 20 * time.Millisecond}, NewReport()
}

func check(t *testing.T, r *Report, err error) {
	t.Helper()
	if err = errors.Join(err, r.validate()); err != nil {
		t.Fatal(err)
	}
}

func medians(figures []Figure) []float64 { return sample(figures, Figure.Median) }

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(b) }

func TestOverviewsFiguresAgreeWithOneAnother(t *testing.T) {
	for precision, peak := range map[laya.Precision]string{laya.Fast: Int8Peak, laya.Exact: F32Peak} {
		s, r := tinySuite(t)
		s.Precision = precision
		check(t, r, s.Overview(t.Context(), r))
		of := func(name string) []float64 { return r.Select(SpeedSection, name, Label{"workload", "one"})[0].Samples }
		speed := of(Speed)[0]
		if of(Size)[0] != 50 || len(of(Speed)) < fewestRounds || !near(speed, 50*of(Decisions)[0]) || !near(speed, 50_000/of(RequestTime)[0]) {
			t.Error(r.Select(SpeedSection, ""))
		}
		if want := 100 * speed * operationsPerToken(synthetic.Tiny()) / 1e9 / r.Select(PeakSection, peak)[0].Median(); !near(of(ShareOfPeak)[0], want) {
			t.Errorf("%v reaches %v%% of the peak; want %v", precision, of(ShareOfPeak)[0], want)
		}
		if noted(r, "re-checks are not counted") != (precision == laya.Fast) || r.Select(SpeedSection, Rechecked) != nil {
			t.Error(r.Notes)
		}
	}
}

func TestOperationsAreThoseOfTheTensorsThatEveryTokenMeets(t *testing.T) {
	for _, c := range []weights.Config{synthetic.English(), synthetic.Multilingual()} {
		want := 0
		for _, tensor := range c.Tensors() {
			fewRows := strings.HasPrefix(tensor.Name, "head.layers.1.") && !strings.Contains(tensor.Name, "in_proj")
			if strings.Contains(tensor.Name, ".layers.") && len(tensor.Shape) == 2 && !fewRows {
				want += 2 * tensor.Len()
			}
		}
		if got := operationsPerToken(c); got != float64(want) {
			t.Errorf("got %v; want %v", got, want)
		}
	}
}

func TestASlowMachineDoesLessWork(t *testing.T) {
	s, _ := tinySuite(t)
	s.Budget = DefaultBudget
	for speed, workloads := range map[float64]int{30: 2, 100: 3, 500: 4, 20_000: 4} {
		r, round := NewReport(), time.Duration(0)
		points := must(s.usualPoints(r, &runner{speed: speed}, s.Budget/plannedRounds))
		for _, p := range points {
			round += p.requestTakes() * time.Duration(len(p.workload.Requests))
		}
		if len(points) != workloads || noted(r, "Left out workload=long") != (workloads < 4) || (1+fewestRounds)*round > 45*time.Second {
			t.Errorf("at %v tokens a second, %d workloads take %v a round: %v", speed, len(points), round, r.Notes)
		}
	}
}

func TestSweepsDoTheWorkThatTheyName(t *testing.T) {
	s, r := tinySuite(t)
	for _, c := range []struct {
		axis   Axis
		values []string
		sizes  []float64
	}{
		{ByLength, []string{"32", "77"}, []float64{32, 77}},
		{ByBatch, []string{"1", "3"}, []float64{66, 198}},
		{ByThreads, []string{"1", "2"}, []float64{132, 132}},
		{ByPrecision, nil, []float64{132, 132}},
		{ByKernels, []string{"Portable"}, []float64{50}},
	} {
		var told []string
		s.Progress = func(text string) { told = append(told, text) }
		check(t, r, s.Sweep(t.Context(), r, c.axis, c.values...))
		if got := medians(r.Select(string(c.axis), Size)); !slices.Equal(got, c.sizes) || r.Select(string(c.axis), Speedup)[0].Median() != 1 {
			t.Errorf("%s: requests of %v tokens; want %v", c.axis, got, c.sizes)
		}
		want := map[Axis]string{ByThreads: "2 threads", ByPrecision: "exact", ByKernels: "portable kernels"}[c.axis]
		if !strings.Contains(fmt.Sprint(told), want) {
			t.Errorf("%s loaded %q", c.axis, told)
		}
	}
}

func TestARealCheckpointCountsItsRechecks(t *testing.T) {
	s, r := tinySuite(t)
	s.Model = Checkpoint(testenv.Testdata("english"), laya.WithCacheDir(""))
	check(t, r, s.Sweep(t.Context(), r, ByLength, "48"))
	if r.Select(string(ByLength), Size)[0].Median() != 48 || len(r.Select(string(ByLength), Rechecked)) != 1 || noted(r, "not counted") {
		t.Error(r.Figures, r.Notes)
	}
}

func TestNoProductIsAboveTheMemoryRoof(t *testing.T) {
	products, r := []*product{{name: "int8", strip: make([]byte, 1<<16)}}, new(Report)
	rates := slices.Repeat([][]float64{{30}}, len(productRows)) // at one row that is 15 GB/s
	r.addRoofline(products, [][]float64{{100}, {50}}, []float64{10}, rates)
	want := []float64{100, 50, 30, 30, 30, 30, 30, 30}
	if got := medians(r.Select(RooflineSection, ShareOfRoof)); !slices.EqualFunc(got, want, near) || r.Notes != nil {
		t.Error(got, r.Notes)
	}
	if r.shareOf([]float64{101}, 100); !noted(r, "above 100%") {
		t.Error("an impossible share passed without a word")
	}
}

func TestRooflineTimesEveryKernelWithoutAModel(t *testing.T) {
	r := NewReport()
	check(t, r, Suite{Threads: 1, Budget: time.Millisecond}.Roofline(t.Context(), r))
	if got := len(r.Select(RooflineSection, Arithmetic)) + len(r.Select(RowKernelSection, Speed)); got != 22 || slices.Min(medians(r.Figures)) <= 0 {
		t.Error(r.Figures)
	}
}

func TestRepeatedRowKernelsStayClearOfDenormals(t *testing.T) {
	set := must(kernels.Select())
	d := newDesk(set)
	for _, k := range rowKernels(set) {
		for range 100 {
			k.run(&d)
		}
		if slices.ContainsFunc(slices.Concat(d.x.Data, d.out.Data), func(v float32) bool { return v != 0 && !(math.Abs(math.Log10(math.Abs(float64(v)))) < 30) }) {
			t.Errorf("%s left an extreme value", k.name)
		}
	}
}

func TestSustainGivesASpeedForEachWindow(t *testing.T) {
	s, r := tinySuite(t)
	check(t, r, s.Sustain(t.Context(), r))
	elapsed := medians(r.Select(SustainedSection, Elapsed))
	if len(elapsed) < 2 || len(elapsed) != len(r.Select(SustainedSection, Speed)) || !slices.IsSorted(elapsed) || len(r.Select(ThrottlingSection, "")) != 3 {
		t.Error(r.Figures)
	}
}

func TestThrottlingIsToldFromNoise(t *testing.T) {
	first := []float64{99, 100, 100, 101, 102}
	for want, last := range map[string][]float64{
		"fell by 30%: the machine throttles": {69, 70, 70, 71, 72},
		"No throttling":                      {97, 98, 99, 100, 101},
		"cannot tell from noise":             {50, 70, 90, 105, 110},
	} {
		r := new(Report)
		if r.addThrottling([][]float64{first, {1}, {1}, {1}, last}); !noted(r, want) {
			t.Errorf("%v gave %v", last, r.Notes)
		}
	}
}

func TestTheHottestWorkingSensorIsRead(t *testing.T) {
	sensors := fstest.MapFS{"zone0/temp": {Data: []byte("48000\n")}, "zone1/temp": {Data: []byte("81500\n")}, "zone2/temp": {}}
	if got, ok := highestReading(sensors, "zone*/temp"); !ok || got != 81500 {
		t.Error(got, ok)
	}
	if _, ok := highestReading(sensors, "zone2/temp"); ok {
		t.Error("an empty file gave a reading")
	}
}

func TestColdStartTimesOtherProcessesAndLeavesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("starts this program, which an emulator cannot")
	}
	s, r := tinySuite(t)
	check(t, r, s.ColdStart(t.Context(), r))
	answer, loading := r.Select(StartSection, FirstAnswer), r.Select(StartSection, LoadTime)
	if len(answer) != 1 || answer[0].Samples[0] <= loading[0].Samples[0] || (peakResident() > 0) != (r.Select(StartSection, Resident) != nil) {
		t.Error(r.Figures)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.Progress = func(text string) {
		if strings.Contains(text, "warm cache") {
			cancel()
		}
	}
	if err := s.ColdStart(ctx, NewReport()); !errors.Is(err, context.Canceled) {
		t.Error("an interrupted run gave ", err)
	}

	s.Model, s.Precision, s.Progress, r = Checkpoint(testenv.Testdata("english")), laya.Exact, nil, NewReport()
	check(t, r, s.ColdStart(t.Context(), r))
	if r.Select(StartSection, FirstAnswer, Label{"cache", "empty"}) == nil {
		t.Error("a real checkpoint's first start was not timed")
	}
}

// This also fails when a function that the rules name is renamed.
func TestProfileFindsTheTileInTheLinearLayers(t *testing.T) {
	if testing.Short() {
		t.Skip("needs enough samples")
	}
	s, r := tinySuite(t)
	var recorded []byte
	for s.Budget = 200 * time.Millisecond; r.Select(KernelSection, CPUTime, Label{"kernel", "int8 tile"}) == nil && s.Budget < 10*time.Second; s.Budget *= 2 {
		r = NewReport()
		recorded, _ = s.Profile(t.Context(), r) // a starved process may get no samples
	}
	tile, linears := r.Select(KernelSection, CPUTime, Label{"kernel", "int8 tile"}), r.Select(StageSection, CPUTime, Label{"stage", "linear layers in int8"})
	if tile == nil || linears == nil || tile[0].Median() > linears[0].Median()+1e-9 || len(must(profile.ParseData(recorded)).Sample) == 0 {
		t.Fatal(r.Figures)
	}
	for _, section := range []string{StageSection, KernelSection} {
		total := 0.0
		for _, share := range medians(r.Select(section, ShareOfTime)) {
			total += share
		}
		if !near(total, 100) {
			t.Errorf("the shares %s add up to %v", section, total)
		}
	}
}
