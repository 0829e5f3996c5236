package queue

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"flag"
	"math"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/layago/laya-go/laya"
)

var recordFixtures = flag.Bool("record", false, "write the fixtures of the current format")

func TestStoredMessagesOfFormat1AreStillRead(t *testing.T) {
	key, q := rowKey{7, [16]byte{1, 2}}, laya.Choice("c", "Which?", "a", "b")
	usage := laya.Usage{InputTokens: 1, StateTokens: 2, StateTokensDropped: 3, TruncatedQuestions: []string{"c"}, ShortenedQuestions: []string{"d"},
		Collapsed: []laya.Collapse{{Question: "c", Total: 2, Distinct: 1, TokensPerOption: 4}}, Windows: 5}
	for name, want := range map[string]any{
		"batch1.gob": &batch{
			ID: "id", Tasks: []task{{key, 0, []state{{"text", false}, {"[1]", true}}, 40}},
			Asks: []ask{{[]laya.Question{q}, map[string]float64{"default": 0.5}, 100, 50, true, 2, "m", "t", "de", &laya.Windows{}, &laya.Tournament{GroupSize: 3}}},
		},
		"report1.gob": &report{Rate: 2000, Warnings: []laya.Warning{{Text: "w", Bucket: "noul:2"}}, Outcomes: []outcome{
			{Key: key, Refusal: &laya.InputError{Path: "state", Reason: "r"}},
			{Key: key, Failure: &FailedError{3, "c"}},
			{Key: key, Results: []laya.Result{{
				Usage: usage, Tournament: []laya.Narrowing{{Question: "c", Total: 9, Kept: q.Options, OrderDropped: true, Rounds: 1, Usage: usage}},
				Answers: []laya.Answer{{
					Question: q, Choice: "b", Score: 0.1, Noul: 0.2, Index: 1, Probabilities: []float64{0.3, 0.7}, Confidence: 0.4, AnswerConfidence: 0.7,
					ActProbability: 0.5, Logits: []float32{float32(math.Inf(-1)), 1}, Temperature: 2, Gated: true, Threshold: 0.8, LowConfidence: true,
					Window: &laya.Window{Index: 1, Count: 2, TokenStart: 3, TokenEnd: 4, Text: "\xe9"}, Precision: laya.Exact,
				}},
			}}},
		}},
	} {
		if *recordFixtures {
			var body bytes.Buffer
			must(0, gob.NewEncoder(&body).Encode(want))
			must(0, os.WriteFile("testdata/"+name, body.Bytes(), 0o644))
		}
		got := reflect.New(reflect.TypeOf(want).Elem()).Interface()
		err := (&Client{}).get(t.Context(), "job", nats.Header{"Laya-Version": {"1"}}, must(os.ReadFile("testdata/"+name)), got)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestStoredRecordsOfFormat1AreStillReadAndNewerOnesAreRefused(t *testing.T) {
	const text = `{"name":"n","key":"k","contents":"c","model":{"digest":"d","calibration":"e","precision":"exact"},"lease_ns":1000000000,` +
		`"owner":"o","host":"h","started":"2026-01-02T03:04:05Z","done":1,"read":2,"total":3}`
	m := &jetstream.RawStreamMsg{Subject: "laya.state.id.job", Header: nats.Header{"Laya-Version": {"1"}}, Data: []byte(text)}
	r := readRecord(m)
	if r.err != nil || r.id != "id" || r.Lease != time.Second || r.Model.public().Precision != laya.Exact || string(must(json.Marshal(r))) != text {
		t.Errorf("%+v", r)
	}
	if m.Header.Set("Laya-Version", "2"); !isNewer(readRecord(m).err) {
		t.Error("a newer record was read")
	}
}

func TestIdentityChangesWithAllThatChangesAnswers(t *testing.T) {
	identify := func(dir string, options ...laya.Option) laya.Identity {
		return must(laya.Identify(t.Context(), dir, append(options, laya.WithCacheDir(""))...))
	}
	edited := func(file, old, changed string) laya.Identity {
		dir := t.TempDir()
		must(0, os.CopyFS(dir, os.DirFS(tiny().Info().Model)))
		data := must(os.ReadFile(dir + "/" + file))
		i := bytes.LastIndex(data, []byte(old))
		must(0, os.WriteFile(dir+"/"+file, append(append(data[:i:i], changed...), data[i+len(old):]...), 0o600))
		return identify(dir, laya.WithPrecision(laya.Exact))
	}
	own := must(tiny().Identity())
	if elsewhere := edited("rl_agent_config.json", "{", "{"); elsewhere != own {
		t.Errorf("a copy is %v, not %v", elsewhere, own)
	}
	calibration := laya.WithCalibration(must(laya.ReadCalibration("../testdata/calibration/python.json")))
	calibrated := identify(tiny().Info().Model, calibration, laya.WithPrecision(laya.Exact))
	if byDigest := identify(own.Digest, calibration, laya.WithPrecision(laya.Exact)); byDigest != calibrated {
		t.Errorf("by its digest it is %v, not %v", byDigest, calibrated)
	}
	for what, id := range map[string]laya.Identity{
		"precision": identify(tiny().Info().Model), "calibration": calibrated,
		"weights":        edited("model.safetensors", "\x01", "\x02"),
		"tokenizer":      edited("tokenizer/tokenizer.json", "}", " }"),
		"special tokens": edited("tokenizer/tokenizer_config.json", `"cls_token": "[CLS]"`, `"cls_token": "[SEP]"`),
		"agent's config": edited("rl_agent_config.json", "256", "255"),
	} {
		if id == own {
			t.Errorf("the %s changed nothing", what)
		}
	}
}
