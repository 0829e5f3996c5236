package laya

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/schema"
)

func notes(n int) (texts []any) {
	for i := range n {
		texts = append(texts, strings.Repeat(fmt.Sprintf("Note %d was filed. ", i), 1+i%5))
	}
	return texts
}

func TestResultIsTheSameAloneInABatchAndAmongOtherCalls(t *testing.T) {
	for _, p := range []Precision{Fast, Exact} {
		agent, states := loadTiny(t, p), notes(12)
		predict := func(s any) Result { return must(agent.Predict(t.Context(), s, ticketQuestions)) }
		batch, together := must(agent.PredictBatch(t.Context(), states, ticketQuestions)), concurrently(states, predict)
		for i, s := range states {
			if alone := predict(s); !reflect.DeepEqual(alone, batch[i]) || !reflect.DeepEqual(alone, together[i]) {
				t.Errorf("%v, state %d:\n%+v\n%+v\n%+v", p, i, alone, batch[i], together[i])
			}
		}
	}
}

func TestLargeBatchReachesTheEngineInBoundedChunks(t *testing.T) {
	agent, states := loadTiny(t, Exact), notes(1000)
	spy := script(agent, undecided)
	results := must(agent.PredictBatch(t.Context(), states, ticketQuestions))
	if len(spy.calls) < 3 {
		t.Fatalf("%d calls", len(spy.calls))
	}
	for _, c := range spy.calls {
		tokens := 0
		for _, s := range c.sequences {
			tokens += len(s.IDs)
		}
		if tokens > chunkTokens+len(ticketQuestions)*agent.Info().MaxLen {
			t.Errorf("a call of %d tokens", tokens)
		}
	}
	for i, s := range states {
		if want := must(agent.Predict(t.Context(), s, ticketQuestions)); !reflect.DeepEqual(results[i], want) {
			t.Fatalf("result %d is %+v; want %+v", i, results[i], want)
		}
	}
}

func TestWholeStateIsCountedAndEachQuestionHasItsOwnRoom(t *testing.T) {
	agent := loadTiny(t, Exact)
	text := strings.Repeat("Note 1 was filed. ", 8)
	questions := Questions{Choice("short", "Who?", "a", "b"), Choice("wide", text+text+text+text, "a", "b")}
	whole := must(agent.Predict(t.Context(), text, questions)).Usage
	cut := must(agent.Predict(t.Context(), text, questions, WithMaxLen(110))).Usage
	if whole.Truncated() || !cut.Truncated() || cut.StateTokens != whole.StateTokens ||
		!slices.Equal(cut.TruncatedQuestions, []string{"wide"}) || !slices.Equal(cut.ShortenedQuestions, []string{"wide"}) {
		t.Fatalf("%+v\n%+v", whole, cut)
	}
}

func TestDecideGivesTypedValuesAndNullUnderTheThreshold(t *testing.T) {
	agent, _ := misled(t, closeOnScoresOnly)
	s := must(schema.Parse([]byte(`{"properties": {"size": {"enum": [2.5, "big"]}, "level": {"type": "integer", "minimum": 3, "maximum": 5}, "ok": {"type": "boolean"}}}`)))
	for want, options := range map[string][]CallOption{
		`{"size": 2.5, "level": 5, "ok": false}`:    {WithMinConfidence(0)},
		`{"size": null, "level": null, "ok": null}`: {WithMinConfidence(0.9)},
		`{"size": 2.5, "level": 5, "ok": null}`:     {WithThresholds(Thresholds{"noul:2": 0.9})},
	} {
		if d := must(agent.Decide(t.Context(), "x", s, options...)); d.Values.String() != want || !d.Answers[0].Gated {
			t.Errorf("got %v; want %s", d.Values, want)
		}
	}
}

func TestDecisionsDetailsEqualUpstreams(t *testing.T) {
	s := must(schema.Parse([]byte(`{"properties": {"needs_human": {"type": "boolean"}}}`)))
	d := must(loadTiny(t, Exact).Decide(t.Context(), "I was charged twice, refund me.", s))
	got := must(pyjson.Parse(must(d.MarshalJSON())))
	want := must(pyjson.Parse([]byte(`{"values": {"needs_human": false}, "confidence": {"needs_human": 0.6594},
		"probabilities": {"needs_human": {"false": 0.6594, "true": 0.3406}}, "answer_confidence": {"needs_human": 0.6594}}`)))
	for key, v := range want.Members() {
		if m := mismatch(key, got.Get(key), v); m != "" {
			t.Error(m)
		}
	}
}

func TestCloseDuringCallsGivesErrClosed(t *testing.T) {
	agent, states := loadTiny(t, Fast), notes(20)
	errs := concurrently([]int{0, 1, 2, 3}, func(worker int) error {
		for {
			if _, err := agent.PredictBatch(t.Context(), states[:1+6*worker], ticketQuestions); err != nil {
				return err
			}
			if worker == 0 {
				if err := agent.Close(); err != nil {
					return err
				}
			}
		}
	})
	for _, err := range append(errs, agent.Export(t.TempDir())) {
		if !errors.Is(err, ErrClosed) {
			t.Error(err)
		}
	}
}

func TestCancelledCallReturnsTheContextsError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := loadTiny(t, Exact).Predict(ctx, "x", ticketQuestions); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}

func TestLoadFSGivesTheFoldersResultsAndWarnings(t *testing.T) {
	agent := must(LoadFS(t.Context(), tinyWith(t, "rl_agent_config.json", `"choice:2": 1.9`, `"choice:2": NaN`), WithPrecision(Exact), WithCacheDir("")))
	defer agent.Close()
	got, want := must(agent.Predict(t.Context(), "x", ticketQuestions)), must(loadTiny(t, Exact).Predict(t.Context(), "x", ticketQuestions))
	warnings := fmt.Sprint(agent.Warnings())
	if !reflect.DeepEqual(got, want) || !strings.Contains(warnings, "choice:2 is not a finite number") || !strings.Contains(warnings, "choice:11+ is 0.1") {
		t.Fatalf("%+v\n%+v\n%s", got, want, warnings)
	}
}

func TestBadCheckpointsAreRefusedAtLoad(t *testing.T) {
	const extraToken = `{"id": 668, "content": "Green Bay", "single_word": false, "lstrip": false, "rstrip": false, "normalized": false, "special": false},`
	var many strings.Builder
	for i := range 200 {
		many.WriteString(strings.NewReplacer("668", fmt.Sprint(5000+i), "Bay", fmt.Sprint("Bay ", i)).Replace(extraToken))
	}
	for want, edit := range map[string][3]string{
		"the model's vocabulary has only":           {"tokenizer/tokenizer.json", `"added_tokens":[`, `"added_tokens":[` + many.String()},
		"tokenizer.json":                            {"tokenizer/tokenizer.json", `"BPE"`, `"Other"`},
		`special token "[NONE]"`:                    {"tokenizer/tokenizer_config.json", `"mask_token": "[MASK]"`, `"mask_token": "[NONE]"`},
		"rl_agent_config.json: temperature must be": {"rl_agent_config.json", "1.6,", ""},
	} {
		for _, p := range []Precision{Fast, Exact} {
			if _, err := LoadFS(t.Context(), tinyWith(t, edit[0], edit[1], edit[2]), WithPrecision(p)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%v: got %v; want %q", p, err, want)
			}
		}
	}
}

func TestExportedFolderLoadsWithoutPackingAgain(t *testing.T) {
	packed := false
	notePacking := WithProgress(func(Progress) { packed = true })
	agent, dir := load(t, testenv.Testdata("parallel"), WithCacheDir(""), notePacking), filepath.Join(t.TempDir(), "model")
	if err := agent.Export(dir); err != nil || !packed {
		t.Fatal(packed, err)
	}
	packed = false
	exported := load(t, dir, WithCacheDir(""), notePacking)
	if packed || !reflect.DeepEqual(must(exported.Predict(t.Context(), "x", ticketQuestions)), must(agent.Predict(t.Context(), "x", ticketQuestions))) {
		t.Fatalf("packed again: %v, or else the results differ", packed)
	}
}

func TestUnwritableCacheIsAWarning(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	agent := load(t, testenv.Testdata("parallel"), WithPrecision(Exact), WithCacheDir(filepath.Join(file, "cache")))
	if warnings := fmt.Sprint(agent.Warnings()); !strings.Contains(warnings, "cache cannot be written") {
		t.Fatal(warnings)
	}
}

func TestCalibrationHalvesAreAlikeAndShareNoStateWithVerify(t *testing.T) {
	requests := must(builtInRequests(calibrationPrompts))
	for i := 0; i < len(requests); i += 2 {
		if a, b := requests[i].Questions[0], requests[i+1].Questions[0]; a.Type != b.Type {
			t.Errorf("lines %d and %d are a %v and a %v", i+1, i+2, a.Type, b.Type)
		}
	}
	seen := map[state]bool{}
	for _, r := range append(requests, must(builtInRequests(verifyPrompts))...) {
		s := must(r.state(0))
		if seen[s] {
			t.Errorf("%q is used twice", s.text)
		}
		seen[s] = true
	}
}

func TestEachCheckpointsOwnMaskInAnyTextIsASpace(t *testing.T) {
	for name, mask := range map[string]string{"english": "[MASK]", "multilingual": "<mask>"} {
		agent := load(t, testenv.Testdata(name), WithPrecision(Exact))
		spy := script(agent, undecided)
		for _, gap := range []string{mask, " "} {
			must(agent.Predict(t.Context(), "a "+gap+" b", Questions{Choice("q", "c"+gap+"d", "e"+gap+"f", "g")}))
		}
		if got, want := spy.calls[0].sequences, spy.calls[1].sequences; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %v; want %v", name, got, want)
		}
	}
}

func TestSnapshotOfLinksLoadsAndNothingInItIsWritten(t *testing.T) {
	files, root := tinyWith(t, "tokenizer/tokenizer_config.json", "{", `{"extra_special_tokens": ["[SEP]"], `), t.TempDir()
	succeed(t, os.CopyFS(filepath.Join(root, "blobs"), files))
	for name := range files {
		link := filepath.Join(root, "snapshot", name)
		succeed(t, os.MkdirAll(filepath.Dir(link), 0o755))
		if err := os.Symlink(filepath.Join(root, "blobs", name), link); err != nil {
			t.Skip("no symbolic links here: ", err)
		}
	}
	listing := func() (entries []string) {
		succeed(t, filepath.Walk(root, func(path string, info os.FileInfo, err error) error {
			if err == nil {
				entries = append(entries, fmt.Sprint(path, info.Mode(), info.Size(), info.ModTime()))
			}
			return err
		}))
		return entries
	}
	before := listing()
	must(load(t, filepath.Join(root, "snapshot")).Predict(t.Context(), "x", ticketQuestions))
	if after := listing(); !slices.Equal(after, before) {
		t.Errorf("%q became %q", before, after)
	}
}
