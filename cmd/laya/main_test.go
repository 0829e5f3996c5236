package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/layago/laya-go/cmd/internal/cli"
	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/laya"
)

const (
	ticketSchema = "../../examples/ticket.schema.json"
	question     = `"questions": {"q": {"type": "noul", "instructions": "Is it?"}}`
	ticketValues = `\{"department": "(billing|support|sales)", "urgency": [012], "needs_human": (true|false)\}\n`
)

var tiny = testenv.Testdata("english")

type outcome struct {
	status      int
	out, errOut string
}

// session runs command lines that share a cache.
type session struct{ t *testing.T }

func newSession(t *testing.T) session {
	t.Setenv("LAYA_CACHE", t.TempDir())
	t.Setenv("HF_HUB_OFFLINE", "1")
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	return session{t}
}

func (s session) pipe(in io.Reader, out, errOut io.Writer, args ...string) int {
	root := newRoot()
	root.SetIn(in)
	root.SetOut(out)
	root.SetErr(errOut)
	root.SetArgs(args)
	return cli.Run(s.t.Context(), root)
}

func (s session) run(in string, args ...string) outcome {
	var out, errOut bytes.Buffer
	status := s.pipe(strings.NewReader(in), &out, &errOut, args...)
	return outcome{status, out.String(), errOut.String()}
}

func (s session) decide(in string, args ...string) outcome {
	return s.run(in, append([]string{"decide", "--model", tiny, "--precision", "exact", "--schema", ticketSchema}, args...)...)
}

// expect checks the exit status, and each stream against a regular expression.
func (s session) expect(o outcome, status int, out, errOut string) {
	s.t.Helper()
	if o.status != status || !regexp.MustCompile(out).MatchString(o.out) || !regexp.MustCompile(errOut).MatchString(o.errOut) {
		s.t.Errorf("got status %d\n%s%s\nwant status %d\n%s\n%s", o.status, o.out, o.errOut, status, out, errOut)
	}
}

func TestDecidePrintsValuesAndWarnsOnStandardError(t *testing.T) {
	s := newSession(t)
	s.expect(s.decide("", "Refund me."), 0, "^"+ticketValues+"$", "^$")
	s.expect(s.decide("", strings.Repeat("On and on. ", 200)), 0, "^"+ticketValues+"$", `text was truncated: \d+ of its \d+ tokens`)
	s.expect(s.decide("", "--min-confidence", "1", "x"), 0, `^\{"department": null, "urgency": null, "needs_human": null\}`, "")
	s.expect(s.decide("", "--details", "x"), 0, `^\{"values": .*"confidence": .*"probabilities": .*"precision": "exact".*"usage": `, "")
}

func TestEveryWayOfGivingATextGivesTheSameDetails(t *testing.T) {
	s := newSession(t)
	want := s.decide("", "--details", "Größe?")
	s.expect(want, 0, "values", "")
	for in, args := range map[string][]string{
		"Größe?\r\n":                 {"-"},
		"\xef\xbb\xbfGröße?\r\n\r\n": {"--input", "-"},
		`"Gr\u00f6ße?"`:              {"--input", "-"},
	} {
		if got := s.decide(in, append(args, "--details")...); got != want {
			t.Errorf("%q gave %+v; want %+v", in, got, want)
		}
	}
}

func TestRefusedLinesKeepTheirPlaceAndTheRunGoesOn(t *testing.T) {
	s := newSession(t)
	in := `{"states": ["a", "b"], ` + question + "}\n\n{oops\n" + `{"state": null, ` + question + "}\n" + `{"state": "c", ` + question + "}"
	const result = `\{"model": "laya-rl-agent", "answers": \{"q": .*\n`
	s.expect(s.run(in, "predict", "--model", tiny, "--precision", "exact", "--input", "-"), 1,
		"^"+result+result+`\{"error": "invalid JSON.*", "line": 3\}\n\{"error": "state: .*", "line": 4\}\n`+result+"$", "2 of 4 rows were refused")
	s.expect(s.decide("{\"a\":\n1}", "--input", "-"), 1, `"line": 2`, "each line must be a whole JSON value")
	s.expect(s.decide("caf\xe9\nfine\n", "--input", "-"), 1, `^\{"error": "state: is not valid UTF-8", "line": 1\}\n`+ticketValues+"$", "line 1")
}

func TestLinesLoggedFromTypeSafeClientsAreAnswered(t *testing.T) {
	s := newSession(t)
	in := fmt.Sprintf(`{"model": "jev-latest", "state": "Привет", %s}`+"\n"+`{"model": "laya", "state": "x", %[1]s}`, question)
	s.expect(s.run(in, "predict", "-i", "-", "--model", tiny, "--precision", "exact"), 0, `^(.*"answers".*\n){2}$`, "^$")
	s.expect(s.run(in, append([]string{"predict", "-i", "-"}, routed...)...), 0, `"routing": \{"model": "multilingual".*\n.*"routing": \{"model": "english"`, "")
}

func TestEachAnswerIsPrintedBeforeTheNextLineArrives(t *testing.T) {
	s := newSession(t)
	in, ask := io.Pipe()
	replies, out := io.Pipe()
	status := make(chan int)
	go func() {
		code := s.pipe(in, out, io.Discard, "predict", "--model", tiny, "--precision", "exact", "--input", "-")
		in.Close()
		out.Close()
		status <- code
	}()
	lines := bufio.NewScanner(replies)
	for range 3 {
		fmt.Fprintln(ask, `{"state": "x", `+question+"}")
		if !lines.Scan() || !strings.Contains(lines.Text(), `"noul": 0.`) {
			t.Errorf("got %q", lines.Text())
		}
	}
	ask.Close()
	if code := <-status; code != 0 {
		t.Fatal("exit status ", code)
	}
}

func TestMistakesAreNamedAndPrintNoResult(t *testing.T) {
	s := newSession(t)
	for want, args := range map[string][]string{
		"either a TEXT or --input":          {},
		"in quotes":                         {"two", "words"},
		"unknown precision":                 {"--precision", "int4", "x"},
		"threads must be":                   {"--threads", "-1", "x"},
		"min_confidence: 2":                 {"--min-confidence", "2", "--input", "-"},
		"options fit in max_len=5":          {"--max-len", "5", "--input", "-"},
		"not valid UTF-8":                   {"caf\xe9"},
		"missing.txt":                       {"--input", "missing.txt"},
		"is a folder":                       {"--input", "."},
		`\.xlsx files are not supported`:    {"--input", "rows.XLSX"},
		"one of --schema":                   {"--preset", "triage", "x"},
		"add --model auto":                  {"--lang", "de", "x"},
		`task: unknown model "nope"`:        {"--model", "auto", "--task", "nope", "--input", "-"},
		"NAME=MODEL":                        {"--model", "auto", "--register", "english", "x"},
		`no column "body" among \["text"\]`: {"--input", "-", "--column", "body"},
		"for --input FILE":                  {"--column", "body", "x"},
		"unknown output format":             {"--output-format", "xml", "x"},
		"not a regular file":                {"--output", ".", "x"},
		"no-such-model":                     {"--model", "./no-such-model", "x"},
		"both come from standard input":     {"--schema", "-", "-"},
		"unknown flag.*decide --help":       {"--colour"},
		"main.go: invalid JSON at column":   {"--schema", "main.go", "x"},
	} {
		s.expect(s.decide("text\n", args...), 1, "^$", want)
	}
}

func TestSchemaPrintsQuestionsWithNoModel(t *testing.T) {
	s := newSession(t)
	want := `{"ok": {"type": "noul", "instructions": "Is ` + "`ok`" + ` true?"}}` + "\n"
	s.expect(s.run(`{"properties": {"ok": {"type": "boolean"}}}`, "schema", "-"), 0, "^"+regexp.QuoteMeta(want)+"$", "^$")
	s.expect(s.run(`{"properties": {"ok": {}}}`, "schema", "-"), 1, "^$", "standard input: properties.ok: ")
}

func TestPackingIsShownOnceThenListedExportedAndPruned(t *testing.T) {
	s := newSession(t)
	model, folder := testenv.Testdata("parallel"), filepath.Join(t.TempDir(), "model")
	request := `{"state": "x", ` + question + "}"
	s.expect(s.run(request, "verify", "--model", model, "--input", "-"), 0, `^\{"questions": 1, "flips": 0, "drift_mean": `, "packing the weights")
	s.expect(s.run("{}", "verify", "--model", model, "--input", "-"), 1, "^$", "standard input, line 1: ")
	s.expect(s.run("", "info", "--model", model), 0, `(?s)kernels +\w+.*precision +fast.*logit tolerance`, `^(laya: warning.*\n)*$`)
	s.expect(s.run("", "cache"), 0, `(?s)packed .*current.*2 entries`, "^$")
	s.expect(s.run("", "pull", model), 0, "parallel\n$", "^$")
	s.expect(s.run("", "pull", model, "--to", folder), 0, "model\n$", "")
	s.expect(s.run("", "cache", "prune"), 0, "^0 entries", "^$")
	s.expect(s.run("", "cache", "prune", "--all"), 0, "2 entries .* removed", "^$")
	s.expect(s.run(request, "predict", "--model", folder, "--input", "-", "--details"), 0, `"precision": "`, `^(laya: warning.*\n)*$`)
}

func TestVerifyFailsOnAFlip(t *testing.T) {
	root := newRoot()
	root.SetOut(io.Discard)
	if err := printReport(root, laya.Report{Questions: 9, Flips: 1, Tokens: 1}); err == nil || !strings.Contains(err.Error(), "1 of 9 answers flipped") {
		t.Fatal(err)
	}
}
