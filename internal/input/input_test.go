package input

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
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

func TestFilesThatAreNotLinesAreRefusedWhole(t *testing.T) {
	const spread, binary = "stopped: line 1 starts JSON that is spread over several lines", "stopped: line 1 holds a NUL byte"
	for text, want := range map[string]string{
		"[\n  \"a\",\n  \"b\"\n]":           spread,
		"{\r\n    \"text\":  \"a\"\r\n}":    spread,
		"[{\n\"text\": \"a\"}]":             spread,
		"[{\"a\": 1},\n {\"a\": 2}]":        spread,
		"PK\x03\x04\x14\x00\nsome text":     binary,
		"\x1f\x8b\x08\x00\nsome text":       binary,
		"a\x00\n\x00b\x00":                  binary,
		"\x00a\x00\n\x00b":                  binary,
		"\xff\xfe\x00\x00a\x00\x00\x00":     binary,
		"[\"Hi\"] she wrote,\n[urgent] Bye": `["Hi"] she wrote,|[urgent] Bye`,
	} {
		if got := describe(text, Options{}); !strings.HasPrefix(got, want) {
			t.Errorf("%q gave %q; want %q", text, got, want)
		}
	}
}

func TestAnArrayOnOneLineIsDoubtedUnlessItIsAConversation(t *testing.T) {
	for text, want := range map[string]bool{`[{"text": "a"}, {"text": "b"}]`: true, `["a", "b"]`: true, `[{"role": "user"}, {"role": "assistant"}]`: false} {
		if reader, err := Open(strings.NewReader(text), Options{}); err != nil || strings.Contains(reader.Warning, "read as one record") != want {
			t.Errorf("%s gave %+v, %v", text, reader, err)
		}
	}
}

func TestLinesAreTheSameHoweverTheBytesArrive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("ab\r\n\x00"))).Draw(t, "text")
		var got, want []string
		for i, line := range regexp.MustCompile("\r\n|\r|\n").Split(text, -1) {
			if strings.Contains(line, "\x00") {
				want = append(want, fmt.Sprint(i+1, "", errNUL))
			} else if line != "" {
				want = append(want, fmt.Sprint(i+1, line, nil))
			}
		}
		for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			got = nil
			for line := range Lines(r) {
				got = append(got, fmt.Sprint(line.Number, string(line.Text), line.Err))
			}
			if !slices.Equal(got, want) {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	})
}
