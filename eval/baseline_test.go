package eval

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/layago/laya-go/internal/testenv"
)

func TestAnEditedReportIsRefusedWithThePlaceAndCause(t *testing.T) {
	const start = `{"format": "` + ReportFormat + "\",\n"
	for text, want := range map[string]string{
		`[]`:                    `its "format" is null`,
		`{"format": "other/2"}`: `its "format" is "other/2"`,
		start + `}`:             "line 2, column 1: expected a key in double quotes, found '}'; remove the comma",
		start + `"rows": NaN}`:  "invalid JSON at line 2",
		start + `"rows": 4.0}`:  "rows cannot be the number 4.0",
		start + `"overall": {"metrics": {"accuracy": "0.5"}}}`: `the metric "accuracy" is "0.5", not a number`,
	} {
		if _, err := ParseReport([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v; want %s", text, err, want)
		}
	}
}

func FuzzParseReport(f *testing.F) {
	saved := must(os.ReadFile(testenv.Testdata("calibration", "report1.json")))
	original := must(ParseReport(saved))
	var compact bytes.Buffer
	if err := json.Compact(&compact, saved); err != nil {
		f.Fatal(err)
	}
	f.Add(compact.Bytes())
	f.Add([]byte(`{"format": "` + ReportFormat + `", "overall": {"metrics": {"accuracy": 1}}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		baseline, err := ParseReport(data)
		if err != nil {
			return
		}
		if _, err := ParseReport(must(json.Marshal(baseline))); err != nil {
			t.Errorf("it cannot be saved and read again: %v", err)
		}
		changes, _ := original.Compare(baseline, nil) // it may refuse
		for _, c := range changes {
			if c.Regressed && math.Abs(c.Value-c.Baseline) <= DefaultTolerance {
				t.Errorf("%+v", c)
			}
		}
	})
}
