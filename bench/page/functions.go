package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"time"

	"github.com/layago/laya-go/bench"
	"github.com/layago/laya-go/bench/chart"
	"github.com/layago/laya-go/bench/peers"
	"github.com/layago/laya-go/bench/workloads"
	"github.com/layago/laya-go/kernels"
)

// functions returns those of the templates.
func functions() template.FuncMap {
	said := map[string]bool{}
	return template.FuncMap{
		"number": chart.Number,
		"about":  about,
		"time": func(nanoseconds float64) string {
			if nanoseconds < 1e9 {
				return about(nanoseconds/1e6) + " ms"
			}
			return about(nanoseconds/1e9) + " s"
		},
		"div":   func(a, b float64) float64 { return a / b },
		"share": func(part, whole float64) string { return fmt.Sprintf("%.0f%%", 100*part/whole) },
		"list":  func(items ...string) []string { return items },
		"title": peers.Title,
		"summary": func(name string) string {
			all := workloads.All()
			if i := slices.IndexFunc(all, func(w workloads.Workload) bool { return w.Name == name }); i >= 0 {
				return all[i].Summary
			}
			return ""
		},
		// notes are the runs' own, as items of a list, less those that the page has had.
		"notes": func(runs ...saved) (items string) {
			for _, run := range runs {
				for _, note := range run.Notes {
					if !said[note] {
						said[note], items = true, items+"\n- "+note
					}
				}
			}
			return items
		},
	}
}

// about keeps two digits.
func about(x float64) string {
	if x = rounded(x, 2); x < 100 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return chart.Number(x)
}

func (all runs) distinct(value func(saved) []string) []string {
	set := map[string]bool{}
	for _, run := range all {
		for _, v := range value(run) {
			set[v] = true
		}
	}
	return slices.Sorted(maps.Keys(set))
}

// Machine is where the runs took place. It must be one, since the page computes figures across runs.
func (all runs) Machine() (bench.Machine, error) {
	machines := all.distinct(func(run saved) []string { return []string{run.Machine.String()} })
	if len(machines) > 1 {
		return bench.Machine{}, fmt.Errorf("the saved runs are of different machines, so measure all sections again: %s", strings.Join(machines, "; "))
	}
	return all["peers"].Machine, nil
}

// Days are those of the runs.
func (all runs) Days() string {
	return sentenceList(all.distinct(func(run saved) []string { return []string{run.Time.Format(time.DateOnly)} }), "")
}

func (all runs) timedSets() []string {
	return all.distinct(func(run saved) []string {
		sets := []string{run.Machine.Kernels}
		for _, f := range run.Select(string(bench.ByKernels), bench.Speed) {
			sets = append(sets, f.Labels.Get(string(bench.ByKernels)))
		}
		return sets
	})
}

// TimedSets are the kernel sets that some run timed.
func (all runs) TimedSets() string { return sentenceList(all.timedSets(), "`") }

// UntimedSets are the others.
func (all runs) UntimedSets() string {
	timed := all.timedSets()
	return sentenceList(slices.DeleteFunc(kernels.Names(), func(set string) bool { return slices.Contains(timed, set) }), "`")
}

func sentenceList(items []string, quote string) (text string) {
	for i, item := range items {
		switch {
		case i == 0:
		case i == len(items)-1:
			text += " and "
		default:
			text += ", "
		}
		text += quote + item + quote
	}
	return text
}
