package bench

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/layago/laya-go/internal/pool"
	"github.com/layago/laya-go/kernels"
	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/weights"
)

// productInputs is the hidden size of the English shape.
const productInputs = 1024

// productRows go from where memory is the limit to the most that the engine multiplies at once in int8.
var productRows = []int{1, 2, 4, 6, 12, 24, 48, 96}

// Roofline times the kernels alone, and needs no model. The two matrix products read their weights from memory, as in
// the model, and are set against the lower of the arithmetic peak and what the memory peak allows at their intensity.
func (s Suite) Roofline(ctx context.Context, r *Report) error {
	how, err := s.machineSetup(r)
	if err != nil {
		return err
	}
	g := s.newGauge(how)
	defer g.Close()
	desks := make([]desk, how.threads)
	for i := range desks {
		desks[i] = newDesk(how.set)
	}
	products := []*product{int8Product(how.set, desks[0]), f32Product(how.set, desks[0])}
	trials := []Trial[float64]{g.arithmetic(laya.Fast), g.arithmetic(laya.Exact), nil}
	slice := s.budget() / time.Duration(2*plannedRounds*len(products)*len(productRows))
	for _, p := range products {
		memory, err := streamedMemory(ctx, how.threads, p.strip)
		if err != nil {
			return err
		}
		defer memory.Close()
		p.memory, trials[2] = memory.Data, g.bandwidth(memory.Data)
		for _, rows := range productRows {
			trials = append(trials, p.trial(g, desks, rows, slice))
		}
	}
	others := rowKernels(how.set)
	for _, k := range others {
		trials = append(trials, g.rate(float64(rowKernelRows*k.cols), func(turns, thread int) {
			for range turns {
				k.run(&desks[thread])
			}
		}))
	}
	s.tell("timing for about %v", s.budget())
	samples, err := Interleave(ctx, s.plan(), trials...)
	if err != nil {
		return err
	}
	rates := samples[3 : len(samples)-len(others)]
	r.addRoofline(products, samples[:2], samples[2], rates)
	for i, k := range others {
		r.Add(Figure{
			Section: RowKernelSection, Name: Speed, Labels: Labels{{"kernel", k.name}}, Unit: "Gvalues/s", Better: Higher,
			Samples: samples[3+len(rates)+i],
		})
	}
	r.Notef("The products have %d inputs and read their weights from %d MB of memory. The other kernels work in the cache, as in the model.",
		productInputs, len(products[0].memory)/1e6)
	return nil
}

// addRoofline takes peaks by product, and rates by product and then by rows.
func (r *Report) addRoofline(products []*product, peaks [][]float64, bandwidth []float64, rates [][]float64) {
	place := func(i int) (p *product, rows int) {
		return products[i/len(productRows)], productRows[i%len(productRows)]
	}
	// A product that streams faster than the bare loop has shown a higher peak.
	for i, samples := range rates {
		p, rows := place(i)
		for round, rate := range samples {
			bandwidth[round] = max(bandwidth[round], rate/p.intensity(rows))
		}
	}
	r.addPeaks(peaks[0], peaks[1], bandwidth)
	for i, samples := range rates {
		p, rows := place(i)
		const rounding = 1 + 1e-12
		roof := min(quantile(peaks[i/len(productRows)], 0.5), rounding*p.intensity(rows)*quantile(bandwidth, 0.5))
		add := func(name, unit string, better Direction, samples ...float64) {
			labels := Labels{{"kernel", p.name}}.With("rows", rows)
			r.Add(Figure{Section: RooflineSection, Name: name, Labels: labels, Unit: unit, Better: better, Samples: samples})
		}
		add(Intensity, "op/byte", Neither, p.intensity(rows))
		add(Arithmetic, "Gop/s", Higher, samples...)
		add(Roof, "Gop/s", Higher, roof)
		add(ShareOfRoof, "%", Higher, r.shareOf(samples, roof)...)
	}
}

// A desk is one thread's operands.
type desk struct {
	x, y, out kernels.Matrix
	codes     kernels.Codes
	scratch   []float32
}

func newDesk(set *kernels.Set) desk {
	rows, random := slices.Max(productRows), rand.New(rand.NewPCG(1, 2))
	matrix := func() kernels.Matrix {
		const stride = productInputs + kernels.Lanes // as in the engine, to keep rows out of one another's cache sets
		m := kernels.Matrix{Data: kernels.Floats(rows * stride), Rows: rows, Cols: productInputs, Stride: stride}
		for i := range m.Data {
			m.Data[i] = float32(random.NormFloat64())
		}
		return m
	}
	d := desk{matrix(), matrix(), matrix(), kernels.NewCodes(rows, productInputs), kernels.Floats(kernels.WeightScratch)}
	for row := range rows {
		d.quantize(set, row)
	}
	return d
}

func (d *desk) quantize(set *kernels.Set, row int) {
	set.Quantize(d.codes, row, d.x.Row(row), d.y.Row(0), d.y.Row(1), nil, d.scratch)
}

// A product multiplies rows by one strip of weights after another.
type product struct {
	name     string // that of its peak
	strip    []byte
	multiply func(d *desk, c kernels.Matrix, strip, next []byte)
	memory   []byte // copies of the strip
	cursor   int    // the strip that has gone unread the longest
}

func int8Product(set *kernels.Set, d desk) *product {
	strip := make([]byte, kernels.StripBytes(productInputs))
	set.QuantizeStrip(strip, d.y.Slice(0, kernels.Strip), d.x.Row(0), d.x.Row(1)[:kernels.Strip], nil)
	return &product{name: Int8Peak, strip: strip, multiply: func(d *desk, c kernels.Matrix, strip, next []byte) {
		set.MulCodes(c, d.codes, strip, next)
	}}
}

func f32Product(set *kernels.Set, d desk) *product {
	strip := make([]byte, kernels.Strip*productInputs*kernels.F16.Size())
	weights.Narrow(strip, d.y.Data[:kernels.Strip*productInputs], kernels.F16)
	return &product{name: F32Peak, strip: strip, multiply: func(d *desk, c kernels.Matrix, strip, next []byte) {
		w := kernels.Weights{Data: strip, Format: kernels.F16, Rows: kernels.Strip, Cols: productInputs, Stride: productInputs}
		set.MulWeights(c, d.x.Slice(0, c.Rows), w, next, d.scratch)
	}}
}

func (p *product) intensity(rows int) float64 {
	return float64(2*rows*productInputs*kernels.Strip) / float64(len(p.strip))
}

// trial measures Gop/s for about the slice of time. It goes on through memory from where the last trial stopped, so no
// strip is still in a cache however little each trial reads.
func (p *product) trial(g gauge, desks []desk, rows int, slice time.Duration) Trial[float64] {
	all := len(p.memory) / len(p.strip)
	strip := func(i int) []byte { return p.memory[(p.cursor+i)%all*len(p.strip):][:len(p.strip)] }
	job := pool.Func(func(i, thread int) {
		d := &desks[thread]
		p.multiply(d, kernels.Dense(d.out.Data, rows, kernels.Strip), strip(i), strip(i+1))
	})
	strips := min(4*g.Size(), all)
	return func(ctx context.Context) (float64, error) {
		done, elapsed := 0, time.Duration(0)
		for done == 0 || elapsed < slice {
			took, err := g.time(ctx, strips, job)
			if err != nil {
				return 0, err
			}
			p.cursor, done, elapsed = (p.cursor+strips)%all, done+strips, elapsed+took
			if took < slice/8 {
				strips = min(2*strips, all)
			}
		}
		return p.intensity(rows) * float64(done) * float64(len(p.strip)) / float64(elapsed.Nanoseconds()), nil
	}
}
