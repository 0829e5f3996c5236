package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/schema"
)

const (
	ticket    = `{"type": "object", "properties": {"z": {"enum": ["sales", "billing"]}, "a": {"type": "integer", "minimum": 3, "maximum": 5}}}`
	questions = `"questions": {"q": {"type": "noul", "instructions": "Is it?"}}`
)

var tiny = testenv.Testdata("english")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func openTiny(ctx context.Context) (Model, error) {
	return laya.Load(ctx, tiny, laya.WithPrecision(laya.Exact), laya.WithThreads(1))
}

type client struct {
	*sdk.ClientSession
	t        *testing.T
	progress *atomic.Int32
}

func connect(t *testing.T, config Config) client {
	t.Setenv("LAYA_CACHE", t.TempDir())
	t.Setenv("HF_HUB_OFFLINE", "1")
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	near, far := sdk.NewInMemoryTransports()
	served := make(chan error)
	go func() { served <- Serve(context.WithoutCancel(t.Context()), far, config) }()
	c := client{t: t, progress: new(atomic.Int32)}
	c.ClientSession = must(sdk.NewClient(&sdk.Implementation{Name: "test"}, &sdk.ClientOptions{
		ProgressNotificationHandler: func(context.Context, *sdk.ProgressNotificationClientRequest) { c.progress.Add(1) },
	}).Connect(t.Context(), near, nil))
	t.Cleanup(func() {
		c.Close()
		<-served
	})
	return c
}

func (c client) call(name, arguments string) (text string, failed bool) {
	result := must(c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: "laya_" + name, Arguments: json.RawMessage(arguments)}))
	text = result.Content[0].(*sdk.TextContent).Text
	if !result.IsError && !reflect.DeepEqual(decode([]byte(text)), decode(must(json.Marshal(result.StructuredContent)))) {
		c.t.Errorf("the structured content is %v; the text is %s", result.StructuredContent, text)
	}
	return text, result.IsError
}

func decode(data []byte) (v any) {
	must(0, json.Unmarshal(data, &v))
	return v
}

func (c client) expect(name, arguments string, fails bool, pattern string) pyjson.Value {
	c.t.Helper()
	text, failed := c.call(name, arguments)
	if failed != fails || !regexp.MustCompile(pattern).MatchString(text) {
		c.t.Errorf("%s %.200s\ngave (error: %v) %s\nwant (error: %v) %s", name, arguments, failed, text, fails, pattern)
	}
	v, _ := pyjson.Parse([]byte(text))
	return v
}

func TestPredictGivesTheLibrarysResultsOnTheRecordedRequests(t *testing.T) {
	c := connect(t, Config{Open: openTiny})
	agent := must(openTiny(t.Context()))
	defer agent.Close()
	compared := 0
	for line := range bytes.Lines(must(os.ReadFile(testenv.Testdata("english", "requests.jsonl")))) {
		request, err := laya.ParseRequest(line)
		if err != nil || len(request.Questions) == 0 || !json.Valid(line) {
			continue
		}
		v := must(pyjson.Parse(line))
		results, err := agent.Do(t.Context(), request)
		if err != nil || !v.Get("state").Exists() {
			continue
		}
		var members []pyjson.Member
		for name := range argumentSchemas {
			members = append(members, pyjson.Pair(name, v.Get(name)))
		}
		c.expect("predict", pyjson.NewObject(members...).Dumps(), false, "^"+regexp.QuoteMeta(string(must(results[0].MarshalJSON())))+"$")
		compared++
	}
	if compared < 10 {
		t.Errorf("only %d requests were compared", compared)
	}
}

func TestKeyOrderAndTheSpellingOfNumbersReachTheModel(t *testing.T) {
	const state = `{"z": 1.0, "a": 12345678901234567890123, "<": 1}`
	var read atomic.Value
	c := connect(t, Config{Open: func(ctx context.Context) (Model, error) {
		agent := must(openTiny(ctx))
		return spy{agent, func(r laya.Request) { read.Store(must(laya.StateText(r.States[0])) + r.Questions[0].Options[0].Label) }}, nil
	}})
	c.expect("predict", `{"state": `+state+`, "questions": {"q": {"type": "choice", "instructions": "?", "criteria": {"y": null, "b": null}}}}`, false, "")
	if got := read.Load(); got != state+"y" {
		t.Errorf("the model read %v", got)
	}
	c.expect("decide", `{"state": "x", "schema": `+ticket+`}`, false, `^\{"values": \{"z": "\w+", "a": [345]\}, "answer_confidence": \{"z": .*"truncated": false`)
}

func TestDecisionNamesTheQuestionsWhoseOptionsReadAlike(t *testing.T) {
	c := connect(t, Config{Open: openTiny})
	c.expect("decide", `{"state": "x", "head_max_len": 20, "schema": {"properties": {"desk": {"enum": ["send this to desk 1", "send this to desk 2"]}}}}`,
		false, `"shortened_questions": \["desk"\], "collapsed_questions": \["desk"\]`)
}

type spy struct {
	Model
	see func(laya.Request)
}

func (s spy) Do(ctx context.Context, r laya.Request) ([]laya.Result, error) {
	s.see(r)
	return s.Model.Do(ctx, r)
}

func TestDecideBatchAndPresetAgreeWithTheLibrary(t *testing.T) {
	c := connect(t, Config{Open: openTiny})
	agent := must(openTiny(t.Context()))
	defer agent.Close()
	texts, triage := []any{"Refund me.", "Hello there"}, laya.TriagePreset()
	decisions := must(agent.(*laya.Agent).DecideBatch(t.Context(), texts, must(schema.Parse([]byte(ticket)))))
	for i, text := range texts {
		preset := must(agent.Do(t.Context(), laya.NewRequest([]any{triage.State(text.(string))}, triage.Questions)))
		for _, test := range []struct {
			tool, asked string
			want        laya.Decision
		}{{"decide", `"schema": ` + ticket, decisions[i]}, {"preset", `"preset": "triage"`, laya.DecisionOf(preset[0])}} {
			want := strings.TrimSuffix(string(must(test.want.MarshalJSON())), "}")
			one := c.expect(test.tool, fmt.Sprintf(`{"state": %q, "details": true, %s}`, text, test.asked), false, "^"+regexp.QuoteMeta(want))
			many := c.expect("batch", fmt.Sprintf(`{"states": [%q, %q], "details": true, %s}`, texts[0], texts[1], test.asked), false, "")
			if got := many.Get("results").Items()[i].Dumps(); got != one.Dumps() {
				t.Errorf("in a batch: %s\nalone: %s", got, one.Dumps())
			}
		}
	}
}

func TestControlsApplyToASchema(t *testing.T) {
	c := connect(t, Config{Open: openTiny})
	long := `{"schema": ` + ticket + `, "state": "` + strings.Repeat("On and on. ", 100) + `"`
	c.expect("decide", long+`, "model": "auto", "lang": null}`, false, `"truncated": true`)
	c.expect("decide", long+`, "long": true}`, false, `"truncated": false`)
	c.expect("decide", long+`, "min_confidence": 1}`, false, `"z": null, "a": null`)
	c.expect("decide", long+`, "refuse_truncation": true}`, true, `^state: `)
	c.expect("batch", `{"states": [], "preset": "guard"}`, false, `^\{"results": \[\]\}$`)
}

func TestBadArgumentsAreRefusedByNameWithoutWaitingForTheModel(t *testing.T) {
	c := connect(t, Config{Open: func(ctx context.Context) (Model, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}})
	states := func(n int) string { return `{"states": [` + strings.Repeat(`"x", `, n-1) + `"x"], ` }
	var nine []string
	for i := range 9 {
		nine = append(nine, fmt.Sprintf(`"q%d": {"type": "noul", "instructions": "?"}`, i))
	}
	for _, test := range [][3]string{
		{"decide", `{"state": "x"}`, `needs "schema"`},
		{"decide", `[]`, `must be an object`},
		{"decide", `{"state": "x", "schema": {"type": "object", "properties": {"a": {"type": "string"}}}}`, `^schema: properties.a: `},
		{"decide", `{"state": "x", "schema": ` + ticket + `, "details": 1}`, `^details: `},
		{"predict", `{"state": "x", "minConfidence": 1, ` + questions + `}`, `no argument "minConfidence".*min_confidence`},
		{"predict", `{"state": "\ud83d", ` + questions + `}`, `surrogate`},
		{"predict", `{"state": "x", "lang": true, ` + questions + `}`, `^lang: `},
		{"predict", `{"state": "x", "questions": {}}`, `no questions`},
		{"preset", `{"state": "x", "preset": "nope"}`, `use one of triage`},
		{"batch", `{"states": ["x"]}`, `exactly one of`},
		{"batch", `{"states": ["x"], "preset": "guard", ` + questions + `}`, `exactly one of`},
		{"batch", `{"states": ["x", null], ` + questions + `}`, `^states\[1\]: `},
		{"batch", states(maxStates+1) + questions + `}`, `1025 states are over`},
		{"batch", states(maxStates) + `"questions": {` + strings.Join(nine, ", ") + `}}`, `8192 answers`},
	} {
		c.expect(test[0], test[1], true, test[2])
	}
}

func TestOnlyTheGivenModelsAreOpened(t *testing.T) {
	other := testenv.Testdata("parallel")
	routed := connect(t, Config{Open: func(context.Context) (Model, error) {
		models := map[string]string{"english": tiny, "multilingual": testenv.Testdata("multilingual")}
		return laya.NewRouter(laya.RouterConfig{Models: models}, laya.WithPrecision(laya.Exact))
	}})
	single := connect(t, Config{Open: openTiny})
	for _, c := range []client{routed, single} {
		for _, field := range []string{"model", "task"} {
			for _, tool := range []string{"predict", "route"} {
				c.expect(tool, fmt.Sprintf(`{"state": "x", %q: %q, %s}`, field, other, questions), true, "^"+field+": ")
			}
		}
	}
	single.expect("route", `{"state": "x"}`, false, "only model")
	single.expect("status", `{}`, false, `"status":"ready".*"precision":"exact"`)

	const german = `{"state": "Bitte schalten Sie das Licht im Wohnzimmer aus."`
	routed.expect("route", german+`}`, false, `^\{"model": "multilingual"`)
	routed.expect("route", german+`, "lang": "en"}`, false, `^\{"model": "english"`)
	routed.expect("status", `{}`, false, `"typed-decisions"\]\}$`)
	routed.expect("decide", german+`, "schema": `+ticket+`}`, false, `"model": "multilingual"`)
	routed.expect("status", `{}`, false, `"loaded":\["multilingual"\]`)
}

func TestASlowLoadDelaysOnlyTheCallsThatNeedItAndOutlivesThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var attempts atomic.Int32
		c := connect(t, Config{Lang: "de", Open: func(ctx context.Context) (Model, error) {
			attempts.Add(1)
			time.Sleep(10 * time.Minute)
			return must(laya.NewRouter(laya.RouterConfig{})), ctx.Err()
		}})
		if tools := must(c.ListTools(t.Context(), nil)).Tools; len(tools) != 6 {
			t.Errorf("%d tools are listed", len(tools))
		}
		c.expect("status", `{}`, false, `"loading"`)

		impatient, cancel := context.WithTimeout(t.Context(), 12*time.Second)
		defer cancel()
		call := &sdk.CallToolParams{Name: "laya_route", Arguments: map[string]any{"state": "x"}}
		call.SetProgressToken("t")
		if _, err := c.CallTool(impatient, call); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the call ended with %v", err)
		}
		c.expect("route", `{"state": "x"}`, false, `lang is \\"de`)
		if attempts.Load() != 1 || c.progress.Load() != 2 {
			t.Errorf("%d loads and %d progress notifications; want 1 and 2", attempts.Load(), c.progress.Load())
		}
	})
}

func TestAFailedLoadIsReportedAndTriedAgain(t *testing.T) {
	var online atomic.Bool
	c := connect(t, Config{Open: func(ctx context.Context) (Model, error) {
		if !online.Load() {
			return nil, errors.New("no network")
		}
		return openTiny(ctx)
	}})
	c.expect("predict", `{"state": "x", `+questions+`}`, true, "did not load: no network")
	c.expect("status", `{}`, false, `"failed".*no network`)
	online.Store(true)
	c.expect("predict", `{"state": "x", `+questions+`}`, false, `"noul"`)
}

func TestEveryToolAndArgumentIsInTheManual(t *testing.T) {
	manual := string(must(os.ReadFile("../../docs/mcp.md")))
	for _, tool := range new(server).tools() {
		for _, name := range append(tool.arguments(), tool.name) {
			if !strings.Contains(manual, "`"+name+"`") {
				t.Errorf("the manual lacks %s", name)
			}
		}
	}
}
