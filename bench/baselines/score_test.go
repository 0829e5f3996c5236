package baselines

import (
	"os"
	"strings"
	"testing"

	"github.com/layago/laya-go/bench/workloads"
)

// A score counts the texts on which a library gives the reference's result. An error is a mismatch.
type score struct{ texts, matched, panics int }

// scoreOf also returns the cases that ran to their end, which alone can be timed.
func scoreOf[T any](cases []T, matches func(T) bool) (s score, survived []T) {
	for _, c := range cases {
		s.texts++
		func() {
			defer func() {
				if recover() != nil {
					s.panics++
				}
			}()
			if matches(c) {
				s.matched++
			}
			survived = append(survived, c)
		}()
	}
	return s, survived
}

func (s score) report(b *testing.B) {
	b.ReportMetric(float64(s.texts), "texts")
	b.ReportMetric(float64(s.matched), "matched")
	b.ReportMetric(float64(s.panics), "panics")
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
		return value
	}
}

func linesOf(text []byte) []string { return strings.Split(strings.TrimSpace(string(text)), "\n") }

func fileLines(tb testing.TB, path string) []string { return linesOf(must(os.ReadFile(path))(tb)) }

func requestLines(tb testing.TB) (lines []string) {
	for _, name := range workloads.Names() {
		for _, line := range must(workloads.Lines(name))(tb) {
			lines = append(lines, string(line))
		}
	}
	return lines
}

func TestAPanicIsCountedAndNotTimed(t *testing.T) {
	s, survived := scoreOf([]int{1, 0, 2}, func(n int) bool { return 2/n == 2 })
	if s != (score{texts: 3, matched: 1, panics: 1}) || len(survived) != 2 {
		t.Errorf("got %+v, and %v to time", s, survived)
	}
}
