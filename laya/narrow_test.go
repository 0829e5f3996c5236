package laya

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/layago/laya-go/engine"
	"github.com/layago/laya-go/schema"
)

func TestOptionOrderIsDroppedAndReportedOnlyWhenOptionsAreNarrowed(t *testing.T) {
	agent := loadTiny(t, Exact)
	plain := Choice("q", "Which desk?", numberedLabels(20)...)
	ordered := plain
	for i := range 20 {
		ordered.Order = append(ordered.Order, 19-i)
	}
	predict := func(q Question, options ...CallOption) Result {
		return must(agent.Predict(t.Context(), "Refund me.", Questions{q}, options...))
	}
	for _, narrow := range []CallOption{WithTournament(Tournament{}), WithShortlist(Shortlist{Embed: countBytes, Size: 16})} {
		got, want := predict(ordered, narrow), predict(plain, narrow)
		if !reflect.DeepEqual(got.Answers, want.Answers) || !strings.Contains(string(must(got.MarshalJSON())), `"option_order_dropped": true`) ||
			slices.Concat(want.Tournament, want.Shortlist)[0].OrderDropped {
			t.Errorf("got %s; want the answers of %s, and a report", must(got.MarshalJSON()), must(want.MarshalJSON()))
		}
	}

	// In one pass the order applies, and the probabilities come back in the caller's.
	backwards := plain.Clone()
	slices.Reverse(backwards.Options)
	got, want := predict(ordered, WithTournament(Tournament{GroupSize: 20})), predict(backwards).Answers[0].Probabilities
	if slices.Reverse(want); !slices.Equal(got.Answers[0].Probabilities, want) || got.Tournament[0].OrderDropped {
		t.Errorf("got %+v; want %v", got, want)
	}
}

func TestNearTieInAGroupIsSettledInExact(t *testing.T) {
	agent := loadTiny(t, Fast)
	script(agent, func(_ engine.Sequence, p Precision) engine.Result {
		if p == Fast {
			return output(p, 0.1, 0.05, 0)
		}
		return output(p, 0, 0, 0.05)
	})
	result := must(agent.Predict(t.Context(), "x", Questions{Choice("q", "?", "a", "b", "c", "d")}, WithTournament(Tournament{GroupSize: 2})))
	if kept := result.Tournament[0].Kept; kept[0].Label != "b" || kept[1].Label != "d" || result.Tokens() <= 2*result.Usage.InputTokens {
		t.Fatalf("%+v", result)
	}
}

func TestNarrowedAndWindowedResultsAreTheSameAloneAndInAnyBatch(t *testing.T) {
	agent := loadTiny(t, Exact)
	states := []any{"Refund me.", longText[:400], "The printer stops."}
	questions := Questions{Choice("q", "Which desk?", numberedLabels(12)...), Noul("n", "Is it?")}
	options := []CallOption{WithShortlist(Shortlist{Embed: countBytes, Size: 7}), WithTournament(Tournament{GroupSize: 3}), WithWindows(Windows{Size: 60})}
	for _, size := range []int{0, 2} {
		for i, got := range must(agent.PredictBatch(t.Context(), states, questions, append(options, WithBatchSize(size))...)) {
			if want := must(agent.Predict(t.Context(), states[i], questions, options...)); !reflect.DeepEqual(got, want) || got.Tournament[0].Total != 7 {
				t.Errorf("state %d: got %+v; want %+v", i, got, want)
			}
		}
	}
	if len(questions[0].Options) != 12 {
		t.Error("the caller's question was changed")
	}
}

func TestNarrowedChoiceGivesTheSchemasOwnValue(t *testing.T) {
	agent := loadTiny(t, Exact)
	script(agent, func(_ engine.Sequence, p Precision) engine.Result { return output(p, 0, 0, 1) })
	s := must(schema.Parse([]byte(`{"properties": {"n": {"enum": [10, 20, 30, 40]}}}`)))
	if d := must(agent.Decide(t.Context(), "x", s, WithTournament(Tournament{GroupSize: 2}))); d.Values.String() != `{"n": 40}` {
		t.Fatal(d.Values)
	}
}

func TestBadEmbeddingsFailTheCallWithTheCause(t *testing.T) {
	agent := loadTiny(t, Exact)
	for want, vectors := range map[string][][]float32{
		"2 vectors for 3 texts": {{1}, {1}},
		"both 1 and 2 numbers":  {{1}, {1}, {1, 2}},
		"not finite":            {{1}, {float32(math.NaN())}, {1}},
		"empty":                 {{}, {}, {}},
		"service down":          nil,
	} {
		embed := func(context.Context, []string) ([][]float32, error) {
			if vectors == nil {
				return nil, errors.New("service down")
			}
			return vectors, nil
		}
		_, err := agent.Predict(t.Context(), "x", Questions{Choice("q", "?", "a", "b")}, WithShortlist(Shortlist{Embed: embed, Size: 1}))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

func TestOptionsAreEmbeddedOnceACallOrOnceInAllWithACache(t *testing.T) {
	agent, embedded := loadTiny(t, Exact), 0
	counting := func(ctx context.Context, texts []string) ([][]float32, error) {
		embedded += len(texts)
		return countBytes(ctx, texts)
	}
	ask := func(embed EmbedFunc, states ...any) []Result {
		return must(agent.PredictBatch(t.Context(), states, Questions{Choice("q", "?", numberedLabels(30)...)}, WithShortlist(Shortlist{Embed: embed})))
	}
	want := ask(counting, "a", "b")
	if embedded != 32 {
		t.Errorf("a batch embedded %d texts", embedded)
	}
	embedded = 0
	cached := CachedEmbed(counting, 100)
	if got := slices.Concat(ask(cached, "a"), ask(cached, "b")); embedded != 32 || !reflect.DeepEqual(got, want) {
		t.Errorf("two calls embedded %d texts and gave %+v", embedded, got)
	}
}
