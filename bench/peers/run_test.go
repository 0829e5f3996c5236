package peers

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/layago/laya-go/bench"
	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/laya"
)

func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
		return value
	}
}

func small(peers ...string) Options {
	return Options{Peers: peers, Workloads: []string{"one", "ticket"}, Repeats: 1, MaxRequests: 4, Memory: 1e12}
}

// useFakes returns the path of the fakes' log.
func useFakes(t *testing.T, faults string) string {
	log := filepath.Join(t.TempDir(), "log")
	t.Setenv(fakeLog, log)
	t.Setenv(fakeFaults, faults)
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	return log
}

// compare runs on a tiny checkpoint, with the test program as Python unless another is named.
func compare(ctx context.Context, t *testing.T, o Options, python string) (*bench.Report, error) {
	const checkpoint = "multilingual"
	if python == "" {
		python = must(os.Executable())(t)
	}
	load := func(p laya.Precision) *laya.Agent {
		agent := must(laya.Load(ctx, testenv.Testdata(checkpoint), laya.WithPrecision(p), laya.WithCacheDir(""), laya.WithThreads(1)))(t)
		t.Cleanup(func() { agent.Close() })
		return agent
	}
	b := must(Open(ctx, Setup{Cache: t.TempDir(), Python: python, Log: func(line string) { t.Log(line) }}))(t)
	defer b.Close()
	report := bench.NewReport()
	err := b.Run(ctx, must(NewPlan(o))(t), Model{"tiny", checkpoint, load(laya.Fast), load(laya.Exact)}, func(laya.Progress) {}, report)
	if ctx.Err() == nil {
		must(0, report.Write(io.Discard, bench.JSON))(t)
	}
	return report, err
}

func figure(t *testing.T, report *bench.Report, section, name, workload, peer string) bench.Figure {
	t.Helper()
	for _, f := range report.Select(section, name) {
		if f.Labels.Get(WorkloadLabel) == workload && f.Labels.Get(PeerLabel) == peer {
			return f
		}
	}
	t.Fatalf("no %s of %s on %q", name, peer, workload)
	return bench.Figure{}
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(b) }

func calls(t *testing.T, log string) (peers []string, pids []int) {
	for line := range strings.Lines(string(must(os.ReadFile(log))(t))) {
		fields := strings.Fields(line)
		peers, pids = append(peers, fields[0]), append(pids, must(strconv.Atoi(fields[1]))(t))
	}
	return peers, pids
}

func TestTheRatioIsOverTheFastestPeerThatKeepsTheAnswers(t *testing.T) {
	log := useFakes(t, "ort-int8=flip ov-int8=drift")
	report := must(compare(t.Context(), t, small("ort-int8", "ov-int8"), ""))(t)
	product := 1.0
	for _, workload := range []string{"one", "ticket"} {
		if got := figure(t, report, SpeedSection, Speed, workload, "ov-int8").Median(); !near(got, 400) {
			t.Errorf("%s: %g tokens a second, where the peer's own clock gives 400", workload, got)
		}
		ratio, want := figure(t, report, RatioSection, Ratio, workload, Fast), figure(t, report, SpeedSection, Speed, workload, Fast).Median()/400
		if ratio.Labels.Get(OverLabel) != "ov-int8" || !near(ratio.Median(), want) {
			t.Errorf("got %v; want %g over ov-int8", ratio, want)
		}
		product *= want
	}
	if got := figure(t, report, RatioSection, Ratio, Overall, Fast).Median(); !near(got, math.Sqrt(product)) {
		t.Errorf("the geometric mean is %g; want %g", got, math.Sqrt(product))
	}
	for peer, want := range map[string]map[string]float64{
		"ort-int8": {Keeps: 0, Speed: 800},
		"ov-int8":  {Keeps: 1, Flips: 0, Questions: 4 + 4*3, DriftMean: 0.01, DriftMax: 0.01},
		Exact:      {Keeps: 1, Flips: 0, DriftMax: 0},
	} {
		for name, value := range want {
			if got := figure(t, report, AgreementSection, name, "", peer).Median(); !near(got, value) {
				t.Errorf("%s of %s is %g; want %g", name, peer, got, value)
			}
		}
	}
	figure(t, report, StartSection, FirstAnswer, "", Reference)

	order, _ := calls(t, log)
	var firsts []string
	for round := range slices.Chunk(order[:3*2*5], 3) { // two workloads, each with a warm-up
		if len(slices.Compact(slices.Sorted(slices.Values(round)))) != 3 {
			t.Errorf("a request went to %v", round)
		}
		firsts = append(firsts, round[0])
	}
	if !slices.Contains(firsts, Reference) || !slices.Contains(firsts, "ort-int8") {
		t.Errorf("the order does not rotate: %v came first", firsts)
	}
}

func TestFailedPeersAreNamedAndTheRestAreReported(t *testing.T) {
	useFakes(t, "ort-int8=convert ov-int8=crash ov-fp32=short")
	report, err := compare(t.Context(), t, small("ort-int8", "ov-int8", "ov-fp32", "ort-fp32"), "")
	want := Faults{
		"ort-int8 failed: converting: exit status 1: ValueError: no such operator.",
		`ov-fp32 failed: one, request 1: it gives 0 probabilities for the 3 options of "desk".`,
		"ov-int8 failed: one, request 2: exit status 1: MemoryError.",
	}
	if faults, _ := errors.AsType[Faults](err); !slices.Equal(faults, want) || !slices.Contains(report.Notes, want[2]) {
		t.Errorf("got %v, and notes %q", err, report.Notes)
	}
	if over := figure(t, report, RatioSection, Ratio, "ticket", Fast).Labels.Get(OverLabel); over != "ort-fp32" {
		t.Errorf("the ratio is over %s", over)
	}
}

func TestWithoutTheReferenceThereAreSpeedsAndNoRatio(t *testing.T) {
	useFakes(t, Reference+"=crash")
	report, err := compare(t.Context(), t, small("ort-fp32"), "")
	figure(t, report, SpeedSection, Speed, "ticket", "ort-fp32")
	if _, ok := errors.AsType[Faults](err); !ok || report.Select(RatioSection, "") != nil || report.Select(AgreementSection, "") != nil {
		t.Errorf("got %v, and %v", err, report.Figures)
	}
}

func TestExactDisagreeingWithUpstreamIsAFault(t *testing.T) {
	useFakes(t, Reference+"=drift")
	_, err := compare(t.Context(), t, small(Reference), "")
	if err == nil || !strings.Contains(err.Error(), "disagrees with upstream, first on one, request 1") {
		t.Errorf("got %v", err)
	}
}

func TestPeersThatDoNotFitTogetherRunInGroups(t *testing.T) {
	log := useFakes(t, "")
	o := small("ort-fp32")
	o.Memory, o.Repeats, o.MaxRequests = 1.5e9, 2, 2
	report := must(compare(t.Context(), t, o, ""))(t)
	if order, _ := calls(t, log); !slices.Equal(slices.Compact(order), []string{Reference, "ort-fp32", Reference}) {
		t.Errorf("the calls were %v", order)
	}
	ours, theirs := figure(t, report, SpeedSection, Speed, "ticket", Fast), figure(t, report, SpeedSection, Speed, "ticket", "ort-fp32")
	if len(ours.Samples) != 4 || len(theirs.Samples) != 2 {
		t.Fatalf("we have %d passes, and the peer %d", len(ours.Samples), len(theirs.Samples))
	}
	oursIn := func(group int) float64 { return 2 / (1/ours.Samples[2*group] + 1/ours.Samples[2*group+1]) }
	if got, want := figure(t, report, RatioSection, Ratio, "ticket", Fast).Median(), min(oursIn(0)/100, oursIn(1)/200); !near(got, want) {
		t.Errorf("the ratio is %g; want %g", got, want)
	}
}

func TestAnInterruptEndsABusyPeer(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no signal 0 to ask whether a process lives")
	}
	log := useFakes(t, Reference+"=hang")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for text := []byte{}; ctx.Err() == nil && strings.Count(string(text), "\n") < 2; text, _ = os.ReadFile(log) {
			time.Sleep(5 * time.Millisecond)
		}
	}()
	if _, err := compare(ctx, t, small(Reference), ""); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if _, pids := calls(t, log); must(os.FindProcess(pids[0]))(t).Signal(syscall.Signal(0)) == nil {
		t.Error("the peer is still running")
	}
}

func TestTheRealPeersKeepTheAnswersOfATinyCheckpoint(t *testing.T) {
	python := testenv.Python(t)
	if _, err := newChild(t.Context(), python, "-c", "import importlib.metadata as m; m.version('torch'), m.version('nncf')").output(); err != nil {
		t.Skip("this Python lacks the peers' packages: ", err)
	}
	config := testenv.Testdata("multilingual", "tokenizer", "tokenizer_config.json") // one that upstream rewrites
	before := must(os.ReadFile(config))(t)
	o := small()
	o.Workloads = []string{"ticket", "batch"}
	report := must(compare(t.Context(), t, o, python))(t)
	for _, peer := range []string{"ort-fp32", "ov-fp32"} {
		if drift := figure(t, report, AgreementSection, DriftMax, "", peer).Median(); drift > parityDrift {
			t.Errorf("%s drifts by %g", peer, drift)
		}
	}
	if !slices.Equal(before, must(os.ReadFile(config))(t)) {
		t.Error("the user's checkpoint was changed")
	}
}
