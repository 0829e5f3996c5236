package tokenizer

import (
	"slices"
	"unicode/utf8"
)

// Up to this many symbols, scanning for the best merge is quicker than keeping a heap.
const shortWord = 64

// appendWord appends the tokens of one word of the pre-tokenizer's.
func (e *encoder) appendWord(word string) {
	if id, ok := e.vocabulary.wholeWord(word); ok {
		e.ids = append(e.ids, id)
		return
	}
	start := len(e.ids)
	e.appendSymbols(word)
	symbols := e.ids[start:]
	if len(symbols) <= shortWord {
		e.ids = e.ids[:start+e.mergeByScan(symbols)]
	} else {
		e.ids = e.ids[:start+e.mergeByHeap(symbols)]
	}
}

// appendSymbols appends a token for each byte (ByteLevel) or character (Metaspace) of word.
func (e *encoder) appendSymbols(word string) {
	// The reference holds an unknown token back until the next known character, even past
	// characters that fall back to bytes.
	heldUnknown := false
	for i, size := 0, 0; i < len(word); i += size {
		id := e.singleBytes[word[i]]
		if size = 1; word[i] >= utf8.RuneSelf && !e.ByteLevel {
			_, size = utf8.DecodeRuneInString(word[i:])
			id = e.vocabulary.find(word[i:i+size], false)
		}
		if id != noToken {
			if heldUnknown {
				e.ids, heldUnknown = append(e.ids, e.Unknown), false
			}
			e.ids = append(e.ids, id)
		} else if !e.appendFallback(word[i:i+size]) && e.Unknown != noToken {
			if heldUnknown && !e.FuseUnknown {
				e.ids = append(e.ids, e.Unknown)
			}
			heldUnknown = true
		}
	}
	if heldUnknown {
		e.ids = append(e.ids, e.Unknown)
	}
}

// appendFallback spells char in <0xNN> tokens, if there is one for each of its bytes.
func (e *encoder) appendFallback(char string) bool {
	ids := e.ids
	for i := range len(char) {
		id := e.fallbackBytes[char[i]]
		if id == noToken {
			return false
		}
		ids = append(ids, id)
	}
	e.ids = ids
	return true
}

// mergeByScan applies merges in place, the lowest rank first and then the leftmost, and returns
// how many symbols are left.
func (e *encoder) mergeByScan(symbols []int32) int {
	pairs := e.pairs[:0]
	for i := 1; i < len(symbols); i++ {
		pairs = append(pairs, e.merges.find(symbols[i-1], symbols[i]))
	}
	for {
		best, at := noMerge, 0
		for i, m := range pairs {
			if m < best {
				best, at = m, i
			}
		}
		if best == noMerge {
			return len(symbols)
		}
		symbols[at] = best.id()
		symbols = symbols[:at+1+copy(symbols[at+1:], symbols[at+2:])]
		pairs = pairs[:at+copy(pairs[at:], pairs[at+1:])]
		if at > 0 {
			pairs[at-1] = e.merges.find(symbols[at-1], symbols[at])
		}
		if at < len(pairs) {
			pairs[at] = e.merges.find(symbols[at], symbols[at+1])
		}
	}
}

// A link places a symbol in a long word, and holds its merge with the next symbol.
type link struct {
	previous, next int32
	merge          merge
}

// mergeByHeap does what mergeByScan does, in O(n log n).
func (e *encoder) mergeByHeap(symbols []int32) int {
	end := int32(len(symbols))
	e.links = slices.Grow(e.links[:0], len(symbols))[:end]
	links := e.links
	consider := func(at int32) {
		l := &links[at]
		if l.merge = noMerge; l.next < end {
			l.merge = e.merges.find(symbols[at], symbols[l.next])
		}
		if l.merge != noMerge {
			e.queue.push(uint64(l.merge.rank())<<32 | uint64(at))
		}
	}
	for at := range end {
		links[at] = link{previous: at - 1, next: at + 1}
		consider(at)
	}
	for len(e.queue) > 0 {
		entry := e.queue.pop()
		at := int32(uint32(entry))
		l := &links[at]
		if l.merge == noMerge || l.merge.rank() != uint32(entry>>32) {
			continue // a neighbour has merged since this was queued
		}
		absorbed := &links[l.next]
		symbols[at], l.next, absorbed.merge = l.merge.id(), absorbed.next, noMerge
		if l.next < end {
			links[l.next].previous = at
		}
		consider(at)
		if l.previous >= 0 {
			consider(l.previous)
		}
	}
	left := 0
	for at := int32(0); at < end; at = links[at].next {
		symbols[left] = symbols[at]
		left++
	}
	return left
}

// minHeap is typed, where container/heap would allocate for each entry.
type minHeap []uint64

func (h *minHeap) push(x uint64) {
	*h = append(*h, x)
	heap := *h
	at := len(heap) - 1
	for ; at > 0 && heap[(at-1)/2] > x; at = (at - 1) / 2 {
		heap[at] = heap[(at-1)/2]
	}
	heap[at] = x
}

func (h *minHeap) pop() uint64 {
	heap, last := *h, len(*h)-1
	least, x, at := heap[0], heap[last], 0
	for child := 1; child < last; child = 2*at + 1 {
		if heap[child+1] < heap[child] {
			child++
		}
		if x <= heap[child] {
			break
		}
		heap[at], at = heap[child], child
	}
	heap[at] = x
	*h = heap[:last]
	return least
}
