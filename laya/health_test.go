package laya

import (
	"context"
	"errors"
	"testing"

	"github.com/layago/laya-go/engine"
	"github.com/layago/laya-go/internal/fault"
)

// failing is an engine whose every call ends with one error.
type failing struct {
	runner
	err error
}

func (f failing) Run(context.Context, []engine.Sequence, Precision) ([]engine.Result, error) {
	return nil, f.err
}

func TestOnlyAFailedReadOfTheWeightsOrClosingMarksAModelUnfit(t *testing.T) {
	router, _ := tinyRouter(t, RouterConfig{})
	agent := loadTiny(t, Exact)
	succeed(t, router.Attach("english", agent))
	for _, c := range []struct{ cause, want error }{{context.Canceled, nil}, {errors.New("passing"), nil}, {fault.ErrCutShort, fault.ErrCutShort}} {
		agent.engine = failing{agent.engine, c.cause}
		if _, err := router.Predict(t.Context(), inEnglish, routedQuestions); !errors.Is(err, c.cause) || !errors.Is(router.Err(), c.want) {
			t.Errorf("%v gave %v, and then %v", c.cause, err, router.Err())
		}
	}
	if succeed(t, agent.Close()); !errors.Is(agent.Err(), ErrClosed) {
		t.Error(agent.Err())
	}
}
