package eval

import (
	"strings"
	"testing"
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
