package bench

import (
	"context"
	"fmt"
	"time"

	"github.com/layago/laya-go/laya"
)

// Overview measures the machine's peaks and, between them, the model's speed and latency on four kinds of request.
func (s Suite) Overview(ctx context.Context, r *Report) error {
	run, err := s.startUsual(ctx, r)
	if err != nil {
		return err
	}
	defer run.agent.Close()
	points, err := s.usualPoints(r, run, s.budget()/plannedRounds)
	if err != nil {
		return err
	}
	memory, err := streamedMemory(ctx, run.threads, []byte{0x3c})
	if err != nil {
		return err
	}
	defer memory.Close()
	g := s.newGauge(run.setup)
	defer g.Close()
	other := laya.Fast + laya.Exact - run.precision
	samples, err := s.timePoints(ctx, points, g.arithmetic(other), g.bandwidth(memory.Data))
	if err != nil {
		return err
	}
	peaks := map[laya.Precision][]float64{run.precision: points[0].peaks, other: samples[0]}
	r.addPeaks(peaks[laya.Fast], peaks[laya.Exact], samples[1])
	for _, p := range points {
		s.addSpeed(r, SpeedSection, p)
	}
	for _, p := range points {
		var latencies []float64
		for _, pass := range p.passes {
			latencies = append(latencies, sample(pass.latencies, milliseconds)...)
		}
		r.addPercentiles(p.labels, latencies)
	}
	return nil
}

// usualPoints shares the time of a round among the usual workloads.
func (s Suite) usualPoints(r *Report, run *runner, round time.Duration) (points []*point, _ error) {
	// Single questions get more, for their percentiles, and so does the batch, to be one.
	for _, part := range []struct {
		name   string
		sixths time.Duration
	}{{"one", 2}, {"ticket", 1}, {"long", 1}, {"batch", 2}} {
		p, err := s.pointOf(run, part.name)
		if err != nil {
			return nil, err
		}
		available := round * part.sixths / 6
		if states := len(p.workload.Requests[0].States); states > 1 {
			size := max(2, fitting(available, p.requestTakes()/time.Duration(states), states))
			if p.workload, err = s.Model.inBatches(size); err != nil {
				return nil, err
			}
			p.tokens = p.tokens * size / states
		}
		p.fit(available)
		points = append(points, p)
	}
	return s.affordable(r, points), nil
}

// pointOf returns the point of a built-in workload.
func (s Suite) pointOf(run *runner, name string) (*point, error) {
	w, err := s.Model.workload(name)
	if err != nil {
		return nil, err
	}
	return &point{runner: run, labels: Labels{{"workload", name}}, workload: w, tokens: usualTokens[name]}, nil
}

// addPercentiles adds those of the latencies that have at least three requests above them.
func (r *Report) addPercentiles(labels Labels, latencies []float64) {
	for _, percent := range []int{50, 90, 99} {
		if len(latencies)*(100-percent) < 3*100 {
			r.Notef("A latency percentile is left out unless enough requests (n) were timed: 6 for p50, 30 for p90 and 300 for p99.")
			return
		}
		r.Add(Figure{
			Section: LatencySection, Name: fmt.Sprint("p", percent), Labels: labels, Unit: "ms", Better: Lower,
			Samples: []float64{quantile(latencies, float64(percent)/100)}, Basis: len(latencies),
		})
	}
}
