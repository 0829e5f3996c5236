package laya

import (
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/layago/laya-go/engine"
	"github.com/layago/laya-go/schema"
)

func TestStructGivesTheValuesOfItsJSONSchema(t *testing.T) {
	type ticket struct {
		Department string `json:"department" enum:"billing,support,sales" description:"Which team should handle this?"`
		Urgency    int    `json:"urgency" minimum:"0" maximum:"2"`
		NeedsHuman bool   `json:"needs_human"`
	}
	agent, texts := loadTiny(t, Exact), []string{"I was charged twice, refund me.", "Hi.", longText}
	s := must(schema.Parse(must(os.ReadFile("../examples/ticket.schema.json"))))
	got := must(DecideBatch[ticket](t.Context(), agent, texts, AllowCuts()))
	for i, d := range must(agent.DecideBatch(t.Context(), States(texts), s)) {
		var want ticket
		if err := d.Values.Decode(&want); err != nil || got[i] != want || must(Decide[ticket](t.Context(), agent, texts[i], AllowCuts())) != want {
			t.Errorf("got %+v; want %+v, %v", got[i], want, err)
		}
	}
}

func TestAbstainingIsNilOrAnErrorAndNeverAZeroValue(t *testing.T) {
	type verdict struct {
		Optional *bool
		Required bool
		Level    int `minimum:"3" maximum:"5"`
	}
	agent := loadTiny(t, Exact)
	script(agent, func(s engine.Sequence, p Precision) engine.Result {
		out := undecided(s, p)
		if s.Type == int(schema.Score) || len(s.IDs) > 200 {
			out.Logits[0] = 50
		}
		return out
	})
	got, err := DecideBatch[verdict](t.Context(), agent, []string{longText, "unclear"}, WithMinConfidence(0.9))
	abstained, ok := errors.AsType[*AbstainedError](err)
	if !ok || abstained.State != 1 || !slices.Equal(abstained.Properties, []string{"Required"}) {
		t.Fatal(err)
	}
	if got[0].Optional == nil || *got[0].Optional || got[1] != (verdict{Level: 3}) {
		t.Errorf("%+v", got)
	}
}

func TestPlainQuestionsDecideToLabelsLevelsAndBooleans(t *testing.T) {
	agent := loadTiny(t, Exact)
	script(agent, func(s engine.Sequence, p Precision) engine.Result {
		out := undecided(s, p)
		out.Logits[len(out.Logits)-1] = 3
		return out
	})
	for want, gate := range map[string]Thresholds{
		`{"team": "sales", "urgency": 2, "human": true}`: nil,
		`{"team": "sales", "urgency": 2, "human": null}`: {"noul:2": 1},
	} {
		if got := DecisionOf(must(agent.Predict(t.Context(), "x", ticketQuestions, WithThresholds(gate)))).Values.String(); got != want {
			t.Errorf("got %s; want %s", got, want)
		}
	}
}
