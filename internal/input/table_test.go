package input

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// describe gives each record's state, or its line and what is wrong with it.
func describe(text string, o Options) string {
	reader, err := Open(strings.NewReader(text), o)
	if err != nil {
		return "stopped: " + err.Error()
	}
	var parts []string
	for r, err := range reader.All() {
		switch {
		case err != nil:
			parts = append(parts, "failed: "+err.Error())
		case r.Err != nil:
			parts = append(parts, fmt.Sprintf("%d refused: %.32s", r.Line, r.Err))
		case r.Warning != "":
			parts = append(parts, fmt.Sprintf("%d doubted: %.32s", r.Line, r.Warning))
		default:
			parts = append(parts, r.State.Text())
		}
	}
	return strings.Join(parts, "|")
}

func TestTablesAsPeopleSaveThemGiveTheCleanResult(t *testing.T) {
	for name, text := range map[string]string{
		"clean":           "id,text\n1,\"Hi, you\"\n2,\"a\nb\"\n",
		"semicolons":      "id;text\n1;Hi, you\n2;\"a\nb\"",
		"tabs":            "id\ttext\n1\tHi, you\n2\t\"a\nb\"\n",
		"sep line":        "sep=~\nid~text\n1~Hi, you\n2~\"a\nb\"\n",
		"mark and CRLF":   "\ufeffid,text\r\n1,\"Hi, you\"\r\n2,\"a\r\nb\"\r\n",
		"CR":              "id,text\r1,\"Hi, you\"\r2,\"a\rb\"\r",
		"empty rows":      "\n,\nid,text\n,\n1,\"Hi, you\"\n\n\"\",\n2,\"a\nb\"\n,\n",
		"title":           "Tickets\n\nid,text\n1,\"Hi, you\"\n2,\"a\nb\"\n",
		"padded title":    "Text,\n,\nid,text\n1,\"Hi, you\"\n2,\"a\nb\"\n",
		"empty columns":   "id,text,,\n1,\"Hi, you\",,\n2,\"a\nb\",,\n",
		"padding":         " id , text \n1 , \"Hi, you\" \n2, \"a\nb\"\n",
		"two files":       "id,text\n1,\"Hi, you\"\n\ufeffid,text\n2,\"a\nb\"\n",
		"PowerShell":      "#TYPE System.Management.Automation.PSCustomObject\r\n\"id\",\"text\"\r\n\"1\",\"Hi, you\"\r\n\"2\",\"a\r\nb\"\r\n",
		"Ctrl-Z":          "id,text\r\n1,\"Hi, you\"\r\n2,\"a\nb\"\r\n\x1a",
		"all quoted":      "\"id\",\"text\"\n\"1\",\"Hi, you\"\n\"2\",\"a\nb\"\n",
		"title and comma": "Tickets, March\nid;text\n1;Hi, you\n2;\"a\nb\"\n",
	} {
		for column, want := range map[string]string{"TEXT": "Hi, you|a\nb", "": `{"id": "1", "text": "Hi, you"}|{"id": "2", "text": "a\nb"}`} {
			if got := describe(text, Options{Format: CSV, Column: column}); got != want {
				t.Errorf("%s, column %q: %s", name, column, got)
			}
		}
	}
}

func TestFaultsInATableAreNamedAndCostOnlyTheirRow(t *testing.T) {
	const stray = "refused: a quote opens a cell that is not"
	for text, want := range map[string]string{
		"id,text\n1,\"open\n2,b\n3,c\n":        "2 " + stray + "|b|c",
		"id,text\n1,\"open\n2,\"b, c\"\n3,d\n": "2 " + stray + "|b, c|d",
		"id,text\n1,\"open\n2,b\n3,5\"\n4,d\n": "2 doubted: quotes join the lines up to 4 in|d",
		"id,text\n1,\"Bye\nthanks, Al\"\n":     "Bye\nthanks, Al",
		"id,text\n1,\"Hi\" she said\n2,5\" x":  "\"Hi\" she said|5\" x",
		"id,text\n1,a,b\n2,c\n":                "2 refused: the row has 3 cells, but the hea|c",
		"id,text\n1,\n2,c\n":                   "2 refused: column \"text\" is empty|c",
		"text,id\na\nc,2\n":                    "2 doubted: the row has only 1 of the 2 cell|c",
		"id,text\n1,caf\xe9\n2,c\n":            "2 refused: the row is not valid UTF-8; save|c",
		"text\nHi, you\nBye, now\n":            "Hi, you|Bye, now",
		"Text,text\na,b\n":                     "b",
		"text,text\na,b\n":                     `stopped: line 1: columns 1 and 2 are both named "text"; rename one`,
		"id,body\n1,b\n":                       `stopped: line 1: there is no column "text" among ["id" "body"]`,
		"id,text\n":                            "",
		"":                                     "",
		`{"Text": "a"}` + "\n{}\n[]\n":         "a|2 refused: there is no column \"text\" among |3 refused: the line is an array, not an obj",
	} {
		if got := describe(text, Options{Column: "text"}); got != want {
			t.Errorf("%q gave %q; want %q", text, got, want)
		}
	}
}

func TestAmbiguousTablesAreRefusedUntilAnOptionSettlesThem(t *testing.T) {
	for _, c := range []struct {
		text, cause string
		fix         Options
		want        string
	}{
		{"a,b;c\nx,y;z\n", "--delimiter", Options{Delimiter: ";"}, `{"a,b": "x,y", "c": "z"}`},
		{"By,me\na,b,c\nx,y,z\n", "--header-line", Options{HeaderLine: 2}, `{"a": "x", "b": "y", "c": "z"}`},
		{"text\nHi, you\nBye, now\n", "--header-line", Options{HeaderLine: 1}, `{"text": "Hi, you"}|{"text": "Bye, now"}`},
		{"7,a\n8,b\n", "add a header", Options{HeaderLine: 1}, `{"7": "8", "a": "b"}`},
	} {
		if got := describe(c.text, Options{Format: CSV}); !strings.HasPrefix(got, "stopped") || !strings.Contains(got, c.cause) {
			t.Errorf("%q gave %s", c.text, got)
		}
		if got := describe(c.text, c.fix); got != c.want {
			t.Errorf("%q with %+v gave %s", c.text, c.fix, got)
		}
	}
}

func TestRepeatedAndBlankNamesLoseNoCell(t *testing.T) {
	if got, want := describe(",a,a\nx,y,z\n", Options{Format: CSV}), `{"(column 1)": "x", "a": "y", "a (column 3)": "z"}`; got != want {
		t.Fatal(got)
	}
}

func TestWhatEncodingCSVWritesIsReadBack(t *testing.T) {
	cell := rapid.StringOfN(rapid.RuneFrom([]rune("ab é\",;\t|\n")), 0, 8, -1)
	rapid.Check(t, func(t *rapid.T) {
		header := []string{"id", "text", "more"}
		rows := rapid.SliceOfN(rapid.SliceOfN(cell, 3, 3), 0, 8).Draw(t, "rows")
		var file bytes.Buffer
		w := csv.NewWriter(&file)
		w.Comma, w.UseCRLF = rapid.SampledFrom([]rune(",;\t")).Draw(t, "delimiter"), rapid.Bool().Draw(t, "CRLF")
		if err := w.WriteAll(append([][]string{header}, rows...)); err != nil {
			t.Fatal(err)
		}
		reader, err := Open(&file, Options{Format: CSV, Column: rapid.SampledFrom([]string{"", "text"}).Draw(t, "column")})
		if err != nil {
			t.Fatal(err)
		}
		var got [][]string
		for r := range reader.All() {
			got = append(got, r.Cells)
		}
		rows = slices.DeleteFunc(rows, func(cells []string) bool { return isBlank(strings.Join(cells, "")) })
		if !slices.Equal(reader.Columns, header) || !slices.EqualFunc(got, rows, slices.Equal) {
			t.Fatalf("got %q under %q", got, reader.Columns)
		}
	})
}

func FuzzRecords(f *testing.F) {
	f.Add("T\nsep=;\na,b\n1,\"x\n2,\"y\"\"\"\n", "b", true)
	f.Add("{\"a\": 1}\n[", "", false)
	f.Fuzz(func(t *testing.T, text, column string, isTable bool) {
		o := Options{Column: column}
		if isTable {
			o.Format = CSV
		}
		reader, err := Open(strings.NewReader(text), o)
		if err != nil {
			return
		}
		last := 0
		for r, err := range reader.All() {
			if err != nil || r.Line <= last || len(r.Cells) != len(reader.Columns) || r.Err == nil && !r.State.Exists() {
				t.Fatalf("%+v after line %d: %v", r, last, err)
			}
			last = r.Line
		}
	})
}

func TestTabsWinInTSV(t *testing.T) {
	if got := describe("a,b,c\td\nw,x,y\tz\n", Options{Format: TSV}); got != `{"a,b,c": "w,x,y", "d": "z"}` {
		t.Fatal(got)
	}
}

func TestACellInQuotesIsHeldToItsLimits(t *testing.T) {
	cell := func(line string, n int) string { return "text,id\n\"" + strings.Repeat(line+"\n", n-1) + "a\",1\n" }
	long := strings.Repeat("a", 1<<20)
	for _, c := range []struct {
		text    string
		refused bool
	}{{cell("a", maxRowLines), false}, {cell("a", maxRowLines+1), true}, {cell(long, 16), false}, {cell(long, 20), true}} {
		reader, err := Open(strings.NewReader(c.text), Options{Column: "text"})
		if err != nil {
			t.Fatal(err)
		}
		if first, err := reader.next(); err != nil || errors.Is(first.Err, errLongRow) != c.refused || !c.refused && first.Err != nil {
			t.Errorf("a row of %d bytes gave %v, %v", len(c.text), first.Err, err)
		}
	}
}
