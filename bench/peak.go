package bench

import (
	"context"
	"math"
	"strconv"
	"time"

	"github.com/klauspost/cpuid/v2"

	"github.com/layago/laya-go/internal/pool"
	"github.com/layago/laya-go/kernels"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/weights"
)

const (
	// A sample of a peak is the best of a few bursts, since whatever disturbs one can only slow it.
	bursts       = 3
	longestBurst = 15 * time.Millisecond
	// tasksPerThread lets fast cores take work from slow ones, as they do in the model.
	tasksPerThread = 64
	readChunk      = 1 << 20
)

// A gauge runs kernels by themselves, on the kind of pool that the model uses.
type gauge struct {
	*pool.Pool
	set   *kernels.Set
	burst time.Duration
}

func (s Suite) newGauge(how setup) gauge {
	return gauge{pool.New(how.threads), how.set, min(longestBurst, s.budget()/500)}
}

// rate makes a trial of billions of units of work a second, where task does so many turns of so much work each.
func (g gauge) rate(work float64, task func(turns, thread int)) Trial[float64] {
	turns, tasks := 1, tasksPerThread*g.Size()
	job := pool.Func(func(_, thread int) { task(turns, thread) })
	return func(ctx context.Context) (best float64, _ error) {
		for done := 0; done < bursts; {
			took, err := g.time(ctx, tasks, job)
			if err != nil {
				return 0, err
			}
			if took < g.burst/2 {
				turns *= 2
				continue
			}
			best, done = max(best, work*float64(turns)*float64(tasks)/float64(took.Nanoseconds())), done+1
		}
		return best, nil
	}
}

func (g gauge) time(ctx context.Context, tasks int, job pool.Job) (time.Duration, error) {
	return Timed(func(context.Context) error { return g.Run(tasks, job) })(ctx)
}

// arithmetic makes a trial of the Gop/s of a precision's multiply instructions.
func (g gauge) arithmetic(p laya.Precision) Trial[float64] {
	peak := g.set.PeakF32()
	if p == laya.Fast {
		peak = g.set.PeakInt8()
	}
	return g.rate(float64(peak.Operations), func(turns, _ int) { peak.Run(turns) })
}

// bandwidth makes a trial of the GB/s at which all of memory is read.
func (g gauge) bandwidth(memory []byte) Trial[float64] {
	job := pool.Func(func(chunk, _ int) { g.set.Read(kernels.AsFloats(memory[chunk*readChunk:][:readChunk])) })
	return func(ctx context.Context) (best float64, _ error) {
		for done, began := 0, time.Now(); done == 0 || done < bursts && time.Since(began) < bursts*g.burst; done++ {
			took, err := g.time(ctx, len(memory)/readChunk, job)
			if err != nil {
				return 0, err
			}
			best = max(best, float64(len(memory))/float64(took.Nanoseconds()))
		}
		return best, nil
	}
}

// beyondCaches returns the bytes of a buffer that no cache holds. A CPU reports only the cache of one group of cores,
// so the size also grows with the threads. The tests lower it.
var beyondCaches = func(threads int) int {
	most := int64(4 << 30)
	if strconv.IntSize == 32 {
		most = 256 << 20
	}
	return int(min(max(256<<20, 8*int64(cpuid.CPU.Cache.L3), int64(threads)*(32<<20)), most))
}

// streamedMemory returns copies of a pattern that fill such a buffer. It is memory of the kind that packed weights get,
// and written to, since pages that are not would all be one page of zeros.
func streamedMemory(ctx context.Context, threads int, pattern []byte) (*weights.Entry, error) {
	return weights.Cache{}.Load(ctx, weights.Key{Kind: "stream"}, beyondCaches(threads)/readChunk*readChunk, func(buf []byte) error {
		for filled := copy(buf, pattern); filled < len(buf); {
			filled += copy(buf[filled:], buf[:filled])
		}
		return nil
	})
}

func (r *Report) addPeaks(int8s, f32s, memory []float64) {
	r.Add(
		Figure{Section: PeakSection, Name: Int8Peak, Unit: "Gop/s", Better: Higher, Samples: int8s},
		Figure{Section: PeakSection, Name: F32Peak, Unit: "Gop/s", Better: Higher, Samples: f32s},
		Figure{Section: PeakSection, Name: MemoryPeak, Unit: "GB/s", Better: Higher, Samples: memory},
	)
}

// shareOf returns rates as percentages of a limit. One above it is shown as it is, with a note.
func (r *Report) shareOf(rates []float64, limit float64) []float64 {
	if quantile(rates, 0.5) > limit {
		r.Notef("A share is above 100%%, which means that something slowed the measuring of the peak. Run again.")
	}
	return sample(rates, func(rate float64) float64 { return 100 * rate / math.Max(limit, math.SmallestNonzeroFloat32) })
}
