package peers

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMistakesInTheOptionsAreNamed(t *testing.T) {
	file := func(name, text string) []string {
		path := filepath.Join(t.TempDir(), name)
		must(0, os.WriteFile(path, []byte(text), 0o600))(t)
		return []string{"one", path}
	}
	const plain = `{"state": "x", "questions": {"q": {"type": "noul", "instructions": "Is it?"}}`
	for want, change := range map[string]func(*Options){
		`no peer is named "ort"`:   func(o *Options) { o.Peers = []string{"ort"} },
		"--repeats":                func(o *Options) { o.Repeats = 0 },
		"--max-requests":           func(o *Options) { o.MaxRequests = -1 },
		"--memory":                 func(o *Options) { o.Memory = math.NaN() },
		"a file, or one of: one, ": func(o *Options) { o.Workloads = []string{"tickets"} },
		`the name "one" is taken`:  func(o *Options) { o.Workloads = file("one.jsonl", plain+"}") },
		"line 2":                   func(o *Options) { o.Workloads = file("mine.jsonl", plain+"}\n{") },
		"plain requests":           func(o *Options) { o.Workloads = file("mine.jsonl", plain+`, "long": true}`) },
	} {
		o := small()
		change(&o)
		if _, err := NewPlan(o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %s", err, want)
		}
	}
}

func TestBF16PeersRunOnlyWhereTheCPUHasIt(t *testing.T) {
	asked := []string{"ov-bf16", "ort-fp32"}
	if chosen, leftOut, _ := choose(asked, false); len(chosen) != 2 || chosen[0].name != Reference || !slices.Equal(leftOut, asked[:1]) {
		t.Errorf("without: %v, leaving out %v", chosen, leftOut)
	}
	if chosen, leftOut, _ := choose(asked, true); len(chosen) != 3 || leftOut != nil {
		t.Errorf("with: %v, leaving out %v", chosen, leftOut)
	}
}

func TestGroupsHoldEveryPeerOnceAndInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		groups := inGroups(catalogue, rapid.Float64Range(0, 1e9).Draw(t, "parameters"), rapid.Float64Range(1, 1e11).Draw(t, "memory"))
		if !slices.Equal(slices.Concat(groups...), catalogue) || slices.ContainsFunc(groups, func(g []variant) bool { return len(g) == 0 }) {
			t.Fatal(groups)
		}
	})
}

func TestTheRuleKeepsRareFlipsAndNotAQuarter(t *testing.T) {
	for _, c := range []struct {
		flips, questions int
		want             bool
	}{{10, 1000, true}, {50, 1000, true}, {51, 1000, false}, {251, 1000, false}, {1, 3, true}, {2, 3, false}} {
		if keepsAnswers(c.flips, c.questions) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestTheErrorOfASpeedIsItsScatterOverFreshRequests(t *testing.T) {
	const runs, requests = 2000, 70
	random := rand.New(rand.NewPCG(1, 2))
	var total, squares, claimed float64
	for range runs {
		tokens, seconds := make([]float64, requests), make([]float64, requests)
		for i := range tokens {
			tokens[i] = 20 + 60*random.Float64()
			if seconds[i] = tokens[i] / 500; random.IntN(8) == 0 {
				seconds[i] *= 3.7 // a re-check
			}
		}
		e := quotient(tokens, seconds)
		total, squares, claimed = total+e.value, squares+e.value*e.value, claimed+e.err/runs
	}
	mean := total / runs
	if scatter := math.Sqrt(squares/runs-mean*mean) / mean; math.Abs(claimed/scatter-1) > 0.07 {
		t.Errorf("the error is given as %g, and the scatter is %g", claimed, scatter)
	}
}

func TestUnfinishedWorkInTheCacheIsRedoneAndFinishedWorkIsNot(t *testing.T) {
	b := &Bench{Setup: Setup{Cache: t.TempDir()}}
	leftover := filepath.Join(b.Cache, "entry", "half")
	must(0, os.MkdirAll(leftover, 0o755))(t)
	fills := 0
	fill := func(dir string) error {
		if fills++; fills == 1 {
			return errors.New("interrupted")
		}
		return os.Mkdir(dir, 0o755)
	}
	if _, err := b.once("entry", fill); err == nil {
		t.Error("the failure was lost")
	}
	must(b.once("entry", fill))(t)
	must(b.once("entry", fill))(t)
	if fills != 2 || exists(leftover) {
		t.Errorf("it was filled %d times; the leftover is there: %v", fills, exists(leftover))
	}
}

func TestTheBuilderIsFoundOnlyInAClone(t *testing.T) {
	if got, want := must(FindBuilder("."))(t), must(filepath.Abs("../standin/build.py"))(t); got != want {
		t.Errorf("got %s; want %s", got, want)
	}
	if _, err := FindBuilder(t.TempDir()); err == nil || !strings.Contains(err.Error(), "--model english") {
		t.Errorf("got %v", err)
	}
}

func TestThePeersEnvironmentCanBuildTheStandIn(t *testing.T) {
	for pin := range strings.FieldsSeq(string(must(os.ReadFile("../standin/requirements.txt"))(t))) {
		if !slices.Contains(strings.Fields(string(requirements)), pin) {
			t.Errorf("python/requirements.txt lacks %s", pin)
		}
	}
}
