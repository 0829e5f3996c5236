package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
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

func TestDecideAndEvalTakeTheThresholdsThatCalibrateFits(t *testing.T) {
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
		s.expect(s.labelled("eval", rows, "--calibration", file, "--min-confidence", thresholds, "--json", "-"), 0, `"coverage": 0,`, "^$")
	}
	s.expect(s.decide("", "--min-confidence", "fitted", "x"), 1, "^$", "needs one --calibration")
	s.expect(s.labelled("eval", rows, "--min-confidence", `{"field:team": 0.5}`), 1, "^$", `no row has a label for "team"`)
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

// Rows labelled with what decide answers must all be right, and with the next option all wrong.
func TestEvalScoresWhatDecideAnswersUnderARouterAndATournament(t *testing.T) {
	s := newSession(t)
	labels := make([]string, 40)
	for i := range labels {
		labels[i] = fmt.Sprint("k", i)
	}
	questions := filepath.Join(t.TempDir(), "questions.json")
	write(questions, fmt.Sprintf(`{"q": {"type": "choice", "instructions": "Which?", "criteria": %s}}`, must(json.Marshal(labels))))
	flags := append([]string{"-q", questions, "-i", "-", "--tournament"}, routed...)
	for shift, accuracy := range []string{"1.0000", "0.0000"} {
		rows := "text,q\n"
		for _, text := range []string{"I would like my money back.", "Привет. Как дела?"} {
			var values struct{ Q string }
			must(0, json.Unmarshal([]byte(s.run(text, append([]string{"decide"}, flags...)...).out), &values))
			rows += text + "," + labels[(slices.Index(labels, values.Q)+shift)%len(labels)] + "\n"
		}
		s.expect(s.run(rows, append([]string{"eval"}, flags...)...), 0, fmt.Sprintf(`model=english +1 +%s .*\n +model=multilingual +1 +%[1]s `, accuracy), "")
	}
	s.expect(s.run("text,q\nx,k1\n", "eval", "-q", questions, "-i", "-", "-m", tiny, "--precision", "exact"), 0, `options of "q" were cut until some read the same`, "")
}
