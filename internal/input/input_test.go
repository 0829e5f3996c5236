package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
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
		for s := range States(strings.NewReader(text), Auto) {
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

func TestWorkOverlapsWithinItsBoundAndComesOutInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const lines, inFlight = 100, 8
		started := make(chan struct{}, lines)
		var emitted []int
		err := InOrder(t.Context(), Lines(strings.NewReader(strings.Repeat("x\n", lines))), inFlight,
			func(_ context.Context, line Line) int {
				started <- struct{}{}
				time.Sleep(time.Duration(lines-line.Number) * time.Second) // on the test's false clock
				return line.Number
			},
			func(number int) error {
				if ahead := len(started) - len(emitted); ahead > inFlight+1 || number == 1 && ahead < inFlight {
					t.Errorf("%d lines were in flight at line %d", ahead, number)
				}
				emitted = append(emitted, number)
				return nil
			})
		if err != nil || len(emitted) != lines || !slices.IsSorted(emitted) {
			t.Fatal(emitted, err)
		}
	})
}

func TestReadFailureComesAfterTheLinesBeforeIt(t *testing.T) {
	broken, emitted := errors.New("broken"), 0
	r := io.MultiReader(strings.NewReader("a\nb\nhalf"), iotest.ErrReader(broken))
	err := InOrder(t.Context(), Lines(r), 4, func(context.Context, Line) int { return 1 }, func(n int) error { emitted += n; return nil })
	if !errors.Is(err, broken) || emitted != 2 {
		t.Fatal(emitted, err)
	}
}

func TestCancellingDoesNotWaitForInput(t *testing.T) {
	r, w := io.Pipe()
	defer w.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := InOrder(ctx, Lines(r), 4, func(context.Context, Line) int { return 0 }, func(int) error { return nil })
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}
