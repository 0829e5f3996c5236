package engine

import (
	"math"
	"slices"
)

// everywhere is the window of a layer that sees the whole sequence.
const everywhere = 4 * MaxTokens

var masked = float32(math.Inf(-1))

// A layout gives a sequence's tokens their positions. The zero value numbers them in order. In the parallel
// layout every option starts at the first one's position, and what follows continues after the longest.
type layout struct {
	starts     []int // of the options
	begin, end int   // of them all
	shift      int   // how far positions lag behind indices after the options
}

func layOut(s Sequence, parallel bool) layout {
	if !parallel {
		return layout{}
	}
	l := layout{starts: s.Markers, begin: s.Markers[0], end: s.OptionsEnd}
	longest := 0
	for option, start := range l.starts {
		longest = max(longest, l.optionEnd(option)-start)
	}
	l.shift = l.end - l.begin - longest
	return l
}

func (l *layout) optionEnd(option int) int {
	if option+1 < len(l.starts) {
		return l.starts[option+1]
	}
	return l.end
}

// option returns which option a token is in, or -1.
func (l *layout) option(token int) int {
	if token >= l.end {
		return -1
	}
	next, _ := slices.BinarySearch(l.starts, token+1)
	return next - 1
}

func (l *layout) position(token int) int {
	if token >= l.end {
		return token - l.shift
	} else if option := l.option(token); option >= 0 {
		return l.begin + token - l.starts[option]
	}
	return token
}

// reach returns the run of tokens, out of n, that holds every key within a query's window. If it touches
// the options it takes them all in, and hideOptions sorts them out.
func (l *layout) reach(query, window, n int) (first, end int) {
	position := l.position(query)
	first, end = position-window, position+window+1
	if first >= l.end-l.shift {
		first += l.shift
	} else {
		first = min(first, l.begin)
	}
	if end > l.begin {
		end = max(end+l.shift, l.end)
	}
	return max(first, 0), min(end, n)
}

// hideOptions masks the option tokens that a query may not see. scores start at the token first.
func (l *layout) hideOptions(scores []float32, first, query, window int) {
	own, position := l.option(query), l.position(query)
	for option, start := range l.starts {
		for key := max(start, first); key < min(l.optionEnd(option), first+len(scores)); key++ {
			if distance := l.begin + key - start - position; own >= 0 && option != own || max(distance, -distance) > window {
				scores[key-first] = masked
			}
		}
	}
}
