package engine

import (
	"testing"

	"github.com/layago/laya-go/internal/synthetic"
	"github.com/layago/laya-go/weights"
)

// balance is the share of threads' time that a layer's products keep them busy, if all are equally fast and
// none takes over another's tasks.
func balance(c weights.Config, rows, threads int) float64 {
	d, inner := c.Hidden/headSize, c.Intermediate/headSize
	var useful, held int
	for _, job := range []struct{ strips, cost int }{{3 * d, d}, {d, d}, {inner, 2 * d}, {d, inner}} {
		groups := rowGroups(job.strips, rows, (&fastLinear{}).groupRows(), threads)
		busiest := 0
		for thread := range threads {
			load := 0
			for task, last := share(job.strips*groups, thread, threads); task < last; task++ {
				first, end := rowGroup(rows, task/job.strips, groups)
				load += end - first
			}
			busiest = max(busiest, load)
		}
		useful, held = useful+job.strips*rows*job.cost, held+busiest*threads*job.cost
	}
	return float64(useful) / float64(held)
}

func TestWorkDividesEvenlyAmongManyThreads(t *testing.T) {
	for name, c := range map[string]weights.Config{"english": synthetic.English(), "multilingual": synthetic.Multilingual()} {
		for _, rows := range []int{50, 132, 512} {
			worst, mean := 1.0, 0.0
			for threads := 4; threads <= 64; threads++ {
				worst, mean = min(worst, balance(c, rows, threads)), mean+balance(c, rows, threads)/61
			}
			t.Logf("%s, %d tokens: %.0f%% on 4 threads, %.0f%% on 16, %.0f%% on 64; from 4 to 64, mean %.0f%% and worst %.0f%%", name, rows,
				100*balance(c, rows, 4), 100*balance(c, rows, 16), 100*balance(c, rows, 64), 100*mean, 100*worst)
			if worst < 0.8 || mean < 0.9 {
				t.Errorf("%s, %d tokens: uneven", name, rows)
			}
		}
	}
}
