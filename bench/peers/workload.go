package peers

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/layago/laya-go/bench/workloads"
	"github.com/layago/laya-go/internal/input"
	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/laya"
)

// A request is kept in two forms: ours, and the wire form that the peers read.
type request struct {
	laya.Request
	wire pyjson.Value
}

type workload struct {
	name     string
	requests []request
}

func parseRequest(line []byte) (request, error) {
	r, err := laya.ParseRequest(line)
	switch {
	case err != nil:
		return request{}, err
	case r.Windows != nil || r.Tournament != nil || r.MinConfidence != nil:
		return request{}, errors.New(`the peers are compared on plain requests, without "long", "tournament" or "min_confidence"`)
	case len(r.States) == 0 || len(r.Questions) == 0:
		return request{}, errors.New("there is nothing to time in a request without a state or a question")
	}
	wire, err := pyjson.Parse(line)
	return request{r, wire}, err
}

// readWorkloads reads built-in workloads by name, and others by path. It keeps the first most requests of each, or all for 0.
func readWorkloads(names []string, most int) (all []workload, err error) {
	if len(names) == 0 {
		names = workloads.Names()
	}
	for _, name := range names {
		w, err := readWorkload(name)
		if err != nil {
			return nil, err
		}
		if w.name == Overall || slices.ContainsFunc(all, func(other workload) bool { return other.name == w.name }) {
			return nil, fmt.Errorf("%s: the name %q is taken, and each workload needs its own", name, w.name)
		}
		if most > 0 {
			w.requests = w.requests[:min(most, len(w.requests))]
		}
		all = append(all, w)
	}
	return all, nil
}

func readWorkload(name string) (workload, error) {
	w := workload{name: strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))}
	if slices.Contains(workloads.Names(), name) {
		lines, err := workloads.Lines(name)
		for _, line := range lines {
			r, parseErr := parseRequest(line)
			w.requests, err = append(w.requests, r), errors.Join(err, parseErr)
		}
		return w, err
	}
	f, err := os.Open(name)
	if err != nil {
		return w, fmt.Errorf("%w; a workload is a file, or one of: %s", err, strings.Join(workloads.Names(), ", "))
	}
	defer f.Close()
	w.requests, err = input.Collect(f, name, parseRequest)
	return w, err
}

// warmUp is the first request, cut to the states of one of the peers' passes.
func (w workload) warmUp() request {
	const states = 8
	r := w.requests[0]
	if len(r.States) <= states {
		return r
	}
	var members []pyjson.Member
	for key, value := range r.wire.Members() {
		if key == "states" {
			value = pyjson.NewArray(value.Items()[:states]...)
		}
		members = append(members, pyjson.Pair(key, value))
	}
	r.States, r.wire = r.States[:states], pyjson.NewObject(members...)
	return r
}
