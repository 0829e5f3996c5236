package laya

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/layago/laya-go/engine"
	"github.com/layago/laya-go/internal/testenv"
)

// checkedModel stands in for the engine, which would take most of the time, and holds each sequence to what that relies on.
func checkedModel(t *testing.T, agent *Agent) func(engine.Sequence, Precision) engine.Result {
	return func(s engine.Sequence, p Precision) engine.Result {
		if len(s.IDs) > engine.MaxTokens || len(s.Markers) == 0 {
			t.Fatalf("a sequence of %d tokens and %d markers", len(s.IDs), len(s.Markers))
		}
		for _, id := range s.IDs {
			if id < 0 || int(id) >= agent.checkpoint.Config.Vocabulary {
				t.Fatalf("the token %d", id)
			}
		}
		logits := make([]float32, len(s.Markers))
		for i, at := range s.Markers {
			logits[i] = float32(s.IDs[min(at+1, len(s.IDs)-1)] % 7)
			if s.IDs[at] != s.IDs[s.Markers[0]] || i > 0 && at <= s.Markers[i-1] {
				t.Fatalf("the markers %v of %v", s.Markers, s.IDs)
			}
		}
		return output(p, 0, logits...)
	}
}

func checkResults(t *testing.T, request Request, results []Result) {
	if len(results) != len(request.States) {
		t.Fatalf("%d results for %d states", len(results), len(request.States))
	}
	for _, result := range results {
		text := must(result.DetailedJSON())
		if !json.Valid(text) || !json.Valid(must(result.MarshalJSON())) || len(result.Answers) != len(request.Questions) {
			t.Fatalf("%s", text)
		}
		for _, a := range result.Answers {
			sum := 0.0
			for _, p := range a.Probabilities {
				sum += p
			}
			if !(math.Abs(sum-1) < 0.01 && a.Confidence >= 0 && a.Confidence <= 1) {
				t.Fatalf("%s", text)
			}
		}
	}
}

// FuzzRequest takes short seeds, in which a mutation is likely to hit the structure.
func FuzzRequest(f *testing.F) {
	const choice = `"questions":{"q":{"type":"choice","instructions":"Which?","criteria":["a","b",3,"d",true]}}`
	for _, seed := range []string{
		`{"state":"x [MASK]",` + choice + `,"min_confidence":{"choice:3-5":0.5,"default":0.1},"lang":"pt-BR","model":"english"}`,
		`{"states":[["a","b"],{"k":1.0}],` + choice + `,"batch_size":1,"max_len":40,"head_max_len":30,"refuse_truncation":true}`,
		`{"state":"Größe 荷物 one two three four five six seven",` + choice + `,"long":true,"window":8,"stride":3}`,
		`{"state":"x",` + choice + `,"tournament":true,"group_size":2,"task":null,"lang_guess":"en","min_confidence":0.4}`,
		`{"state":"x","questions":{"s":{"type":"score","instructions":"How?","criteria":["low",{"a":1}],"option_order":[1,0]}},"max_len":9}`,
		`{"state":"","questions":{"n":{"type":"noul","instructions":{"a":1},"labels":{"true":"A","false":"B"},"criteria":{"true":"y"}}}}`,
	} {
		f.Add([]byte(seed))
	}
	for _, line := range readLines(f, testenv.Testdata("english", "requests.jsonl")) {
		if len(line) < 600 {
			f.Add(line)
		}
	}
	agent := loadTiny(f, Exact)
	spy := script(agent, nil)
	f.Fuzz(func(t *testing.T, data []byte) {
		spy.calls, spy.output = nil, checkedModel(t, agent)
		var results []Result
		request, err := ParseRequest(data)
		if err == nil {
			results, err = agent.Do(t.Context(), request)
		}
		if err == nil {
			checkResults(t, request, results)
		} else if !IsRefusal(err) || bytes.ContainsAny([]byte(err.Error()), "\x1b\r\n") {
			t.Fatalf("%T: %q", err, err)
		}
	})
}

func FuzzCalibration(f *testing.F) {
	for _, name := range []string{"python.json", "version1.json"} {
		var compact bytes.Buffer
		if err := json.Compact(&compact, must(os.ReadFile(testenv.Testdata("calibration", name)))); err != nil {
			f.Fatal(err)
		}
		f.Add(compact.Bytes())
	}
	f.Add([]byte(`{"temperature":[1,9,0.1],"binning_map":{"noul:2":{"bins":2,"values":[0,1]}},"laya_go":{"lang_temperatures":{"pt":{"temperature":[1,2,3]}}}}`))
	agent := loadTiny(f, Exact)
	spy := script(agent, nil)
	f.Fuzz(func(t *testing.T, data []byte) {
		var c, again Calibration
		if c.UnmarshalJSON(data) != nil {
			return
		}
		saved := must(c.MarshalJSON())
		if err := again.UnmarshalJSON(saved); err != nil || !bytes.Equal(must(again.MarshalJSON()), saved) {
			t.Fatalf("%s does not come back as it was saved: %v", saved, err)
		}
		agent.calibration, spy.calls, spy.output = &c, nil, checkedModel(t, agent)
		request := Request{States: []any{"x"}, Questions: ticketQuestions, Lang: "pt"}
		checkResults(t, request, must(agent.Do(t.Context(), request)))
	})
}
