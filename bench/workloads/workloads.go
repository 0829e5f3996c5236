// Package workloads holds the requests that laya-bench times, as JSON Lines in Laya's wire form.
//
// The texts are model-written, and every one is different, since the share of close decisions sets the speed of fast
// precision and must be averaged over many. None was chosen or changed for its speed or for how close its decision is.
// Keep it so.
package workloads

import (
	"embed"
	"fmt"
	"strings"
)

//go:embed *.jsonl
var files embed.FS

// Workload is a kind of request.
type Workload struct {
	Name    string
	Summary string // what one request is
}

// All lists the built-in workloads.
func All() []Workload {
	return []Workload{
		{"one", "1 question"},
		{"ticket", "3 fields"},
		{"triage", "5 questions"},
		{"long", "1 long question"},
		{"batch", "48 messages"},
	}
}

// Names lists the names of [All].
func Names() []string {
	var names []string
	for _, w := range All() {
		names = append(names, w.Name)
	}
	return names
}

// Lines returns the requests of a built-in workload, each as laya.ParseRequest reads it.
func Lines(name string) ([][]byte, error) {
	data, err := files.ReadFile(name + ".jsonl")
	if err != nil {
		return nil, fmt.Errorf("no workload is named %q; there are: %s", name, strings.Join(Names(), ", "))
	}
	var lines [][]byte
	for line := range strings.Lines(string(data)) {
		lines = append(lines, []byte(strings.TrimSpace(line)))
	}
	return lines, nil
}
