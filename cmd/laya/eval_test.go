package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/layago/laya-go/internal/testenv"
)

func (s session) labelled(command, rows string, args ...string) outcome {
	return s.run(rows, append([]string{command, "--model", tiny, "--precision", "exact", "--schema", ticketSchema, "--input", "-", "--column", "text"}, args...)...)
}

func TestEvalFailsOnARegressionAndRefusesUnlikeRuns(t *testing.T) {
	s := newSession(t)
	rows, saved := read(testenv.Testdata("calibration", "rows.csv")), testenv.Testdata("calibration", "report1.json")
	s.expect(s.labelled("eval", rows, "--baseline", saved, "--slice", "channel"), 0, `channel=chat +6 `, "no regression")
	s.expect(s.labelled("eval", strings.Replace(rows, "billing", "sales", 1), "--baseline", saved), 1, "^$", "other texts or labels")
	s.expect(s.labelled("eval", rows, "--baseline", saved, "--min-confidence", ".5"), 1, "", "only one of the runs")
	s.expect(s.labelled("eval", rows, "--baseline", saved, "--json", saved), 1, "^$", "would be overwritten")
	better := filepath.Join(t.TempDir(), "better.json")
	write(better, strings.Replace(read(saved), `"accuracy": 0.`, `"accuracy": 0.99`, 1))
	s.expect(s.labelled("eval", rows, "--baseline", better), 1, "REGRESSED", `accuracy of "all" regressed`)
	s.expect(s.labelled("eval", rows, "--baseline", better, "--tolerance", "accuracy=1"), 0, "", "no regression")
}

func TestDecideTakesTheThresholdsThatCalibrateFits(t *testing.T) {
	s := newSession(t)
	file, rows := filepath.Join(t.TempDir(), "calibration.json"), "text,department,urgency,needs_human\n"
	for i := range 12 {
		rows += fmt.Sprintf("text %d,sales,%d,no\n", i, i%3)
	}
	o := s.labelled("calibrate", rows, "--output", file)
	s.expect(o, 0, `(?s)all, before.*needs 50 answers.*field:urgency +never .*it takes 59`, "--min-confidence fitted")
	_, printed, _ := strings.Cut(o.errOut, `"min_confidence": `)
	for _, thresholds := range []string{"fitted", printed} {
		s.expect(s.decide("", "--calibration", file, "--min-confidence", thresholds, "x"), 0, `null, "urgency": null, "needs_human": null`, "^$")
	}
	s.expect(s.decide("", "--min-confidence", "fitted", "x"), 1, "^$", "needs one --calibration")
}

func TestUsersTextStaysTextInReports(t *testing.T) {
	s := newSession(t)
	page, text := filepath.Join(t.TempDir(), "report.html"), "<script>\x1b[2J"
	rows := fmt.Sprintf("text,department,urgency,needs_human,group\n%s,sales,0,no,%[1]s\n%[1]s,billing,1,yes,%[1]s\n", text)
	s.expect(s.labelled("eval", rows, "--slice", "group", "--html", page), 0, `^[^\x1b]*<script>\\x1b\[2J[^\x1b]*$`, "")
	if html := read(page); strings.Contains(html, "<script") || strings.Contains(html, "ZgotmplZ") || !strings.Contains(html, "&lt;script&gt;") {
		t.Error(html)
	}
}
