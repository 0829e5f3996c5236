package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/layago/laya-go/internal/synthetic"
	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/kernels"
	"github.com/layago/laya-go/weights"
)

// small is a shape that runs quickly even under emulation.
func small() weights.Config {
	c := synthetic.Tiny()
	c.Hidden, c.Heads, c.Intermediate, c.Layers, c.Global, c.Window, c.HeadLayers = 64, 1, 128, 2, []bool{true, false}, 8, 1
	return c
}

func write(t testing.TB, c weights.Config, alter func(name string, values []float32)) string {
	dir := t.TempDir()
	if err := synthetic.Write(dir, c, synthetic.Options{Seed: 1, Format: kernels.F16, Alter: alter}); err != nil {
		t.Fatal(err)
	}
	return dir
}

// draw returns sequences of up to longest tokens, which use only the first 200 ids.
func draw(seed uint64, n, longest int) []Sequence {
	r := rand.New(rand.NewPCG(seed, 0))
	seqs := make([]Sequence, n)
	for i := range seqs {
		s := Sequence{IDs: make([]int32, 6+r.IntN(longest-5)), Type: r.IntN(questionTypes), OptionsEnd: 1}
		for j := range s.IDs {
			s.IDs[j] = r.Int32N(200)
		}
		for options := 2 + r.IntN(5); len(s.Markers) < options && s.OptionsEnd < len(s.IDs); s.OptionsEnd += 1 + r.IntN(4) {
			s.Markers = append(s.Markers, s.OptionsEnd)
		}
		seqs[i] = s
	}
	return seqs
}

func startSmall(t testing.TB, o Options) *Engine {
	o.Calibration = draw(1, 8, 20)
	return start(t, open(t, write(t, small(), nil), weights.Cache{}), o)
}

func TestBitsAreTheSameAloneInAnyBatchAndOnAnyThreads(t *testing.T) {
	seqs, threads := draw(2, 12, 330), []int{2, 3, 7, 64}
	names := []string{"parallel", "english"}
	if testing.Short() {
		seqs, threads, names = draw(2, 3, 30), []int{5}, names[:1]
	}
	for _, name := range names {
		c := open(t, testenv.Testdata(name), weights.Cache{})
		for _, p := range []Precision{Exact, Fast, Int16} {
			t.Run(fmt.Sprint(name, "/", p), func(t *testing.T) {
				// Each engine packs for itself, so packing is held to the same.
				o := Options{Threads: 1, Precision: p, Calibration: draw(1, 8, 16)}
				if p == Int16 {
					o.Precision = Fast // which it comes with
				}
				alone, want := start(t, c, o), []Result{}
				for _, s := range seqs {
					want = append(want, run(t, alone, []Sequence{s}, p)...)
				}
				if want[0].Precision != p && (p != Int16 || alone.pass.workers[0].HasWords()) {
					t.Fatalf("answered in %v", want[0].Precision)
				}
				for _, o.Threads = range threads {
					e, order := start(t, c, o), rand.New(rand.NewPCG(uint64(o.Threads), 0)).Perm(len(seqs))
					var shuffled []Sequence
					for _, i := range order {
						shuffled = append(shuffled, seqs[i])
					}
					for at, got := range append(run(t, e, shuffled, p), run(t, e, shuffled[:1], p)...) {
						if i := order[at%len(order)]; !reflect.DeepEqual(got, want[i]) {
							t.Errorf("%d threads, sequence %d: %v, but alone %v", o.Threads, i, got, want[i])
						}
					}
				}
			})
		}
	}
}

func TestConcurrentCallersGetTheirOwnResults(t *testing.T) {
	e, seqs := startSmall(t, Options{}), draw(3, 12, 30)
	want := [][]Result{Fast: run(t, e, seqs, Fast), Exact: run(t, e, seqs, Exact)}
	var callers sync.WaitGroup
	for i := range seqs {
		callers.Go(func() {
			p := Precision(i % 2)
			if got, err := e.Run(t.Context(), seqs[i:], p); err != nil || !reflect.DeepEqual(got, want[p][i:]) {
				t.Errorf("caller %d got other results, or the error %v", i, err)
			}
		})
	}
	callers.Wait()
}

func TestAPassAllocatesNothing(t *testing.T) {
	e := startSmall(t, Options{Threads: 2})
	items := pointersTo(newItems(draw(4, 3, 30), e.config.Actions))
	for _, plan := range []*plan{&e.pass.model.exact, &e.packed.plan} {
		allocations := testing.AllocsPerRun(3, func() {
			if err := e.pass.run(items, plan, func() error { return nil }); err != nil {
				t.Fatal(err)
			}
		})
		if allocations > 0 {
			t.Errorf("%v: %v allocations", plan.precision, allocations)
		}
	}
}

func TestMemoryIsLinearInLength(t *testing.T) {
	allocated := func(tokens int) float64 {
		e := startSmall(t, Options{Threads: 2, Precision: Exact})
		items := pointersTo(newItems([]Sequence{{IDs: make([]int32, tokens), Markers: []int{1}}}, e.config.Actions))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		e.pass.plan = &e.pass.model.exact
		e.pass.arrange(items) // a pass allocates nowhere else
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	if short, long := allocated(MaxTokens/8), allocated(MaxTokens); long > 9*short {
		t.Errorf("eight times the tokens took %.1f times the memory", long/short)
	}
}

// countdown is a context that is cancelled once it has been asked so many times.
type countdown struct {
	context.Context
	mutex  sync.Mutex
	left   int
	cancel func()
}

func cancelledAfter(t *testing.T, checks int) *countdown {
	ctx, cancel := context.WithCancel(t.Context())
	return &countdown{Context: ctx, left: checks, cancel: cancel}
}

func (c *countdown) Err() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.left--; c.left < 0 {
		c.cancel()
	}
	return c.Context.Err()
}

func TestCancellingStopsBetweenLayersAndSparesOthers(t *testing.T) {
	e, seqs := startSmall(t, Options{Precision: Exact}), draw(5, 2, 20)
	want := run(t, e, seqs, Exact)
	for checks := range 5 {
		var other sync.WaitGroup
		if checks < 3 { // a shared pass asks less often
			other.Go(func() {
				if got, err := e.Run(t.Context(), seqs, Exact); err != nil || !reflect.DeepEqual(got, want) {
					t.Errorf("another caller got %v, %v", got, err)
				}
			})
		}
		if _, err := e.Run(cancelledAfter(t, checks), seqs, Exact); !errors.Is(err, context.Canceled) {
			t.Errorf("after %d checks: %v", checks, err)
		}
		other.Wait()
	}

	layers, stopping := 0, errors.New("stop")
	plan := e.pass.model.exact
	plan.observe = func(linear int, _ kernels.Matrix) error { layers = linear/4 + 1; return nil }
	idle := startSmall(t, Options{Precision: Exact})
	err := idle.pass.run(pointersTo(newItems(seqs, e.config.Actions)), &plan, func() error { return []error{nil, stopping}[layers] })
	if !errors.Is(err, stopping) || layers != 1 {
		t.Errorf("ran %d layers, and returned %v", layers, err)
	}
}

func TestCloseEndsCallsUnderWay(t *testing.T) {
	e := startSmall(t, Options{})
	var callers, started sync.WaitGroup
	for i := range 4 {
		started.Add(1)
		callers.Go(func() {
			var err error
			for first := sync.OnceFunc(started.Done); err == nil; first() {
				_, err = e.Run(t.Context(), draw(6, 1+i, 20), Precision(i%2))
			}
			if !errors.Is(err, ErrClosed) {
				t.Errorf("got %v", err)
			}
		})
	}
	started.Wait()
	if err := errors.Join(e.Close(), e.Close()); err != nil {
		t.Error(err)
	}
	callers.Wait()
}

func TestALongCallDoesNotStarveAShortOne(t *testing.T) {
	var q queue
	q.init()
	plans := map[Precision]*plan{Fast: {}, Exact: {}}
	add := func(p Precision, n int) *call {
		seqs := slices.Repeat([]Sequence{{IDs: make([]int32, 10)}}, n)
		c := &call{ctx: t.Context(), plan: plans[p], items: newItems(seqs, 1), done: make(chan error, 1)}
		if err := q.add(c); err != nil {
			t.Fatal(err)
		}
		return c
	}
	var b batch
	long := add(Fast, 1000)
	q.take(&b, 100)
	short, exact := add(Fast, 2), add(Exact, 1)
	q.handBack(&b, nil)

	q.take(&b, 100)
	q.handBack(&b, nil)
	if len(short.done) != 1 || long.taken != 18 {
		t.Errorf("after the next pass the short call has %d answers, and the long one %d items", len(short.done), long.taken)
	}
	q.take(&b, 100)
	q.handBack(&b, nil)
	if len(exact.done) != 1 {
		t.Error("the call in the other precision is still waiting")
	}
}

func TestBadSequencesAreRefused(t *testing.T) {
	e, ids := startSmall(t, Options{Precision: Exact}), make([]int32, 5)
	for want, s := range map[string]Sequence{
		"0 tokens":               {Markers: []int{1}},
		"8193 tokens":            {IDs: make([]int32, MaxTokens+1), Markers: []int{1}},
		"question type 3":        {IDs: ids, Markers: []int{1}, Type: 3},
		"no option markers":      {IDs: ids},
		"marker 0 is at 0":       {IDs: ids, Markers: []int{0}},
		"marker 1 is at 5":       {IDs: ids, Markers: []int{1, 5}},
		"marker 1 is at 2":       {IDs: ids, Markers: []int{2, 2}},
		"token 1 has the id 320": {IDs: []int32{0, 320}, Markers: []int{1}},
		"token 0 has the id -1":  {IDs: []int32{-1, 0}, Markers: []int{1}},
	} {
		if _, err := e.Run(t.Context(), append(draw(7, 1, 9), s), Exact); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "sequence 1") {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	if _, err := e.Run(t.Context(), draw(7, 1, 9), Fast); err == nil {
		t.Error("ran in a precision that was not loaded")
	}
}

func TestWeightsThatAreNotNumbersGiveAnError(t *testing.T) {
	for _, tensor := range []string{"encoder.layers.0.mlp.Wi.weight", "head.layers.0.linear1.weight", "head.layers.0.self_attn.in_proj_weight"} {
		c := open(t, write(t, small(), func(name string, values []float32) {
			if name == tensor {
				values[3] = float32(math.NaN())
			}
		}), weights.Cache{})
		if _, err := start(t, c, Options{Precision: Exact}).Run(t.Context(), draw(8, 1, 9), Exact); !errors.Is(err, errNotFinite) {
			t.Errorf("%s: %v", tensor, err)
		}
		if _, err := New(t.Context(), c, Options{Calibration: draw(8, 2, 9)}); !errors.Is(err, errNotFinite) {
			t.Errorf("%s, packing: %v", tensor, err)
		}
	}
}

func TestAFileCutShortWhileMappedGivesAnError(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a mapped file cannot be cut here")
	}
	dir := write(t, small(), nil)
	c := open(t, dir, weights.Cache{})
	e := start(t, c, Options{Precision: Exact})
	if err := os.Truncate(filepath.Join(dir, "model.safetensors"), 0); err != nil {
		t.Fatal(err)
	}
	if _, err := e.Run(t.Context(), draw(9, 1, 9), Exact); err == nil || !strings.Contains(err.Error(), "cut short") {
		t.Errorf("got %v", err)
	}
	if _, err := New(t.Context(), c, Options{Precision: Exact}); err == nil || !strings.Contains(err.Error(), "cut short") {
		t.Errorf("loading got %v", err)
	}
}
