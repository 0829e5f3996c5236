package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// A loop is the innermost one of a kernel's highest tile, and the multiply that it is built round.
type loop struct {
	file, symbol string
	multiply     *regexp.Regexp
	bare         string // that multiply alone, into any register
}

var (
	fmlaLoop  = loop{"neon", "tileNEON", regexp.MustCompile(`fmla`), "fmla v%d.4s, v30.4s, v31.s[0]"}
	smlalLoop = loop{"neon", "tileInt8NEON", regexp.MustCompile(`smull|smlal`), "smlal v%d.8h, v30.8b, v31.8b"}
	sdotLoop  = loop{"dotprod", "tileInt8DotProd", regexp.MustCompile(`sdot`), "sdot v%d.4s, v30.16b, v31.4b[0]"}
	smmlaLoop = loop{"i8mm", "tileInt8I8MM", regexp.MustCompile(`smmla`), "smmla v%d.4s, v30.16b, v31.16b"}
)

// This is llvm-mca's model of each core, with every load in the first cache. It times nothing.
func TestInnerLoopsNearTheModelledPeak(t *testing.T) {
	texts := generated(t, neonFiles())
	table := "\n| Core | Multiply | In the loop | Cycles at peak | Cycles | Share of peak |\n|---|---|---|---|---|---|\n"
	for _, core := range []struct {
		name  string
		int8  loop
		least float64
	}{
		{"cortex-a72", smlalLoop, 0.85},
		{"neoverse-n1", sdotLoop, 0.85},
		{"neoverse-v1", smmlaLoop, 0.85},
		// These are not tuned for, and their floors only catch a step back.
		{"neoverse-v2", smmlaLoop, 0.7},
		{"cortex-a53", smlalLoop, 0.4},
		{"cortex-a55", sdotLoop, 0.5},
	} {
		for _, l := range []loop{fmlaLoop, core.int8} {
			body := l.body(t, texts[l.file])
			multiplies := len(l.multiply.FindAllString(body, -1))
			peak, cycles := float64(multiplies)*l.bareCycles(t, core.name), modelledCycles(t, core.name, body)
			name, _, _ := strings.Cut(strings.ToUpper(l.bare), " ")
			table += fmt.Sprintf("| %s | %s | %d | %.0f | %.1f | %.1f%% |\n", core.name, name, multiplies, peak, cycles, 100*peak/cycles)
			if !(peak/cycles >= core.least) {
				t.Errorf("%s on %s is under %.0f%% of the peak", l.symbol, core.name, 100*core.least)
			}
		}
	}
	t.Log(table)
}

// body returns the loop in Arm's syntax. The first loop to close in a kernel is the one wanted.
func (l loop) body(t *testing.T, text string) string {
	t.Helper()
	_, text, _ = strings.Cut(text, "TEXT ·"+l.symbol+"(")
	end := regexp.MustCompile(`\tBGE (loop\d+)\n`).FindStringSubmatch(text)
	text, _, _ = strings.Cut(text, end[0])
	_, text, _ = strings.Cut(text, end[1]+":\n")
	var body strings.Builder
	for line := range strings.Lines(text) {
		_, mnemonic, ok := strings.Cut(line, "// ")
		if !ok {
			t.Fatalf("%s: cannot model %q", l.symbol, line)
		}
		body.WriteString(mnemonic)
	}
	// The model of the N1 prices MLA by lane at a quarter of its vector form. Take the dearer, to be safe.
	dearer := regexp.MustCompile(`(?m)^(mla .*)\.s\[\d\]$`).ReplaceAllString(body.String(), "$1.4s")
	return "top:\n" + dearer + "b.ge top\n"
}

func (l loop) bareCycles(t *testing.T, core string) float64 {
	t.Helper()
	const independent = 24
	var stream strings.Builder
	for r := range independent {
		fmt.Fprintf(&stream, l.bare+"\n", r)
	}
	return modelledCycles(t, core, stream.String()) / independent
}

// modelledCycles returns what one more turn of a loop costs, which leaves out filling the pipeline.
func modelledCycles(t *testing.T, core, body string) float64 {
	t.Helper()
	total := func(turns int) float64 {
		report := llvm(t, "llvm-mca", body, "-mtriple=aarch64", "-mcpu="+core, "-all-views=false", "-summary-view", fmt.Sprint("-iterations=", turns))
		cycles, err := strconv.ParseFloat(regexp.MustCompile(`Total Cycles: +(\d+)`).FindStringSubmatch(report)[1], 64)
		if err != nil {
			t.Fatal(err)
		}
		return cycles
	}
	const turns = 50
	return (total(2*turns) - total(turns)) / turns
}
