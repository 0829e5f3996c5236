package main

import (
	"encoding/hex"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var (
	handEncoded = regexp.MustCompile(`(?m)^\t((?:WORD|LONG) .*) // (.*)$`)
	hexNumber   = regexp.MustCompile(`0x([0-9a-f]+)`)
	llvmBytes   = regexp.MustCompile(`encoding: \[(.*)\]`)
)

// littleEndian returns in hex the bytes of the hex numbers in text.
func littleEndian(text string) string {
	var all []byte
	for _, number := range hexNumber.FindAllStringSubmatch(text, -1) {
		b, _ := hex.DecodeString(number[1])
		slices.Reverse(b)
		all = append(all, b...)
	}
	return hex.EncodeToString(all)
}

// expectEncodings assembles the comment of each hand-encoded line of text, and compares the bytes.
func expectEncodings(t *testing.T, text string, args ...string) {
	t.Helper()
	distinct := map[[2]string]bool{}
	for _, line := range handEncoded.FindAllStringSubmatch(text, -1) {
		distinct[[2]string(line[1:])] = true
	}
	lines := slices.Collect(maps.Keys(distinct))
	var source strings.Builder
	for _, line := range lines {
		source.WriteString(line[1] + "\n")
	}
	encodings := llvmBytes.FindAllStringSubmatch(llvm(t, "llvm-mc", source.String(), append(args, "-show-encoding")...), -1)
	if len(lines) == 0 || len(encodings) != len(lines) {
		t.Fatalf("llvm-mc gave %d encodings for %d instructions", len(encodings), len(lines))
	}
	for i, line := range lines {
		if got, want := littleEndian(line[0]), littleEndian(encodings[i][1]); got != want {
			t.Errorf("%s: got the bytes %s, want %s", line[1], got, want)
		}
	}
	t.Logf("%d distinct instructions", len(lines))
}

// Each file is assembled with only the extension that its set asks the CPU for.
func TestNEONWordsAreWhatLLVMAssembles(t *testing.T) {
	extensions := map[string]string{"neon": "+neon", "dotprod": "+dotprod", "i8mm": "+i8mm"}
	for name, text := range generated(t, neonFiles()) {
		t.Run(name, func(t *testing.T) { expectEncodings(t, text, "-triple=aarch64", "-mattr="+extensions[name]) })
	}
}

func TestNEONLeavesReservedRegistersAlone(t *testing.T) {
	reserved := regexp.MustCompile(`\b([Rxw](18|2[7-9]|3[01])|sp|RSP|g)\b`)
	for name, text := range generated(t, neonFiles()) {
		if r := reserved.FindString(text); r != "" {
			t.Errorf("%s uses %s", name, r)
		}
	}
}

func TestVEXDotsAreWhatLLVMAssembles(t *testing.T) {
	expectEncodings(t, generated(t, x86Files())["avxvnni"], "-triple=x86_64", "-x86-asm-syntax=intel")
}

// Go's assembler turns to EVEX without a word, so this looks at the bytes that it makes of each line.
func TestAVX2FilesNeedNoAVX512(t *testing.T) {
	texts := generated(t, x86Files())
	high := regexp.MustCompile(`\b([XY](1[6-9]|[23]\d)|[ZK]\d+)\b`)
	for name, allowed := range map[string]bool{"avx2": false, "avxvnni": false, "avx512vnni": true} {
		if r := high.FindString(texts[name]); (r != "") != allowed {
			t.Errorf("%s: the first AVX-512 register is %q", name, r)
		}
		if n := countEVEX(t, texts[name]); (n > 0) != allowed {
			t.Errorf("%s has %d EVEX instructions", name, n)
		}
	}
}

func countEVEX(t *testing.T, text string) (count int) {
	t.Helper()
	dir := t.TempDir()
	source := filepath.Join(dir, "kernels.s")
	if err := os.WriteFile(source, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	include := filepath.Join(strings.TrimSpace(string(root)), "pkg", "include")
	cmd := exec.Command("go", "tool", "asm", "-S", "-p", "kernels", "-I", include, "-o", filepath.Join(dir, "kernels.o"), source)
	cmd.Env = append(os.Environ(), "GOARCH=amd64")
	listing, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, listing)
	}
	// The listing has each function's instructions with their offsets, and then its bytes.
	vector := regexp.MustCompile(`(?m)^\t0x[0-9a-f]+ (\d+) \(.*\)\tV`)
	dump := regexp.MustCompile(`(?m)^\t0x[0-9a-f]+((?: [0-9a-f]{2})+)  `)
	for _, function := range strings.Split(string(listing), " STEXT ")[1:] {
		var code []string
		for _, line := range dump.FindAllStringSubmatch(function, -1) {
			code = append(code, strings.Fields(line[1])...)
		}
		for _, line := range vector.FindAllStringSubmatch(function, -1) {
			if offset, _ := strconv.Atoi(line[1]); code[offset] == "62" {
				count++
			}
		}
	}
	return count
}
