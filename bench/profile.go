package bench

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"regexp"
	"runtime/pprof"
	"slices"

	"github.com/google/pprof/profile"
)

// Profile runs workloads for the budget under Go's CPU profiler, and adds their time by stage and by kernel. With none
// it runs the usual ones. It returns the profile, for go tool pprof.
func (s Suite) Profile(ctx context.Context, r *Report, workloads ...Workload) ([]byte, error) {
	run, err := s.startUsual(ctx, r)
	if err != nil {
		return nil, err
	}
	defer run.agent.Close()
	if len(workloads) == 0 {
		points, err := s.usualPoints(r, run, s.budget()/2)
		if err != nil {
			return nil, err
		}
		for _, p := range points {
			workloads = append(workloads, p.workload)
		}
	}
	var trials []Trial[pass]
	var names []string
	for _, w := range workloads {
		trials, names = append(trials, w.trial(run.agent)), append(names, w.Name)
	}
	r.Settings = r.Settings.With("workloads", names)
	s.tell("profiling for about %v", s.budget())
	var recorded bytes.Buffer
	if err := pprof.StartCPUProfile(&recorded); err != nil {
		return nil, err
	}
	_, err = Interleave(ctx, Plan{Rounds: 1, MaxRounds: math.MaxInt, Budget: s.budget()}, trials...)
	pprof.StopCPUProfile()
	if err != nil {
		return nil, err
	}
	parsed, err := profile.ParseData(recorded.Bytes())
	if err != nil {
		return nil, err
	}
	return recorded.Bytes(), r.addProfile(parsed)
}

// A rule names the samples that have a matching function on their stack.
type rule struct {
	name     string
	function *regexp.Regexp
}

func ruleFor(name, function string) rule { return rule{name, regexp.MustCompile(function)} }

// The function nearest to the leaf that any rule matches decides, and for it the first such rule.
var (
	stageRules = []rule{
		ruleFor("linear layers in int8", `/engine\.\(\*fastLinear\)\.multiply`),
		ruleFor("linear layers in int16", `/engine\.\(?\*?wordLinear\)?\.multiply`),
		ruleFor("linear layers in fp32", `/engine\.\(\*exactLinear\)\.multiply`),
		ruleFor("attention", `/engine\.\(\*attending\)`),
		ruleFor("norms and quantising", `/engine\.\(\*(preparing|finalNorm)\)`),
		ruleFor("RoPE, activations and residuals", `/engine\.\(\*projecting\)`),
		ruleFor("embedding", `/engine\.\(\*embedding\)`),
		ruleFor("waiting for other threads", `/internal/pool\.`),
		ruleFor("scoring and scheduling", `/engine\.\(\*(pass|Engine)\)`),
		ruleFor("tokenising", `/tokenizer\.|/internal/prompt\.`),
		ruleFor("requests and answers", `/laya\.`),
	}
	kernelRules = []rule{
		ruleFor("int8 tile", `/kernels\.\(\*Set\)\.MulCodes`),
		ruleFor("int16 tile", `/kernels\.tileInt16`),
		ruleFor("fp32 tile", `/kernels\.(tile(AVX|NEON)|portableTile$)`),
		ruleFor("round to int16", `/kernels\.\(\*Set\)\.(MulWords|Words)$`),
		ruleFor("widen and transpose", `/kernels\.(\(\*Set\)\.(MulWeights|Transpose)|Widen)$`),
		ruleFor("norm", `/kernels\.\(\*Set\)\.Norm`),
		ruleFor("quantise", `/kernels\.\(\*Set\)\.Quantize`),
		ruleFor("softmax", `/kernels\.\(\*Set\)\.Softmax`),
		ruleFor("GELU gate", `/kernels\.\(\*Set\)\.GELUGate`),
		ruleFor("add", `/kernels\.\(\*Set\)\.Add`),
		ruleFor("max", `/kernels\.\(\*Set\)\.Max`),
		ruleFor("RoPE", `/kernels\.\(\*Set\)\.RoPE`),
	}
)

func (r *Report) addProfile(p *profile.Profile) error {
	if len(p.Sample) == 0 {
		return errors.New("the profiler took no samples: it takes 100 a second, so use a larger budget")
	}
	r.addBreakdown(p, StageSection, "stage", stageRules, "Go's runtime")
	r.addBreakdown(p, KernelSection, "kernel", kernelRules, "no kernel")
	r.Notef("Times are CPU time, summed over the threads. In fast, the int16 and fp32 linear layers are the re-checks, the scorer and any layers kept exact.")
	return nil
}

func (r *Report) addBreakdown(p *profile.Profile, section, key string, rules []rule, rest string) {
	seconds, total := map[string]float64{}, 0.0
	for _, s := range p.Sample {
		spent := float64(s.Value[1]) / 1e9 // Go's profiles have a count, then nanoseconds
		seconds[cmp.Or(classify(s, rules), rest)] += spent
		total += spent
	}
	longestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(seconds[b], seconds[a]), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(seconds), longestFirst) {
		labels := Labels{{key, name}}
		r.Add(
			Figure{Section: section, Name: ShareOfTime, Labels: labels, Unit: "%", Samples: []float64{100 * seconds[name] / total}},
			Figure{Section: section, Name: CPUTime, Labels: labels, Unit: "s", Samples: []float64{seconds[name]}},
		)
	}
}

func classify(s *profile.Sample, rules []rule) string {
	for _, location := range s.Location {
		for _, line := range location.Line { // inlined calls, the innermost first
			for _, rule := range rules {
				if rule.function.MatchString(line.Function.Name) {
					return rule.name
				}
			}
		}
	}
	return ""
}
