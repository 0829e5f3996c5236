package laya

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/internal/testenv"
)

var tinyModels = []string{"english", "multilingual", "parallel"}

// checkRecorded compares the agent with what Python Laya gave for the requests in a folder.
func checkRecorded(t *testing.T, agent *Agent, dir string) {
	expected := readLines(t, filepath.Join(dir, "requests.expected.jsonl"))
	for i, line := range readLines(t, filepath.Join(dir, "requests.jsonl")) {
		want := must(pyjson.Parse(expected[i]))
		t.Run(want.Get("case").Text(), func(t *testing.T) {
			var results []Result
			request, err := ParseRequest(line)
			if err == nil {
				results, err = agent.Do(t.Context(), request)
			}
			if refused := want.Get("refused").Exists(); refused || err != nil {
				if !refused || !IsRefusal(err) {
					t.Fatalf("got the error %v; upstream refuses: %v", err, refused)
				}
				return
			}
			if m := mismatch("result", must(pyjson.Parse(must(results[0].MarshalJSON()))), want.Get("result")); m != "" {
				t.Error(m)
			}
		})
	}
}

func TestExactResultsEqualUpstreamsOnTinyModels(t *testing.T) {
	for _, name := range tinyModels {
		t.Run(name, func(t *testing.T) {
			checkRecorded(t, load(t, testenv.Testdata(name), WithPrecision(Exact)), testenv.Testdata(name))
		})
	}
}

func TestSequencesEqualUpstreams(t *testing.T) {
	for _, name := range tinyModels {
		agent := load(t, testenv.Testdata(name), WithPrecision(Exact))
		spy := script(agent, undecided)
		for _, line := range readLines(t, testenv.Testdata(name, "requests.jsonl")) {
			if request, err := ParseRequest(line); err == nil {
				_, _ = agent.Do(t.Context(), request) // a refused request has no sequences, in the recording either
			}
		}
		var got []string
		for _, c := range spy.calls {
			for _, s := range c.sequences {
				got = append(got, must(renderState([]any{s.IDs, s.Markers, s.Type, s.OptionsEnd})).text)
			}
		}
		for i, line := range readLines(t, testenv.Testdata(name, "sequences.jsonl")) {
			v := must(pyjson.Parse(line))
			want := pyjson.NewArray(v.Get("ids"), v.Get("markers"), v.Get("type"), v.Get("options_end")).Dumps()
			if i >= len(got) || got[i] != want {
				t.Fatalf("%s, %s: got %v; want %s", name, v.Get("case").Text(), got[i:min(i+1, len(got))], want)
			}
		}
	}
}

func TestFastFlipsNoAnswerOnTinyModels(t *testing.T) {
	for _, name := range tinyModels {
		report, err := load(t, testenv.Testdata(name)).Verify(t.Context(), nil)
		if err != nil || report.Flips != 0 || report.Questions != 52 {
			t.Errorf("%s: %+v, %v", name, report, err)
		}
	}
}

func TestExactResultsEqualUpstreamsOnTheStandIn(t *testing.T) {
	vectors := testenv.Shared(t, "vectors")
	checkRecorded(t, load(t, testenv.StandIn(t), WithPrecision(Exact)), vectors)
}

func TestExactAgreesWithUpstreamOnTheStandIn(t *testing.T) {
	questions := 100
	if os.Getenv("LAYA_TEST_FULL") == "1" {
		questions = 1000
	}
	if r := agreement(t, Exact, questions); r.Flips > 0 || r.DriftMax > 0.0005 {
		t.Error("want no flip, and no drift above 0.0005")
	}
}

func TestFastAgreesWithUpstreamOnTheStandIn(t *testing.T) {
	if r := agreement(t, Fast, 1000); r.Flips > 0 || r.DriftMean > 0.007 || r.DriftP99 > 0.045 {
		t.Error("want no flip, a mean drift of at most 0.007 and a p99 of at most 0.045")
	}
}

func agreement(t *testing.T, p Precision, questions int) Report {
	requests := readLines(t, testenv.Shared(t, "vectors", "agreement.jsonl"))[:questions]
	expected := readLines(t, testenv.Shared(t, "vectors", "agreement.expected.jsonl"))
	agent := load(t, testenv.StandIn(t), WithPrecision(p))
	var c comparison
	for group := range slices.Chunk(requests, 50) {
		answers := concurrently(group, func(line []byte) Answer {
			return must(agent.Do(t.Context(), must(ParseRequest(line))))[0].Answers[0]
		})
		for _, got := range answers {
			var want Answer
			for _, v := range must(pyjson.Parse(expected[len(c.drifts)])).Get("probabilities").Items() {
				probability, _ := v.AsFloat()
				want.Probabilities = append(want.Probabilities, probability)
			}
			c.add(want, got)
		}
	}
	r := c.finish()
	t.Logf("%d questions, %d not answered in fast: %d flips; drift mean %v, p99 %v, max %v", r.Questions, r.Rechecked, r.Flips, r.DriftMean, r.DriftP99, r.DriftMax)
	return r
}
