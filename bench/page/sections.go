package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A section is measured, and saved, as a whole.
type section struct {
	name   string
	budget time.Duration // on two idle cores; going over it is reported, and stops nothing
	runs   []run
}

// A run is one command, whose figures are saved under its name.
type run struct {
	name      string
	command   string // as the page shows it
	rehearsal string // flags that override the command's, so that a rehearsal still tries all of them
	drawn     bool   // its charts are on the page
}

func (r run) line(quick bool) string {
	if quick {
		return r.command + " " + r.rehearsal
	}
	return r.command
}

const (
	brief     = "--budget 300ms"
	tinyBrief = "--shape tiny " + brief
	once      = "-benchtime 1x -count 1"

	outside = "./internal/outside"

	onStandIn  = "LAYA_BENCH_MODEL=$STANDIN "
	withPython = "LAYA_TEST_PYTHON=$PYTHON "
	fullSize   = "LAYA_TEST_STANDIN=$STANDIN " + withPython
)

func goBench(name, variables, pkg, pattern, flags string) run {
	return run{name: name, command: fmt.Sprintf("%sgo test %s -run '^$' -bench %s %s", variables, pkg, pattern, flags), rehearsal: once}
}

// sections run in this order. The longest is last, so that any mistake shows early.
var sections = []section{
	{"peaks", 75 * time.Second, []run{
		{"peaks", "laya-bench --model $STANDIN --price 0.1 --budget 45s", brief, false},
		{"roofline", "laya-bench roofline --budget 15s", brief, true},
	}},
	{"profile", 40 * time.Second, []run{{"profile", "laya-bench profile --model $STANDIN --budget 35s", brief, false}}},
	{"threads", 35 * time.Second, []run{{"threads", "laya-bench sweep threads --model $STANDIN --budget 30s", brief, false}}},
	{"length", 150 * time.Second, []run{
		{"length", "laya-bench sweep length=32,64,128,256,512,1024,2048,4096,8192 --shape multilingual --budget 75s", tinyBrief, true},
	}},
	{"sweeps", 75 * time.Second, []run{{"sweeps", "laya-bench sweep batch=1,2,4,8,16 precision kernels --budget 20s", tinyBrief, false}}},
	{"start", 70 * time.Second, []run{
		{"start", "laya-bench start --model $STANDIN --budget 10s", brief, false},
		{"start-multilingual", "laya-bench start --shape multilingual --budget 5s", tinyBrief, false},
	}},
	{"interfaces", 130 * time.Second, []run{
		goBench("table", onStandIn+"LAYA_BENCH_ROWS=48 ", "./cmd/laya", "TableAgainstBatch", "-benchtime 1x"),
		goBench("http", "", "./server", "HTTPOverhead", "-count 5"),
		goBench("clients", onStandIn+withPython, "./server", "'SixteenClients|LayaServe'", "-benchtime 1x"),
		goBench("tokenizer", fullSize, "./tokenizer", "Encode", "-benchtime 1s"),
		goBench("language", "", "./internal/language", "Detect", "-benchtime 300ms -count 5"),
	}},
	{"inputs", 50 * time.Second, []run{{
		name: "inputs", command: goBench("", "", outside, "'Interfaces/input=([^1]|1[^M])'", "-benchtime 300ms").command,
		rehearsal: once + " -bench 'Interfaces/input=[^1]'", // without the many rows
	}}},
	{"edges", 100 * time.Second, []run{goBench("edges", onStandIn, outside,
		"'Interfaces/input=(one-token|32-fields|2-options|255-options|255-in-rounds|cjk|emoji|5MB-cut)/via=go'", "-benchtime 1s -count 3")}},
	{"million", 270 * time.Second, []run{{
		name: "million", command: goBench("", "", outside, "Interfaces/input=1M-rows", "-benchtime 1x").command,
		rehearsal: "-bench Interfaces/input=one-token",
	}}},
	{"queue", 160 * time.Second, []run{
		goBench("workers", onStandIn, "./queue", "Workers", "-benchtime 45s"),
		goBench("ceiling", "", "./queue", "Ceiling", "-benchtime 3s"),
	}},
	{"baselines", 45 * time.Second, []run{goBench("baselines", fullSize, "-C bench/baselines", ".", "-benchtime 300ms -count 3")}},
	{"peers", 22 * time.Minute, []run{{"peers", "laya-bench peers --model $STANDIN --python $PYTHON", "--max-requests 2", true}}},
}

func sectionNames() (names []string) {
	for _, s := range sections {
		names = append(names, s.name)
	}
	return names
}

// chooseSections takes names with commas between them, or none for all.
func chooseSections(list string) ([]section, error) {
	if list == "" {
		return sections, nil
	}
	names := strings.Split(strings.ToLower(strings.ReplaceAll(list, " ", "")), ",")
	for _, name := range names {
		if !slices.Contains(sectionNames(), name) {
			return nil, fmt.Errorf("no section is named %q; there are: %s", name, strings.Join(sectionNames(), ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return !slices.Contains(names, s.name) }), nil
}
