package kernels

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestConvertingAStripEqualsPackingItAnew(t *testing.T) {
	const blocks = 3
	r := rand.NewChaCha8([32]byte{})
	packed := map[Layout][]byte{}
	for _, l := range distinctLayouts() {
		packed[l] = make([]byte, StripBytes(blocks*Strip))
	}
	codes := make([]byte, blocks*blockBytes)
	for column := range Strip {
		_, _ = r.Read(codes)
		for l, strip := range packed {
			l.putColumn(strip, column, codes, float32(column), -float32(column))
		}
	}
	for to, want := range packed {
		for from, strip := range packed {
			got := guarded(t, len(strip))
			if to.Convert(got, strip, from); !bytes.Equal(got, want) {
				t.Errorf("%v to %v differs", from, to)
			}
		}
	}
}

func TestLayoutsAreKnownBySetName(t *testing.T) {
	for _, s := range all() {
		if got, err := LayoutOf(strings.ToUpper(s.Name)); err != nil || got != s.Layout() {
			t.Errorf("%s: got %v, %v; want %v", s.Name, got, err, s.Layout())
		}
	}
	if _, err := LayoutOf("sve"); err == nil || !strings.Contains(err.Error(), "dotprod, i8mm, neon, portable") {
		t.Errorf("an unknown name gave %v", err)
	}
	named := map[string]bool{}
	for _, l := range distinctLayouts() {
		if named[l.String()] {
			t.Errorf("two layouts are called %v, so they would share a cache entry", l)
		}
		named[l.String()] = true
	}
}

func BenchmarkConvert(b *testing.B) {
	strip, dst := make([]byte, StripBytes(1024)), make([]byte, StripBytes(1024))
	for _, l := range distinctLayouts() {
		b.Run(l.String(), func(b *testing.B) {
			b.SetBytes(int64(len(strip)))
			for b.Loop() {
				l.Convert(dst, strip, offsetQuads)
			}
		})
	}
}

// distinctLayouts returns every layout once, in a fixed order.
func distinctLayouts() []Layout {
	return slices.Compact(slices.SortedFunc(maps.Values(layouts), func(a, b Layout) int { return strings.Compare(a.String(), b.String()) }))
}
