package bench

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
)

// Verdict says what a difference amounts to.
type Verdict string

// The verdicts.
const (
	Better      Verdict = "better"
	Worse       Verdict = "worse"
	WithinNoise Verdict = "within noise"
	TooFew      Verdict = "too few repeats to tell"
	Same        Verdict = "same"
	Differs     Verdict = "differs"           // of a figure that only describes
	OtherWork   Verdict = "of other requests" // of a request's time, where the requests' sizes differ
)

const (
	significance = 0.05
	// smallestChange is about what two runs of one program differ by, however steady each is by itself.
	smallestChange = 0.02
)

// Difference is one figure in two runs.
type Difference struct {
	Before  Figure  `json:"before"`
	After   Figure  `json:"after"`
	Change  float64 `json:"change"` // of the median, as a share of the first; 0 if that is 0
	Verdict Verdict `json:"verdict"`
}

// Comparison is two runs side by side.
type Comparison struct {
	Differences []Difference `json:"differences"`
	// Warnings say what else differs between the runs, and which was noisy.
	Warnings []string `json:"warnings"`
}

// Compare pairs the figures of two runs. A change counts if a Mann-Whitney U test finds it at p < 0.05, and it is
// larger than 2% and than the spread of either run.
func Compare(before, after *Report) (*Comparison, error) {
	if err := errors.Join(before.validate(), after.validate()); err != nil {
		return nil, err
	}
	c, later := new(Comparison), map[string]Figure{}
	for _, f := range after.Figures {
		later[pairingKey(f)] = f
	}
	for _, f := range before.Figures {
		if other, ok := later[pairingKey(f)]; ok {
			c.Differences = append(c.Differences, difference(f, other))
		}
	}
	if c.Differences == nil {
		return nil, fmt.Errorf("the runs have no figure in common: the first is of %q, and the second of %q", before.Command, after.Command)
	}
	c.withholdUnlikeTimes()
	c.warnOfConditions(before, after)
	return c, nil
}

// withholdUnlikeTimes keeps a slow machine, which is given smaller batches, from being called better for ending them sooner.
func (c *Comparison) withholdUnlikeTimes() {
	resized := map[string]bool{}
	for _, d := range c.Differences {
		if d.Before.Name == Size && d.Verdict == Differs {
			resized[d.Before.Labels.String()] = true
		}
	}
	for i, d := range c.Differences {
		if d.Before.Unit == "ms" && resized[d.Before.Labels.String()] {
			c.Differences[i].Verdict = OtherWork
		}
	}
}

// pairingKey ignores the order of labels, which a tool that rewrites JSON may change.
func pairingKey(f Figure) string {
	f.Labels = slices.SortedFunc(slices.Values(f.Labels), func(a, b Label) int { return cmp.Compare(a.Key, b.Key) })
	return f.ID() + " " + f.Unit
}

func difference(before, after Figure) Difference {
	d := Difference{Before: before, After: after}
	from, to := before.Median(), after.Median()
	if change := (to - from) / math.Abs(from); !math.IsNaN(change) && !math.IsInf(change, 0) {
		d.Change = change
	}
	switch {
	case from == to:
		d.Verdict = Same
	case before.Better == Neither:
		d.Verdict = Differs
	case min(len(before.Samples), len(after.Samples)) < fewestRounds:
		d.Verdict = TooFew
	case from != 0 && math.Abs(d.Change) <= max(smallestChange, before.Spread(), after.Spread()) || chance(before, after) >= significance:
		d.Verdict = WithinNoise
	case to > from == (before.Better == Higher):
		d.Verdict = Better
	default:
		d.Verdict = Worse
	}
	return d
}

// chance is how likely samples so far apart are, if nothing changed.
func chance(a, b Figure) float64 {
	of := func(f Figure) *benchmath.Sample {
		return benchmath.NewSample(slices.Clone(f.Samples), &benchmath.DefaultThresholds)
	}
	return benchmath.AssumeNothing.Compare(of(a), of(b)).P
}

func (c *Comparison) warnf(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}

func (c *Comparison) warnOfConditions(before, after *Report) {
	first, second := before.Machine, after.Machine
	if first.Build, second.Build = "", ""; first != second { // two builds are what one usually compares
		c.warnf("The machines differ: %v, then %v.", first, second)
	}
	var keys []string
	for _, l := range slices.Concat(before.Settings, after.Settings) {
		if from, to := before.Settings.Get(l.Key), after.Settings.Get(l.Key); from != to && !slices.Contains(keys, l.Key) {
			keys = append(keys, l.Key)
			c.warnf("The setting %s differs: %q, then %q.", l.Key, from, to)
		}
	}
	if slices.ContainsFunc(c.Differences, func(d Difference) bool {
		return d.Verdict == Differs && slices.Contains([]string{Size, Questions, Rechecked}, d.Before.Name)
	}) {
		c.warnf("The runs did not do the same work: see the figures that differ. Work is sized to the budget and the machine's speed.")
	}
	for i, r := range []*Report{before, after} {
		which := []string{"first", "second"}[i]
		if alone := len(r.Figures) - len(c.Differences); alone > 0 {
			c.warnf("Figures only in the %s run: %d.", which, alone)
		}
		if notice := r.noise(); notice != "" {
			c.warnf("In the %s run, %s.", which, notice)
		}
	}
}

// Write writes the comparison as a [Table] or as [JSON].
func (c *Comparison) Write(w io.Writer, format Format) error {
	if format == JSON {
		return writeJSON(w, c)
	} else if format != Table {
		return fmt.Errorf("a comparison is written as table or json, not %s; benchstat takes the runs themselves", format)
	}
	var b bytes.Buffer
	for i, section := range groupBy(c.Differences, func(d Difference) string { return d.Before.Section }) {
		rows := [][]string{{"", "", "before", "after", "", "change", ""}}
		for _, d := range section {
			change := ""
			if d.Change != 0 {
				change = fmt.Sprintf("%+.1f%%", 100*d.Change)
			}
			rows = append(rows, []string{d.Before.Labels.String(), d.Before.Name, d.Before.cell(""), d.After.cell(""), d.Before.Unit, change, string(d.Verdict)})
		}
		if i > 0 {
			b.WriteByte('\n')
		}
		fmt.Fprintln(&b, printable(section[0].Before.Section))
		writeColumns(&b, "  ", rows)
	}
	writeNotes(&b, c.Warnings)
	_, err := b.WriteTo(w)
	return err
}
