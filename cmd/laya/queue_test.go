package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/layago/laya-go/internal/testenv"
)

const anyPort = "127.0.0.1:0"

var hostingNotice = regexp.MustCompile(`laya: hosting the queue at (\S+);.*\n`)

// Notices that come only on a slow machine are no difference.
var timedNotice = regexp.MustCompile(`(?m)^laya: (.* rows/s|no worker can|a worker has|waiting for the queue).*\n`)

func oneQuestionFile(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "questions.json")
	write(path, `{"q": {"type": "noul", "instructions": "Is it?"}}`)
	return path
}

func TestAQueueGivesALocalRunsOutputWarningsAndStatus(t *testing.T) {
	s := newSession(t)
	table := "id,text\n1,=Refund me.\n2,\n3,\"stray\n4," + strings.Repeat("On and on. ", 70) + "\n5,caf\xe9\n"
	rows := []string{"decide", "-q", oneQuestionFile(t), "-i", "-", "-c", "text"}
	requests := `{"states": ["a", [1e400, {"b": 1.0}]], ` + question + "}\n{oops\n" + `{"model": "multilingual", "state": "x", ` + question + "}"
	for _, c := range []struct {
		in   string
		args []string
	}{
		{table, slices.Concat(rows, []string{"--details", "--output-format", "csv", "--min-confidence", "0.6", "--tournament"})},
		{table, slices.Concat(rows, []string{"--details", "--long", "--calibration", testenv.Testdata("calibration", "python.json")})},
		{table, slices.Concat(rows, []string{"--output-format", "bars", "--refuse-truncation"})},
		{table, slices.Concat(rows, []string{"--max-len", "5"})},
		{"", []string{"decide", "--preset", "triage", "--details", "Refund me."}},
		{`{"text": "` + strings.Repeat("x ", 600_000) + `"}`, []string{"decide", "-s", ticketSchema, "-i", "-", "--output-format", "tsv"}},
		{requests, []string{"predict", "-i", "-", "--details"}},
	} {
		args := append(c.args, "--model", tiny, "--precision", "exact", "--threads", "1")
		want, got := s.run(c.in, args...), s.run(c.in, append(args, "--host-queue", anyPort)...)
		want.errOut = timedNotice.ReplaceAllString(want.errOut, "")
		got.errOut = timedNotice.ReplaceAllString(hostingNotice.ReplaceAllString(got.errOut, ""), "")
		if got != want || want.out == "" && !strings.Contains(want.errOut, "max_len=5") {
			t.Errorf("%q gave\n%d %.900s%s\nwant\n%d %.900s%s", c.args, got.status, got.out, got.errOut, want.status, want.out, want.errOut)
		}
	}
}

func TestQueueFlagsThatCannotWorkAreRefusedByName(t *testing.T) {
	s := newSession(t)
	dir := t.TempDir()
	for want, args := range map[string][]string{
		"--model auto cannot":       {"--host-queue", anyPort, "--model", "auto"},
		"--lang, --task":            {"--host-queue", anyPort, "--task", "english"},
		"--threads has no effect":   {"--host-queue", anyPort, "--submit-only", "--threads", "1"},
		"not both":                  {"--host-queue", anyPort, "--nats", anyPort},
		"--replicas is for":         {"--replicas", "3"},
		"--submit-only is for":      {"--submit-only"},
		"--lease are for":           {"--lease", "1s"},
		"address is empty":          {"--nats", ""},
		"lease must be at least":    {"--host-queue", anyPort, "--lease", "1ms"},
		"must be HOST:PORT":         {"--host-queue", "4222"},
		"not a model's digest":      {"--host-queue", anyPort, "--submit-only", "--model", "sha256:12"},
		"cannot be loaded by its d": {"--model", "sha256:12"},
	} {
		s.expect(s.decide("", append(args, "-o", filepath.Join(dir, "out.csv"), "x")...), 1, "^$", want)
	}
	if left := must(os.ReadDir(dir)); len(left) > 0 {
		t.Errorf("%v was left", left)
	}
}
