package main

import (
	"encoding/csv"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func read(path string) string { return string(must(os.ReadFile(path))) }

func write(path, text string) { must(0, os.WriteFile(path, []byte(text), 0o600)) }

func TestEveryCommandAndFlagIsInTheManual(t *testing.T) {
	manual := read("../../docs/cli.md")
	for _, cmd := range newRoot().Commands() {
		for _, name := range append(regexp.MustCompile(`--[a-z-]+`).FindAllString(cmd.Flags().FlagUsages(), -1), "`"+cmd.Name()) {
			if !strings.Contains(manual, name) {
				t.Errorf("the manual lacks %s", name)
			}
		}
	}
}

func TestExamplesInTheManualAndTheHelpRun(t *testing.T) {
	s := newSession(t)
	text, schema := read("../../docs/cli.md"), read(ticketSchema)
	t.Chdir(t.TempDir())
	must(0, os.Mkdir("examples", 0o700))
	write("examples/ticket.schema.json", schema)
	for _, file := range regexp.MustCompile("`(\\w+\\.\\w+)`.*:\n\n```\\w+\n([^`]*)```").FindAllStringSubmatch(text, -1) {
		write(file[1], file[2])
	}
	for _, cmd := range newRoot().Commands() {
		text += "\n" + cmd.Example
	}
	ran := 0
	for _, example := range regexp.MustCompile(`(?m)^ +laya ((?:decide|predict|route|schema) [^<>\n]*[^<>\n-])$`).FindAllStringSubmatch(text, -1) {
		words := csv.NewReader(strings.NewReader(example[1]))
		words.Comma = ' '
		args := must(words.Read())
		if slices.Contains(args, "auto") {
			args = append(args, routed...)
		} else if args[0] == "decide" || args[0] == "predict" {
			args = append(args, "--model", tiny, "--precision", "exact")
		}
		if o := s.run("", args...); o.status != 0 || o.out == "" && !strings.Contains(o.errOut, "2 rows are in") {
			t.Errorf("laya %s: %+v", example[1], o)
		}
		ran++
	}
	if ran < 12 {
		t.Errorf("only %d examples were found", ran)
	}
}

func TestCompletionOffersValuesAndFileTypes(t *testing.T) {
	s := newSession(t)
	for flag, want := range map[string]string{
		"--preset": "^triage\t.*\nemail\t", "--model": "^auto\nenglish\n", "--precision": "^fast\nexact\n:4", "--input": "(?s)^csv\n.*:8",
	} {
		s.expect(s.run("", "__complete", "decide", flag, ""), 0, want, "")
	}
	s.expect(s.run("", "__complete", "decide", "--model", "./"), 0, "^:16", "")
}
