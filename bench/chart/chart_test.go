package chart

import (
	"bytes"
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"
	"pgregory.net/rapid"

	"github.com/layago/laya-go/bench"
	"github.com/layago/laya-go/bench/peers"
)

func TestMain(m *testing.M) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "30") // flags on the command line are parsed later, and win
	os.Exit(m.Run())
}

// A madeUp run has invented figures.
type madeUp struct{ *bench.Report }

func newRun() madeUp {
	return madeUp{&bench.Report{
		Machine:  bench.Machine{CPU: "Test CPU", Kernels: "avx2"},
		Settings: bench.Labels{}.With("model", peers.StandIn).With("threads", 3),
	}}
}

func (r madeUp) add(section, name string, labels bench.Labels, samples ...float64) {
	r.Add(bench.Figure{Section: section, Name: name, Labels: labels, Unit: "x", Samples: samples})
}

func (r madeUp) peer(name string, speed, drift, flips float64) madeUp {
	labels, keeps := bench.Labels{}.With(peers.PeerLabel, name), 1.0
	if flips > 5 {
		keeps = 0
	}
	r.add(peers.SpeedSection, peers.Speed, labels.With(peers.WorkloadLabel, "one"), speed/1.1)
	r.add(peers.SpeedSection, peers.Speed, labels.With(peers.WorkloadLabel, "long"), speed*1.1)
	for name, value := range map[string]float64{peers.Speed: speed, peers.DriftMean: drift, peers.Flips: flips, peers.Questions: 100, peers.Keeps: keeps} {
		r.add(peers.AgreementSection, name, labels, value)
	}
	return r
}

func (r madeUp) length(tokens any, samples ...float64) madeUp {
	r.add("length", bench.Speed, bench.Labels{}.With("length", tokens), samples...)
	return r
}

func (r madeUp) roofline(int8s, f32s, memory float64) madeUp {
	r.add(bench.PeakSection, bench.MemoryPeak, nil, memory)
	for name, peak := range map[string]float64{bench.Int8Peak: int8s, bench.F32Peak: f32s} {
		r.add(bench.PeakSection, name, nil, peak)
		for _, rows := range []float64{1, 12, 96} {
			labels := bench.Labels{}.With("kernel", name).With("rows", rows)
			r.add(bench.RooflineSection, bench.Intensity, labels, rows)
			r.add(bench.RooflineSection, bench.Arithmetic, labels, 0.9*min(peak, rows*memory))
		}
	}
	return r
}

func everything() madeUp {
	return newRun().peer(peers.Reference, 100, 0, 0).peer("ort-int8", 300, 0.2, 25).peer(peers.Fast, 400, 0.004, 1).
		length(32, 1500, 1400).length(8192, 450).roofline(600, 200, 30)
}

type fataler interface{ Fatal(...any) }

func drawn(t fataler, run madeUp) map[string]string {
	charts, err := Draw(run.Report)
	if err != nil {
		t.Fatal(err)
	}
	svgs := map[string]string{}
	for _, c := range charts {
		for tokens := xml.NewDecoder(bytes.NewReader(c.SVG)); err == nil; {
			_, err = tokens.Token()
		}
		if !errors.Is(err, io.EOF) || bytes.Contains(c.SVG, []byte("NaN")) || bytes.Contains(c.SVG, []byte("Inf")) {
			t.Fatal(c.Name, " is not a sound SVG file: ", err)
		}
		svgs[c.Name], err = string(c.SVG), nil
	}
	return svgs
}

func TestChartsSayWhatWasRunAndWhoChangesTheAnswers(t *testing.T) {
	svgs := drawn(t, everything())
	for name, wanted := range map[string][]string{
		"peers":     {"changes 25% of the answers", "tokens a second", ">400<", "published weights were not run", "Model: stand-in"},
		"agreement": {"dynamic int8: 25 flips", "laya-go fast: 1 flip<", "PyTorch: the reference", "Model: stand-in"},
		"roofline":  {"int8 peak, 600 Gop/s", "fp32 peak, 200 Gop/s", "memory peak, 30 GB/s", "Seeded weights"},
		"length":    {">8,192<", ">1,450<", "Model: stand-in"},
	} {
		for _, want := range append(wanted, "Test CPU, avx2 kernels, 3 threads", "fill:#FFFFFF", "<title>", "Arial") {
			if !strings.Contains(svgs[name], want) {
				t.Errorf("%s lacks %q", name, want)
			}
		}
	}
}

func TestBarsAreAsLongAsTheSpeeds(t *testing.T) {
	var lengths []float64
	bar := regexp.MustCompile(`d="M([\d.]+),[\d.]+L([\d.]+),[^"]*Z" style="fill:#(999999|0072B2)`)
	for _, match := range bar.FindAllStringSubmatch(drawn(t, everything())["peers"], -1) {
		from, _ := strconv.ParseFloat(match[1], 64)
		to, _ := strconv.ParseFloat(match[2], 64)
		lengths = append(lengths, to-from)
	}
	if len(lengths) != 2 || math.Abs(lengths[1]/lengths[0]-4) > 0.01 {
		t.Errorf("the filled bars of 100 and 400 are %v long", lengths)
	}
}

func TestOnlyChartsWithFiguresAreDrawn(t *testing.T) {
	if svgs := drawn(t, newRun().length(64, 900)); len(svgs) != 1 || svgs["length"] == "" {
		t.Errorf("%d charts", len(svgs))
	}
	if _, err := Draw(newRun().Report); !errors.Is(err, errNoFigures) {
		t.Error(err)
	}
}

func TestFiguresThatCannotBeDrawnAreNamed(t *testing.T) {
	without := func(name string) madeUp {
		run := everything()
		run.Figures = slices.DeleteFunc(run.Figures, func(f bench.Figure) bool { return f.Name == name })
		return run
	}
	crowded := newRun()
	for tokens := range maxMarks + 1 {
		crowded.length(tokens+1, 5)
	}
	for want, run := range map[string]madeUp{
		"length=64 has 0":       newRun().length(64, 0),
		"length=64 has 1e+300":  newRun().length(64, 1e300),
		"has no samples":        newRun().length(64),
		"length=NaN has no len": newRun().length("NaN", 5),
		"over the limit of 200": crowded,
		`no figure "flips"`:     without(peers.Flips),
		"lacks the memory peak": without(bench.MemoryPeak),
		"lacks the int8 peak":   without(bench.Int8Peak),
	} {
		if _, err := Draw(run.Report); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %s", err, want)
		}
	}
}

func TestAnyTextAndScaleGiveSoundFiles(t *testing.T) {
	size := rapid.Custom(func(t *rapid.T) float64 { return math.Pow(10, rapid.Float64Range(-8, 14).Draw(t, "power")) })
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text") + `</text><script>&`
		run := newRun().peer(text, size.Draw(t, "speed"), size.Draw(t, "drift"), 50).length(size.Draw(t, "tokens"), size.Draw(t, "rate")).
			roofline(size.Draw(t, "int8"), size.Draw(t, "fp32"), size.Draw(t, "memory"))
		run.Machine.CPU = text
		for name, svg := range drawn(t, run) {
			if strings.Contains(svg, "<script") {
				t.Fatal(name, " has a script")
			}
		}
	})
}

// The labels' boxes are read back from the file, with the font's own widths.
func TestLabelsOfClosePeersDoNotOverlap(t *testing.T) {
	label := regexp.MustCompile(`<text x="([\d.]+)" y="-([\d.]+)"[^>]*>([^<]*: [^<]*(flips?|reference))<`)
	rapid.Check(t, func(t *rapid.T) {
		run, names := newRun(), append(peers.Names(), peers.Fast, peers.Exact)
		for _, name := range names {
			speed, drift := rapid.IntRange(100, 600).Draw(t, "speed"), rapid.SampledFrom([]float64{0, 0.004, 0.008, 0.011, 0.2}).Draw(t, "drift")
			run.peer(name, float64(speed), drift, 0)
		}
		var boxes []vg.Rectangle
		for _, match := range label.FindAllStringSubmatch(drawn(t, run)["agreement"], -1) {
			var box vg.Rectangle
			_, _ = fmt.Sscan(match[1]+" "+match[2], &box.Min.X, &box.Min.Y)
			box.Max = box.Min.Add(vg.Point{X: lettering(9, ink).Width(match[3]), Y: 9})
			for _, other := range boxes {
				if box.Min.X < other.Max.X && other.Min.X < box.Max.X && box.Min.Y < other.Max.Y && other.Min.Y < box.Max.Y {
					t.Fatalf("%s overlaps another label", match[3])
				}
			}
			boxes = append(boxes, box)
		}
		if len(boxes) != len(names) {
			t.Fatalf("%d labels", len(boxes))
		}
	})
}

func TestNumbersHaveCommasAndThreeDigits(t *testing.T) {
	for x, want := range map[float64]string{0.1234: "0.123", 999: "999", 1234.5: "1,234", 1234567: "1,234,567"} {
		if got := Number(x); got != want {
			t.Errorf("%v gave %s", x, got)
		}
	}
}
