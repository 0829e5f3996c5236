package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rivo/uniseg"

	"github.com/layago/laya-go/internal/testenv"
)

var routed = []string{"--model", "auto", "--precision", "exact", "--register", "english=" + tiny, "--register", "multilingual=" + testenv.Testdata("multilingual")}

func TestEveryFormatGivesTheSameStates(t *testing.T) {
	s := newSession(t)
	want := s.decide("", "--details", "Hi, you").out
	for _, in := range []string{"id;Text\r\n1;Hi, you\r\n", "id\ttext\n1\tHi, you", `{"id": 1, "TEXT": "Hi, you"}`} {
		if got := s.decide(in, "--details", "--input", "-", "--column", "text"); got.out != want || want == "" {
			t.Errorf("%q gave %+v", in, got)
		}
	}
	table, object := s.decide("id,text\n1,Hi\n", "--details", "-i", "-", "--format", "csv"), s.decide(`{"id":"1","text":"Hi"}`, "--details", "-i", "-")
	if table != object || table.status != 0 {
		t.Errorf("a row gave %+v, and an object %+v", table, object)
	}
}

func TestCSVKeepsTheInputsColumnsAndItsBadRows(t *testing.T) {
	s := newSession(t)
	const in = "Urgency,text\n-5,=1+1\n2,\"open\n3,\"a\nb\"\n"
	o := s.decide(in, "-i", "-", "-c", "text", "--output-format", "csv")
	s.expect(o, 1, `^Urgency,text,department,laya_urgency,needs_human,truncated,error\n-5,'=1\+1,`, "(?s)line 3: a quote.*1 of 3 rows")
	rows := must(csv.NewReader(strings.NewReader(o.out)).ReadAll())
	var values map[string]any
	must(0, json.Unmarshal([]byte(s.decide("", "a\nb").out), &values))
	want := []string{"3", "a\nb", fmt.Sprint(values["department"]), fmt.Sprint(values["urgency"]), fmt.Sprint(values["needs_human"]), "false", ""}
	if len(rows) != 4 || !slices.Equal(rows[2][:5], []string{"2", `"open`, "", "", ""}) || !slices.Equal(rows[3], want) {
		t.Errorf("%q", rows)
	}
	s.expect(s.decide("{\"a\": \"x\"}\n{\"a\": \"y\", \"b\": 1}", "-i", "-", "--output-format", "tsv", "--details", "--min-confidence", "1"), 0,
		"^a\tdepartment\tdepartment_answer_confidence\t.*\ttruncated\terror\nx\t\t0\\.\\d+\t", `line 2: the key "b"`)
}

func TestPresetsReadTheTextUnderTheirOwnKey(t *testing.T) {
	s := newSession(t)
	model := []string{"decide", "--model", tiny, "--precision", "exact", "--details"}
	questions := filepath.Join(t.TempDir(), "questions.json")
	write(questions, s.run("", "schema", "--preset", "guard").out)
	preset := s.run("", append(model, "--preset", "GUARD", "Hello")...)
	s.expect(preset, 0, `^\{"values": \{"jailbreak": (true|false), .*"harm_severity": \d, "topic": "\w+"\}`, "")
	if plain := s.run(`{"prompt": "Hello"}`, append(model, "--questions", questions, "-i", "-")...); plain.out != preset.out {
		t.Errorf("%s\n%s", plain.out, preset.out)
	}
	s.expect(s.run(`{"text": "Hello"}`, append(model, "--preset", "guard", "-i", "-")...), 0, "values", `asks about "prompt"`)
}

func TestLongTextsAreCutRefusedOrReadInWindows(t *testing.T) {
	s := newSession(t)
	long := strings.Repeat("On and on. ", 60) + "\n"
	s.expect(s.decide(strings.Repeat(long, 11), "-i", "-"), 0, "", "^(.*truncated: .*\n){10}.*11 texts were truncated.*\n$")
	s.expect(s.decide(long+"short", "-i", "-", "--output-format", "csv"), 0, ",truncated,error\n.*,true,\n.*,false,\n$", "truncated")
	s.expect(s.decide(long+"short", "-i", "-", "--refuse-truncation"), 1, `^\{"error": .*"line": 1\}\n`+ticketValues+"$", "line 1: ")
	s.expect(s.decide(long, "-i", "-", "--long", "--details"), 0, `"truncated": false`, "^$")
}

func TestManyOptionsNeedATournamentAndBringTheirBucketsWarningOnce(t *testing.T) {
	s := newSession(t)
	ask := func(options int, args ...string) outcome {
		labels := make([]string, options)
		for i := range labels {
			labels[i] = fmt.Sprint("k", i)
		}
		path := filepath.Join(t.TempDir(), "questions.json")
		write(path, fmt.Sprintf(`{"q": {"type": "choice", "instructions": "Which?", "criteria": %s}}`, must(json.Marshal(labels))))
		return s.run("a\nb\n", append([]string{"decide", "-m", tiny, "--precision", "exact", "-q", path, "-i", "-"}, args...)...)
	}
	if few, many := ask(10), ask(11); strings.Contains(few.errOut, "choice:11+") || strings.Count(many.errOut, "choice:11+") != 1 {
		t.Errorf("%+v\n%+v", few, many)
	}
	s.expect(ask(200), 1, "^$", "options fit")
	s.expect(ask(200, "--tournament"), 0, `^(\{"q": "k\d+"\}\n){2}$`, "")
}

func TestAutoAnswersWithTheModelThatRouteNames(t *testing.T) {
	s := newSession(t)
	const in = "I was charged twice and I would like my money back.\nПривет, как дела?\n"
	s.expect(s.run(in, "route", "-i", "-"), 0, `^\{"model": "english", .*\n\{"model": "multilingual", .*cyrillic.*\n$`, "^$")
	s.expect(s.run("", "route", "--lang", "de", "Hello there"), 0, `^\{"model": "multilingual"`, "^$")
	table := []string{"-i", "-", "--details", "--output-format", "csv"}
	auto := strings.Split(s.decide(in, slices.Concat(table, routed)...).out, "\n")
	for i, model := range []string{"english", "multilingual"} {
		alone := strings.Split(s.decide(in, append(table, "--model", testenv.Testdata(model))...).out, "\n")
		if want := alone[i+1] + model + ","; auto[i+1] != want {
			t.Errorf("got %s; want %s", auto[i+1], want)
		}
	}
	s.expect(s.run(`{"state": "x", "lang": "en", `+question+"}", append([]string{"predict", "-i", "-", "--lang", "de"}, routed...)...), 0, `"routing": \{"model": "english"`, "")
}

func TestBarsFitTheirWidthAndCarryNoEscapeCodes(t *testing.T) {
	s := newSession(t)
	o := s.decide("\x1b[2J\u009b\u202e"+strings.Repeat("漢", 80), "-i", "-", "--output-format", "bars")
	s.expect(o, 0, `^line 1: \\x1b\[2J\\u009b\\u202e漢+…\ndepartment: \w+\n(  \w+ +[█░]{30} +\d+\.\d%\n){3}urgency: `, "")
	for line := range strings.Lines(o.out) {
		if uniseg.StringWidth(line) >= 80 {
			t.Errorf("too wide: %s", line)
		}
	}
}

func TestOutputIsResumedOnlyByTheSameRun(t *testing.T) {
	s := newSession(t)
	dir := t.TempDir()
	in, other, out, schema := filepath.Join(dir, "in.csv"), filepath.Join(dir, "other.csv"), filepath.Join(dir, "out.csv"), filepath.Join(dir, "s.json")
	write(in, "id,text\n1,a\n2,\n3,c\n")
	write(other, "id,text\n1,a\n2,\n3,d\n")
	write(schema, strings.Replace(read(ticketSchema), "sales", "legal", 1))
	run := func(args ...string) outcome {
		return s.decide("", append([]string{"-i", in, "-c", "text", "-o", out}, args...)...)
	}
	s.expect(run(), 1, "^$", "1 of 3 rows were refused")
	whole := read(out)
	half := whole[:len(whole)-5]
	write(out, half)
	for cause, args := range map[string][]string{
		"another input": {"-i", other}, "another schema": {"-s", schema}, "another model": {"-m", testenv.Testdata("parallel")},
		"another --min-confidence": {"--min-confidence", "0"}, "another --column": {"-c", "id"}, "another --long": {"--long"},
		"no record of a run": {"-o", other}, "the input itself": {"-o", in, "--overwrite"},
	} {
		if s.expect(run(args...), 1, "^$", cause); read(out) != half || !strings.HasSuffix(read(in), "3,c\n") || !strings.HasSuffix(read(other), "3,d\n") {
			t.Fatalf("%s: a file was changed", cause)
		}
	}
	if s.expect(run("--threads", "1"), 1, "^$", "(?s)after 2 rows.*1 of 3 rows were refused"); read(out) != whole {
		t.Errorf("got %s; want %s", read(out), whole)
	}
	s.expect(run("-c", "id", "--overwrite"), 0, "^$", "^laya: 3 rows are in")
}
