package input

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestLinesKeepTheirNumbersWhateverTheEnding(t *testing.T) {
	for text, want := range map[string]string{
		"a\n\n  \nb":                           "1 a|4 b",
		"\xef\xbb\xbfa\r\n\r\nb\r\n":           "1 a|3 b",
		"a\r\rb\r":                             "1 a|3 b",
		"\xff\xfea\x00\r\x00\n\x00b\x00":       "1 a|2 b",
		"a\x00b\nc":                            "1 refused|2 c",
		strings.Repeat("x", 1+16<<20) + "\nok": "1 refused|2 ok",
	} {
		var got []string
		for line, err := range Lines(strings.NewReader(text)) {
			if err != nil {
				t.Fatal(err)
			}
			if line.Err != nil {
				line.Text = []byte("refused")
			}
			got = append(got, fmt.Sprintf("%d %.9s", line.Number, line.Text))
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%.20q gave %q; want %q", text, got, want)
		}
	}
}

func TestFirstLineDecidesTheFormatOfAll(t *testing.T) {
	for text, want := range map[string]string{
		"hello\n{\"a\":1}":     `"hello"|"{\"a\":1}"`,
		"[urgent] help\n42":    `"[urgent] help"|"42"`,
		" 42 \nnull":           `"42"|"null"`,
		"{\"a\":1}\nhello":     `{"a": 1}|refused`,
		"{\"a\":\n\"a\\tb\"\n": `refused|"a\tb"`,
	} {
		var got []string
		reader, err := Open(strings.NewReader(text), Options{})
		if err != nil {
			t.Fatal(err)
		}
		for s := range reader.All() {
			if s.Err != nil {
				got = append(got, "refused")
			} else {
				got = append(got, s.Value.Dumps())
			}
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q gave %q; want %q", text, got, want)
		}
	}
}

func TestReadFailureComesAfterTheRecordsBeforeIt(t *testing.T) {
	broken := errors.New("broken")
	for _, format := range []Format{Plain, JSONLines, CSV} {
		reader, err := Open(io.MultiReader(strings.NewReader(strings.Repeat("\"a\"\n", 100)+"half"), iotest.ErrReader(broken)), Options{Format: format})
		if err != nil {
			t.Fatal(err)
		}
		records := 0
		for _, err = range reader.All() {
			if err == nil {
				records++
			}
		}
		if !errors.Is(err, broken) || records != 100 && (format != CSV || records != 99) {
			t.Error(format, records, err)
		}
	}
}
