package laya

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/layago/laya-go/engine"
)

func lastOption(s engine.Sequence, p Precision) engine.Result {
	out := undecided(s, p)
	out.Logits[len(out.Logits)-1] = 9
	return out
}

func TestStructFromACutStateComesWithAnErrorInEveryForm(t *testing.T) {
	agent, texts := loadTiny(t, Exact), []string{"Hi.", longText}
	script(agent, lastOption)
	check := func(form string, value spamVerdict, err error, state int) {
		if cut, ok := errors.AsType[*CutError](err); !ok || !value.Spam || cut.State != state || !slices.Equal(cut.Truncated, []string{"Spam"}) {
			t.Errorf("%s gave %+v, %v", form, value, err)
		}
	}
	one, err := Decide[spamVerdict](t.Context(), agent, longText)
	check("one", one, err, 0)
	batch, err := DecideBatch[spamVerdict](t.Context(), agent, texts)
	check("a batch", batch[1], err, 1)
	for value, err := range DecideStream[spamVerdict](t.Context(), agent, slices.Values(texts[1:])) {
		check("a stream", value, err, 0)
	}
	for _, remedy := range []CallOption{AllowCuts(), WithWindows(Windows{}), WithMaxLen(2000)} {
		must(DecideBatch[spamVerdict](t.Context(), agent, texts, remedy))
	}
}

type desk string

func (desk) EnumValues() (desks []desk) {
	for i := range 30 {
		desks = append(desks, desk(fmt.Sprint("send this to desk ", i)))
	}
	return desks
}

func TestStructFromOptionsThatReadAlikeComesWithAnError(t *testing.T) {
	type routed struct{ Desk desk }
	agent := loadTiny(t, Exact)
	_, err := Decide[routed](t.Context(), agent, "Hi.")
	if cut, ok := errors.AsType[*CutError](err); !ok || cut.Truncated != nil || !strings.Contains(err.Error(), `only 1 of the 30 options of "Desk"`) {
		t.Error(err)
	}
	must(Decide[routed](t.Context(), agent, "Hi.", WithTournament(Tournament{GroupSize: 4})))
}

func TestCutsInATournamentsRoundsAreReportedThoughTheFinalHasNone(t *testing.T) {
	agent, labels := loadTiny(t, Exact), numberedLabels(32)
	labels[0], labels[1] = longText[:99]+"1", longText[:99]+"2"
	script(agent, lastOption)
	r := must(agent.Predict(t.Context(), longText[:200], Questions{Choice("q", "?", labels...)}, WithTournament(Tournament{}), WithMaxLen(90)))
	if r.Usage.Truncated() || r.Usage.Collapsed != nil || !r.Truncated() || len(r.Collapsed()) != 1 {
		t.Errorf("%+v after %+v", r.Usage, r.Tournament[0].Usage)
	}
}

func TestWindowsThatFillTheirRoomLoseNoToken(t *testing.T) {
	agent := loadTiny(t, Exact)
	script(agent, undecided)
	for maxLen := 70; maxLen < 80; maxLen++ {
		// A window that ends within a character has more tokens once it is a text of its own.
		result := must(agent.Predict(t.Context(), strings.Repeat("🧬 请给我退款", 20), ticketQuestions[2:], WithWindows(Windows{}), WithMaxLen(maxLen)))
		if result.Truncated() || result.Usage.Windows < 2 {
			t.Errorf("max_len %d: %+v", maxLen, result.Usage)
		}
	}
}
