package bench

import (
	"context"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	sustainedWindows = 30
	// throttledBelow is the share of its first speed under which a machine is said to have slowed.
	throttledBelow = 0.95
)

// Sustain keeps the model busy for the whole budget, and gives its speed in each thirtieth of it. That shows whether the
// machine slows as it heats up, or as a cloud instance runs out of credit.
func (s Suite) Sustain(ctx context.Context, r *Report) error {
	run, err := s.startUsual(ctx, r)
	if err != nil {
		return err
	}
	defer run.agent.Close()
	p, err := s.pointOf(run, "ticket")
	if err != nil {
		return err
	}
	window := s.budget() / sustainedWindows
	p.fit(window / 10)
	trial, plan := p.workload.trial(run.agent), Plan{WarmUps: 1, Rounds: 1, MaxRounds: math.MaxInt}
	var windows [][]float64
	for began := time.Now(); len(windows) < 2 || len(windows) < sustainedWindows && time.Since(began) < s.budget(); plan.WarmUps = 0 {
		plan.Budget = time.Duration(len(windows)+1)*window - time.Since(began)
		results, err := Interleave(ctx, plan, trial)
		if err != nil {
			return err
		}
		windows = append(windows, sample(results[0], pass.tokenRate))
		var all pass
		for _, one := range results[0] {
			all.elapsed, all.tokens, all.questions = all.elapsed+one.elapsed, all.tokens+one.tokens, all.questions+one.questions
		}
		second := Number(time.Since(began).Seconds())
		labels := Labels{}.With("window", len(windows))
		add := func(name, unit string, better Direction, value float64) {
			r.Add(Figure{Section: SustainedSection, Name: name, Labels: labels, Unit: unit, Better: better, Samples: []float64{value}})
		}
		add(Elapsed, "s", Neither, time.Since(began).Seconds())
		add(Speed, "tokens/s", Higher, all.tokenRate())
		add(Decisions, "decisions/s", Higher, all.decisionRate())
		if kHz, ok := highestReading(os.DirFS("/sys"), "devices/system/cpu/cpufreq/policy*/scaling_cur_freq"); ok {
			add(Clock, "MHz", Higher, kHz/1000)
		}
		if thousandths, ok := highestReading(os.DirFS("/sys"), "class/thermal/thermal_zone*/temp"); ok {
			add(Temperature, "°C", Lower, thousandths/1000)
		}
		s.tell("after %s s: %s tokens a second", second, Number(all.tokenRate()))
	}
	r.Settings = r.Settings.With("duration", s.budget())
	r.addThrottling(windows)
	return nil
}

// addThrottling sets the speeds of the first passes against those of the last fifth of the windows.
func (r *Report) addThrottling(windows [][]float64) {
	ending := len(windows) - max(1, len(windows)/5)
	var first []float64
	for _, window := range windows[:ending] {
		if len(first) < fewestRounds {
			first = append(first, window...)
		}
	}
	start := Figure{Section: ThrottlingSection, Name: "at the start", Unit: "tokens/s", Better: Higher, Samples: thin(first)}
	end := start
	end.Name, end.Samples = "at the end", thin(slices.Concat(windows[ending:]...))
	kept := end.Median() / start.Median()
	r.Add(start, end, Figure{Section: ThrottlingSection, Name: "kept", Unit: "%", Better: Higher, Samples: []float64{100 * kept}})

	fall := fmt.Sprintf("The speed fell by %.0f%%", 100*(1-kept))
	switch {
	case kept >= throttledBelow:
		r.Notef("No throttling was seen: the machine kept %.0f%% of its first speed.", 100*kept)
	case difference(start, end).Verdict == Worse:
		r.Notef("%s: the machine throttles, from heat or a limit on power or CPU credit, unless other work began.", fall)
	default:
		r.Notef("%s, which these repeats cannot tell from noise. Run for longer on an idle machine.", fall)
	}
}

// thin keeps a hundred or so samples, evenly spaced.
func thin(samples []float64) (kept []float64) {
	for chunk := range slices.Chunk(samples, 1+len(samples)/100) {
		kept = append(kept, chunk[0])
	}
	return kept
}

// highestReading returns the largest number in the files that match. Linux has such files, but seldom in a virtual machine.
func highestReading(fsys fs.FS, pattern string) (highest float64, ok bool) {
	names, _ := fs.Glob(fsys, pattern) // fails only on a bad pattern
	for _, name := range names {
		text, _ := fs.ReadFile(fsys, name) // a sensor may be switched off
		if value, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil && value > 0 {
			highest, ok = max(highest, float64(value)), true
		}
	}
	return highest, ok
}
