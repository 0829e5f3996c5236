package engine

import (
	"testing"

	"pgregory.net/rapid"
)

// The oracle numbers the tokens one by one, and applies the rule to every pair.
func TestParallelLayoutShowsEachQueryItsKeys(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var positions, options []int
		var s Sequence
		head, longest := rapid.IntRange(1, 12).Draw(t, "head"), 0
		add := func(option, from, n int) {
			for i := range n {
				positions, options = append(positions, from+i), append(options, option)
			}
		}
		add(-1, 0, head)
		for option, n := range rapid.SliceOfN(rapid.IntRange(1, 9), 1, 5).Draw(t, "options") {
			s.Markers, longest = append(s.Markers, len(positions)), max(longest, n)
			add(option, head, n)
		}
		s.OptionsEnd = len(positions)
		add(-1, head+longest, 20)
		n := rapid.IntRange(s.Markers[len(s.Markers)-1]+1, len(positions)).Draw(t, "cut")
		window, l := rapid.IntRange(0, 14).Draw(t, "window"), layOut(s, true)

		for query := range n {
			scores := make([]float32, n)
			first, end := l.reach(query, window, n)
			mask(scores[:first])
			mask(scores[end:])
			l.hideOptions(scores[first:], first, query, window)
			for key, score := range scores {
				distance := positions[key] - positions[query]
				rivals := options[key] >= 0 && options[query] >= 0 && options[key] != options[query]
				if want := !rivals && max(distance, -distance) <= window; (score == 0) != want || l.position(key) != positions[key] {
					t.Fatalf("query %d, key %d at position %d: score %v, want it seen: %v", query, key, l.position(key), score, want)
				}
			}
		}
	})
}
