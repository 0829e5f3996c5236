package kernels

import (
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestLimitPicksTheBestSetUnderIt(t *testing.T) {
	named := func(name string, supported bool) *Set {
		s := portable
		s.Name, s.supported = name, supported
		return &s
	}
	sets := []*Set{&portable, named("low", true), named("absent", false), named("high", true)}
	for limit, want := range map[string]string{"": "high", "high": "high", "absent": "low", " LOW ": "low", "portable": "portable"} {
		if got, err := choose(sets, limit); err != nil || got.Name != want {
			t.Errorf("limit %q: got %v, %v; want %s", limit, got, err, want)
		}
	}
	if _, err := choose(sets, "sse"); err == nil || !strings.Contains(err.Error(), "portable, low, absent, high") {
		t.Errorf("an unknown limit gave %v", err)
	}
}

func TestSelfTestRejectsASetWithAnyBrokenKernel(t *testing.T) {
	for name, damage := range map[string]func(*Set){
		"tile":          func(s *Set) { s.tile = func(_, _ Matrix, _ panels, _ int, _ prefetch) {} },
		"transposeF32":  func(s *Set) { s.transposeF32 = s.transposeF16 },
		"transposeF16":  func(s *Set) { s.transposeF16 = s.transposeBF16 },
		"transposeBF16": func(s *Set) { s.transposeBF16 = s.transposeF16 },
		"norm":          func(s *Set) { s.norm = func(_, _ Matrix, _, _ []float32, _, _ float32) {} },
		"softmax":       func(s *Set) { s.softmax = func(x Matrix, _ float32) { portableSoftmax(x, 1) } },
		"add":           func(s *Set) { s.add = s.max },
		"max":           func(s *Set) { s.max = s.add },
		"geluGate":      func(s *Set) { s.geluGate = s.max },
		"rope":          func(s *Set) { s.rope = func(_, _ Matrix) {} },
		"rotate": func(s *Set) {
			s.rotate = func(d, x, _, f, st, _ []float32, n, p float32) { portableRotate(d, x, x, f, st, nil, n, p) }
		},
		"wordsF32":  func(s *Set) { s.wordsF32 = s.wordsF16 },
		"wordsF16":  func(s *Set) { s.wordsF16 = s.wordsBF16 },
		"wordsBF16": func(s *Set) { s.wordsBF16 = s.wordsF16 },
		"tileInt16": func(s *Set) { s.tileInt16 = s.tile },
		"round":     func(s *Set) { s.round = func([]byte, []float32, []float32) {} },
		"tileInt8":  func(s *Set) { s.layout = offsetQuads },
	} {
		broken := portable
		broken.Name = "broken"
		damage(&broken)
		if got, err := choose([]*Set{&portable, &broken}, ""); err != nil || got.Name != "portable" || !slices.Equal(got.Rejected, []string{"broken"}) {
			t.Errorf("with a broken %s: chose %s, rejected %v, error %v", name, got.Name, got.Rejected, err)
		}
	}
}

func TestEverySetPassesItsSelfTest(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, _ *rand.Rand) {
		if !s.agreesWith(&portable) {
			t.Error("disagrees with the portable set")
		}
	})
}

// The checksum was recorded from the avx2 set. It lets what is measured on one set stand for the others,
// which may be of another architecture. A change to a template's arithmetic changes it for all.
func TestVectorSetsGiveTheSameBits(t *testing.T) {
	const want = 0x5d37466b
	eachSet(t, func(t *testing.T, s *Set, r *rand.Rand) {
		if s == &portable {
			t.Skip("plain Go rounds differently")
		}
		const n = 3 * Strip
		x, y := Dense(make([]float32, n*n), n, n), Dense(make([]float32, 7*n), 7, n)
		for i := range x.Data {
			x.Data[i] = float32(r.IntN(1<<20)-1<<19) / (1 << 17)
		}
		results := s.probe()
		s.Mul(y, x.Slice(0, y.Rows), x)
		s.Norm(y, y, x.Row(8), x.Row(9), 1e-5)
		s.GELUGate(y, y, x.Slice(10, 10+y.Rows))
		s.RoPE(y.Columns(0, Strip), y.Columns(Strip, Strip))
		results = append(results, y.Data...)
		s.Softmax(y.Columns(0, n-Lanes), 0.125)
		if got := crc32.ChecksumIEEE(asBytes(append(results, y.Data...))); got != want {
			t.Errorf("checksum %#x, want %#x", got, want)
		}
	})
}
