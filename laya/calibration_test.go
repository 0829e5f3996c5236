package laya

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/internal/testenv"
)

func calibrationFixture(name string) *Calibration {
	return must(ReadCalibration(testenv.Testdata("calibration", name)))
}

func TestPythonsFileAndOursGiveTheAnswersThatTheyGiveInPython(t *testing.T) {
	recording := must(pyjson.Parse(must(os.ReadFile(testenv.Testdata("calibration", "recording.json")))))
	for _, name := range []string{"python.json", "version1.json"} {
		agent := load(t, testenv.Testdata("english"), WithPrecision(Exact), WithCalibration(calibrationFixture(name)))
		result := must(agent.Do(t.Context(), must(ParseRequest([]byte(recording.Get("request").Dumps())))))[0]
		if m := mismatch(name, must(pyjson.Parse(must(result.MarshalJSON()))), recording.Get("results").Get(name)); m != "" || agent.Warnings() != nil {
			t.Error(m, agent.Warnings())
		}
	}
}

func TestCalibrationIsOnlyForTheWeightsItWasFittedOn(t *testing.T) {
	other := testenv.Testdata("multilingual")
	if _, err := Load(t.Context(), other, WithCalibration(calibrationFixture("version1.json"))); err == nil || !strings.Contains(err.Error(), "other weights") {
		t.Error(err)
	}
	fromPython := calibrationFixture("python.json")
	if _, err := Load(t.Context(), other, WithCalibration(fromPython)); err == nil || !strings.Contains(err.Error(), "configuration is not this model's") {
		t.Error(err)
	}
	fromPython.config = pyjson.Value{} // as the message advises
	load(t, other, WithPrecision(Exact), WithCalibration(fromPython))
}

func TestRouterGivesEachModelItsCalibrationAndEachLanguageItsTemperatures(t *testing.T) {
	models := map[string]string{"english": testenv.Testdata("english"), "multilingual": testenv.Testdata("multilingual")}
	c := must(load(t, models["multilingual"], WithPrecision(Exact)).Calibration())
	c.Temperatures = Temperatures{ByType: [3]float64{3, 3, 3}}
	c.ByLanguage = map[string]Temperatures{"de": {ByType: [3]float64{4, 4, 4}}}
	router := must(NewRouter(RouterConfig{Models: models}, WithPrecision(Exact), WithCalibration(c)))
	defer router.Close()
	states := []any{"Ich habe die Rechnung nicht bekommen und das ist nicht gut.", "Привет, как дела?", "I was charged twice for the same order."}
	for i, result := range must(router.PredictBatch(t.Context(), states, ticketQuestions[2:])) {
		if got, want := result.Answers[0].Temperature, []float64{4, 3, 2}[i]; got != want {
			t.Errorf("%q has the temperature %v; want %v", states[i], got, want)
		}
	}
}

func TestLogitsReadAgainGiveTheSameAnswer(t *testing.T) {
	c, q := calibrationFixture("python.json"), Choice("q", "Which?", "a", "b", "c")
	q.Order = []int{2, 0, 1}
	logits := must(loadTiny(t, Exact).Predict(t.Context(), "text", Questions{q})).Answers[0].Logits
	want := must(load(t, testenv.Testdata("english"), WithPrecision(Exact), WithCalibration(c)).Predict(t.Context(), "text", Questions{q})).Answers[0]
	if want.ActProbability = 0; !reflect.DeepEqual(c.Answer(q, logits, ""), want) {
		t.Errorf("got %+v; want %+v", c.Answer(q, logits, ""), want)
	}
}

func TestFieldsThresholdWinsAndMustNameAQuestion(t *testing.T) {
	var gate Thresholds
	must(0, gate.UnmarshalJSON([]byte(`{"field:lone": "never", "choice:2": 1}`)))
	agent, questions := loadTiny(t, Exact), Questions{Choice("lone", "?", "a"), Choice("other", "?", "a")}
	if answers := must(agent.Predict(t.Context(), "x", questions, WithThresholds(gate))).Answers; !answers[0].LowConfidence || answers[1].LowConfidence {
		t.Errorf("%+v", answers)
	}
	if _, err := agent.Predict(t.Context(), "x", questions[1:], WithThresholds(gate)); !IsRefusal(err) {
		t.Error(err)
	}
}

func TestBadCalibrationsAreRefusedByCause(t *testing.T) {
	const start = `{"temperature": [1, 1, 1], `
	for text, want := range map[string]string{
		`[]`: "must be an object", `{}`: "not a calibration", start + `"version": 3}`: "version 3", start + `"laya_go": {"version": 2}}`: "version 2",
		start + `"binningMap": {}}`: "binning_map", start + `"binning_map": {"noul:2": {"bins": 2, "values": [1]}}}`: "as many",
		start + `"binning_map": {"noul:2": {"bins": 1, "values": [NaN]}}}`: "from 0 to 1", start + `"laya_go": {"min_confidence": 7}}`: "from 0 to 1",
	} {
		if err := new(Calibration).UnmarshalJSON([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", text, err)
		}
	}
}
