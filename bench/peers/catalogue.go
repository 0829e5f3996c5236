// Package peers times laya-go beside upstream, ONNX Runtime and OpenVINO on the same requests, and compares each one's
// answers with upstream's. See docs/peers.md.
package peers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/klauspost/cpuid/v2"
)

// A variant is a runtime with its settings. python/runtimes.py knows each by its name.
type variant struct {
	name, title string
	bf16        bool
	weightBytes float64 // resident for each parameter, with the runtime's repacked copies
}

var catalogue = []variant{
	{Reference, "Python laya, PyTorch", false, 4.5},
	{"torch-bf16", "Python laya, PyTorch bf16", true, 6},
	{"ort-fp32", "ONNX Runtime, fp32", false, 5},
	{"ort-nbits8", "ONNX Runtime, 8-bit weights", false, 2.5},
	{"ort-int8", "ONNX Runtime, dynamic int8", false, 2.5},
	{"ov-fp32", "OpenVINO, fp32", false, 8},
	{"ov-bf16", "OpenVINO, bf16", true, 6},
	{"ov-int8", "OpenVINO, int8 weights", false, 2.5},
	{"ov-int8-bf16", "OpenVINO, int8 weights and bf16", true, 2.5},
}

// Names lists the peers.
func Names() (names []string) {
	for _, v := range catalogue {
		names = append(names, v.name)
	}
	return names
}

// Title is how a table or a chart calls a value of [PeerLabel].
func Title(name string) string {
	if i := slices.Index(Names(), name); i >= 0 {
		return catalogue[i].title
	}
	return strings.Replace(name, "laya-go-", "laya-go ", 1)
}

// choose returns the named peers, or all if none is, and always the reference first. It leaves out those that need bf16
// where it is missing, since they would be emulated and so flatter us.
func choose(names []string, hasBF16 bool) (chosen []variant, leftOut []string, err error) {
	for _, name := range names {
		if !slices.Contains(Names(), name) {
			return nil, nil, fmt.Errorf("no peer is named %q; there are: %s", name, strings.Join(Names(), ", "))
		}
	}
	for _, v := range catalogue {
		switch {
		case v.name != Reference && len(names) > 0 && !slices.Contains(names, v.name):
		case v.bf16 && !hasBF16:
			leftOut = append(leftOut, v.name)
		default:
			chosen = append(chosen, v)
		}
	}
	return chosen, leftOut, nil
}

func cpuHasBF16() bool { return cpuid.CPU.Has(cpuid.AVX512BF16) }

// inGroups splits the peers, in order, into groups that each fit the memory beside laya-go. Each has at least one.
func inGroups(variants []variant, parameters, memory float64) (groups [][]variant) {
	const (
		process = 1e9 // an interpreter with torch imported, and a request's activations
		ours    = 3.5 // bytes for each parameter: the checkpoint and its packed copy
	)
	var free float64
	for _, v := range variants {
		need := process + parameters*v.weightBytes
		if groups == nil || need > free {
			groups, free = append(groups, nil), memory-parameters*ours
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], v)
		free -= need
	}
	return groups
}
