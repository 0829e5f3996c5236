package schema

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/internal/testenv"
)

func TestSchemasCompileAsUpstreamCompilesThem(t *testing.T) {
	data, err := os.ReadFile(testenv.Shared(t, "vectors", "schemas.jsonl"))
	if err != nil || len(data) == 0 {
		t.Fatal("no vectors: ", err)
	}
	for line := range bytes.Lines(data) {
		vector, err := pyjson.Parse(line)
		if err != nil {
			t.Fatal(err)
		}
		text := vector.Get("schema").Dumps()
		s, err := Parse([]byte(text))
		if path, refused := vector.Get("refused").AsString(); refused {
			if e, ok := errors.AsType[*Error](err); !ok || !strings.HasPrefix(e.Path, path) {
				t.Errorf("%s gave %v; want a refusal at %q", text, err, path)
			}
			continue
		}
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got, _ := s.Questions().MarshalJSON(); string(got) != vector.Get("questions").Dumps() {
			t.Errorf("%s gave %s; want %s", text, got, vector.Get("questions").Dumps())
		}
	}
}

func withProperty(property string) []byte {
	return []byte(`{"properties": {"name": ` + property + `},
		"$defs": {"Level": {"enum": ["low", "high"], "description": "A level"}, "Page<a/b>": {"type": "boolean"}, "Loop": {"$ref": "#/$defs/Loop"}}}`)
}

// documentedRows returns the cells of the table under a heading of the manual's page on schemas.
func documentedRows(t testing.TB, heading string) (rows [][]string) {
	page, err := os.ReadFile("../docs/schemas.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "## "+heading)
	section, _, _ = strings.Cut(section, "\n## ")
	for line := range strings.Lines(section) {
		if strings.HasPrefix(line, "| `") {
			cells := strings.Split(line, "|")[1:]
			for i := range cells {
				cells[i] = strings.Trim(cells[i], " `")
			}
			rows = append(rows, cells)
		}
	}
	if len(rows) == 0 {
		t.Fatalf("no table under %q", heading)
	}
	return rows
}

func TestDocumentedSchemasGiveTheirQuestionsAndValues(t *testing.T) {
	for _, row := range documentedRows(t, "Supported") {
		s, err := Parse(withProperty(row[0]))
		if err != nil {
			t.Errorf("%s: %v", row[0], err)
			continue
		}
		q := s.Questions()[0]
		var possible []string
		for pick := range q.OptionCount() {
			values, err := s.Values([]int{pick})
			if err != nil {
				t.Fatal(err)
			}
			possible = append(possible, strings.TrimSuffix(strings.TrimPrefix(values.String(), `{"name": `), "}"))
		}
		if got := []string{q.Type.String(), q.Instructions, "[" + strings.Join(possible, ", ") + "]"}; !slices.Equal(got, row[1:4]) {
			t.Errorf("%s gave %q; want %q", row[0], got, row[1:4])
		}
	}
}

func TestDocumentedRefusalsNameThePathAndTheCause(t *testing.T) {
	rows := append(documentedRows(t, "Refused"),
		[]string{`{"type": "integer", "minimum": -9223372036854775808, "maximum": 9223372036854775807}`, "limit of 10 levels"},
		[]string{`{"enum": [NaN]}`, "NaN"},
		[]string{`{"type": "boolean", "description": " "}`, "blank"},
		[]string{strings.Repeat(`{"allOf": [`, 40) + `{"type": "boolean"}` + strings.Repeat(`]}`, 40), "over 32 levels"},
	)
	for _, row := range rows {
		_, err := Parse(withProperty(row[0]))
		if e, ok := errors.AsType[*Error](err); !ok || e.Path != "properties.name" || !strings.Contains(e.Reason, row[1]) {
			t.Errorf("%s gave %v; want %q", row[0], err, row[1])
		}
	}
}

func TestValuesKeepOrderAndTellAbstainingFromANullValue(t *testing.T) {
	s, err := Parse([]byte(`{"properties": {"z": {"enum": ["a", null]}, "m": {"type": "boolean"}, "a": {"type": "integer", "minimum": 3, "maximum": 5}}}`))
	if err != nil {
		t.Fatal(err)
	}
	values, err := s.Values([]int{1, Abstain, 2})
	if err != nil || values.String() != `{"z": null, "m": null, "a": 5}` || !slices.Equal(values.Abstained, []string{"m"}) {
		t.Fatalf("%v, abstained %q, %v", values, values.Abstained, err)
	}
	for _, picks := range [][]int{{0, 0}, {0, 2, 0}, {-2, 0, 0}} {
		if _, err := s.Values(picks); err == nil {
			t.Errorf("picks %v were accepted", picks)
		}
	}
}

func TestControlCodesInANameAreQuotedInErrors(t *testing.T) {
	_, err := Parse([]byte(`{"properties": {"a\u001b[2J": {}}}`))
	if err == nil || !strings.HasPrefix(err.Error(), `"properties.a\x1b[2J": `) {
		t.Fatalf("%q", err)
	}
}

func TestWideUnionIsRefusedBeforeItsBranchesAreRead(t *testing.T) {
	_, err := Parse([]byte(`{"properties": {"p": {"enum": [1], "oneOf": [` + strings.Repeat(`{"const": 1}, `, 99) + `{"const": 2}]}}}`))
	if err == nil || !strings.Contains(err.Error(), "properties.p: 100 branches") {
		t.Fatal(err)
	}
}
