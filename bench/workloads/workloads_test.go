package workloads_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/layago/laya-go/bench/workloads"
	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/internal/testenv"
	"github.com/layago/laya-go/laya"
)

// messages returns the text of every state of every workload.
func messages(t *testing.T) (texts []string) {
	for _, name := range workloads.Names() {
		lines, err := workloads.Lines(name)
		if err != nil || len(lines) == 0 {
			t.Fatalf("%s has %d requests: %v", name, len(lines), err)
		}
		for i, line := range lines {
			if _, err := laya.ParseRequest(line); err != nil {
				t.Fatalf("%s, line %d: %v", name, i+1, err)
			}
			request, _ := pyjson.Parse(line)
			states := request.Get("states").Items()
			if state := request.Get("state"); state.Kind() == pyjson.Object {
				states = append(states, state.Get("text"))
			} else if state.Exists() {
				states = append(states, state)
			}
			for _, state := range states {
				texts = append(texts, state.Text())
			}
		}
	}
	return texts
}

func TestEveryMessageIsDifferent(t *testing.T) {
	seen := map[string]bool{}
	for _, text := range messages(t) {
		if seen[text] {
			t.Errorf("%q comes twice", text)
		}
		seen[text] = true
	}
}

func checkAbsentFrom(t *testing.T, pattern string) {
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	texts := messages(t)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		other := strings.ToLower(string(data))
		for _, text := range texts {
			if len(strings.Fields(text)) > 4 && strings.Contains(other, strings.ToLower(text)) {
				t.Errorf("%s has %q", path, text)
			}
		}
	}
}

// Fast precision is fitted on these prompts, so its agreement on them would flatter it.
func TestNoMessageIsABuiltInPrompt(t *testing.T) {
	checkAbsentFrom(t, "../../laya/prompts/*.jsonl")
}

func TestNoMessageComesFromTheSharedWorkloads(t *testing.T) {
	checkAbsentFrom(t, testenv.Shared(t, "workloads")+"/*.jsonl")
}

func TestAnUnknownNameListsTheKnownOnes(t *testing.T) {
	if _, err := workloads.Lines("tickets"); err == nil || !strings.Contains(err.Error(), "one, ticket, triage, long, batch") {
		t.Errorf("got %v", err)
	}
}
