package tokenizer

import (
	"cmp"
	"slices"
	"unicode/utf8"
)

// NFC is written here because x/text differs from the reference twice: its tables are newer,
// and it inserts U+034F after thirty combining marks.

type decomposition struct {
	char  rune
	parts string // fully decomposed
}

type composition struct{ first, second, composed rune }

// Hangul syllables compose by arithmetic: a lead and a vowel, then perhaps a tail.
const (
	firstSyllable, firstLead, firstVowel, beforeFirstTail = 0xAC00, 0x1100, 0x1161, 0x11A7
	leads, vowels, tails                                  = 19, 21, 28
)

type markedRune struct {
	char  rune
	class properties
}

// nfc returns s in Normalization Form C. Text that is already so is not copied.
func nfc(s string) string {
	var (
		out       []byte
		cluster   []markedRune
		copied    int // s[:copied] is in out
		boundary  int // nothing from here on interacts with what came before
		lastClass properties
	)
	for i := 0; i < len(s); {
		if s[i] < utf8.RuneSelf {
			boundary, lastClass = i, 0
			i++
			continue
		}
		p, size := firstChar(s[i:])
		class := p & combiningClass
		if p&unstable == 0 && (class == 0 || class >= lastClass) {
			if class == 0 {
				boundary = i
			}
			lastClass = class
			i += size
			continue
		}
		i += clusterLength(s[i:])
		if out == nil {
			out = make([]byte, 0, len(s))
		}
		out = append(out, s[copied:boundary]...)
		cluster = decompose(cluster[:0], s[boundary:i])
		for _, m := range compose(cluster) {
			out = utf8.AppendRune(out, m.char)
		}
		copied = i
	}
	if out == nil {
		return s
	}
	return string(append(out, s[copied:]...))
}

func clusterLength(s string) int {
	for i, r := range s {
		if propertiesOf(r)&(unstable|combiningClass) == 0 {
			return i
		}
	}
	return len(s)
}

// decompose appends the canonical decomposition of s, in canonical order. Hangul syllables stay
// whole, since compose would only put them together again.
func decompose(out []markedRune, s string) []markedRune {
	for _, r := range s {
		i, found := slices.BinarySearchFunc(decompositions[:], r, func(d decomposition, r rune) int {
			return cmp.Compare(d.char, r)
		})
		if !found {
			out = append(out, markedRune{r, propertiesOf(r) & combiningClass})
			continue
		}
		for _, part := range decompositions[i].parts {
			out = append(out, markedRune{part, propertiesOf(part) & combiningClass})
		}
	}
	for start := 0; start < len(out); start++ {
		end := start
		for end < len(out) && out[end].class != 0 {
			end++
		}
		slices.SortStableFunc(out[start:end], func(a, b markedRune) int { return cmp.Compare(a.class, b.class) })
		start = end
	}
	return out
}

// compose joins each character to the last starter, unless one between them blocks it.
func compose(cluster []markedRune) []markedRune {
	out, starter := cluster[:0], -1
	for _, m := range cluster {
		if last := len(out) - 1; starter >= 0 && (starter == last || out[last].class < m.class) {
			if composed, ok := composePair(out[starter].char, m.char); ok {
				out[starter].char = composed
				continue
			}
		}
		if m.class == 0 {
			starter = len(out)
		}
		out = append(out, m)
	}
	return out
}

func composePair(first, second rune) (rune, bool) {
	if lead, vowel := first-firstLead, second-firstVowel; uint32(lead) < leads && uint32(vowel) < vowels {
		return firstSyllable + (lead*vowels+vowel)*tails, true
	}
	syllable, tail := first-firstSyllable, second-beforeFirstTail
	if uint32(syllable) < leads*vowels*tails && syllable%tails == 0 && 0 < tail && tail < tails {
		return first + tail, true
	}
	i, found := slices.BinarySearchFunc(compositions[:], [2]rune{first, second}, func(c composition, pair [2]rune) int {
		return cmp.Or(cmp.Compare(c.first, pair[0]), cmp.Compare(c.second, pair[1]))
	})
	if !found {
		return 0, false
	}
	return compositions[i].composed, true
}
