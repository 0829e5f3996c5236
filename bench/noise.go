package bench

import (
	"fmt"
	"strings"
)

// noisySpread is the spread above which differences of a tenth can no longer be seen.
const noisySpread = 0.1

// NoteNoise adds a notice if the repeats of any speed or time differ too much to be trusted.
func (r *Report) NoteNoise() {
	if notice := r.noise(); notice != "" {
		r.Notef("Beware: %s. Stop other work and run again.", notice)
	}
}

func (r *Report) noise() string {
	var worst Figure
	noisy, timed := 0, 0
	for _, f := range r.Figures {
		if f.Better == Neither || len(f.Samples) < 2 || f.Unit != "ms" && f.Unit != "s" && !strings.HasSuffix(f.Unit, "/s") {
			continue
		}
		timed++
		if f.Spread() > noisySpread {
			noisy++
		}
		if f.Spread() > worst.Spread() {
			worst = f
		}
	}
	if noisy == 0 {
		return ""
	}
	return fmt.Sprintf("the machine was too noisy: %d of %d timings vary by more than ±%.0f%%, and the worst by ±%.0f%% (%s)",
		noisy, timed, 100*noisySpread, 100*worst.Spread(), worst.ID())
}
