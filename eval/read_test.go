package eval

import (
	"slices"
	"strings"
	"testing"

	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/schema"
)

var ticket = must(schema.Parse([]byte(`{"properties": {"team": {"enum": ["sales", "billing desk", null]},
	"stars": {"type": "integer", "minimum": 1, "maximum": 5}, "needs_human": {"type": "boolean"}}}`)))

const header = "text,team,stars,needs_human\n"

func TestLabelsAreReadAsPeopleTypeThemAndStayOutOfTheState(t *testing.T) {
	for _, file := range []string{
		header + "Hi,billing desk,3,true",
		"\xef\xbb\xbfText;Team;Stars;Needs human\r\n Hi ; Billing_Desk;3.0;YES\r\n;;;\r\n",
		"#TYPE System.Management.Automation.PSCustomObject\r\n" + header + `"Hi","billing desk","3","True"`,
		`{"needs_human": 1, "stars": 3, "team": "BILLING  DESK", "text": "Hi"}`,
		"# a comment\n" + `{"state": "Hi", "expected": {"team": "billing desk", "stars": "3", "needs_human": "TRUE"}}`,
	} {
		rows, err := Read(strings.NewReader(file), ReadOptions{Schema: ticket})
		if err != nil || len(rows) != 1 || !slices.Equal(rows[0].Labels, []float64{1, 2, 1}) || must(laya.StateText(rows[0].State)) != "Hi" {
			t.Errorf("%q gave %+v, %v", file, rows, err)
		}
	}
}

func TestBadRowsAreRefusedWithTheirLine(t *testing.T) {
	for file, want := range map[string]string{
		"":                                     "no labelled rows",
		header:                                 "no labelled rows",
		header + "\nHi,legal,3,no":             `line 3: the label for "team": "legal" is not among`,
		header + "Hi,sales,0,no\nHi,sales,,no": "level from 1 to 5, or the name of one\n" + `line 3: the label for "stars" is missing`,
		header + "Hi,sales,1,maybe":            `line 2: the label for "needs_human": "maybe" is not true or false`,
		header + ",sales,1,no":                 `line 2: column "text" is empty`,
		"text,team\nHi,sales":                  `the header: the label for "stars": there is no column`,
		"id," + header + "a,Hi,sales,1,no":     "name it with --column",
		`{"state": "a", "expected": {"x": 1}}`: `line 1: "expected" names "x"`,
	} {
		if _, err := Read(strings.NewReader(file), ReadOptions{Schema: ticket}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v; want %s", file, err, want)
		}
	}
}

const pythonRow = `{"state": {"a": 1}, "questions": {"s": {"type": "score", "instructions": "?", "criteria": ["1", "2", "3"]},` +
	` "n": {"type": "noul", "instructions": "?"}}, "expected": {"s": 1.5}, "tags": ["x"], "language": "de"}`

func TestPythonsRowsAskOnlyWhatIsLabelled(t *testing.T) {
	row := must(Read(strings.NewReader(pythonRow), ReadOptions{}))[0]
	if len(row.Questions) != 1 || row.Labels[0] != 1.5 || row.Language != "de" || row.Slices["tag"][0] != "x" {
		t.Errorf("%+v", row)
	}
	if _, err := Read(strings.NewReader(strings.Replace(pythonRow, "1.5", `"1"`, 1)), ReadOptions{}); err == nil || !strings.Contains(err.Error(), "could be") {
		t.Errorf("a number that also names another level gave %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(header+"Hi,sales,1,no", true)
	f.Add(pythonRow, false)
	f.Fuzz(func(t *testing.T, file string, withSchema bool) {
		rows, _ := Read(strings.NewReader(file), ReadOptions{Schema: map[bool]*schema.Schema{true: ticket}[withSchema]})
		for _, row := range rows {
			if !row.isLabelled() {
				t.Fatalf("%+v", row)
			}
		}
	})
}
