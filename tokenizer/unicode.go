package tokenizer

import (
	"sort"
	"unicode/utf8"
)

// properties is what the reference believes about a code point. The tables are recorded from it,
// so that ids do not change with the Unicode version of the Go toolchain.
type properties uint16

const (
	combiningClass properties = 0xff

	// The classes of the ByteLevel pattern; zero is every other character.
	splitClass  properties = 3 << 8
	classLetter properties = 1 << 8
	classNumber properties = 2 << 8
	classSpace  properties = 3 << 8

	inWord   properties = 1 << 10 // keeps a single_word token beside it from matching
	stripped properties = 1 << 11 // swallowed by lstrip and rstrip
	unstable properties = 1 << 12 // NFC replaces it, or may join it to what came before
)

// A propertyRun lasts until the next one starts.
type propertyRun struct {
	first      rune
	properties properties
}

var basicPlane [1 << 16]properties

func init() {
	for i := 0; int(propertyRuns[i].first) < len(basicPlane); i++ {
		end := min(int(propertyRuns[i+1].first), len(basicPlane))
		for r := int(propertyRuns[i].first); r < end; r++ {
			basicPlane[r] = propertyRuns[i].properties
		}
	}
}

func propertiesOf(r rune) properties {
	if uint(r) < uint(len(basicPlane)) {
		return basicPlane[r]
	}
	next := sort.Search(len(propertyRuns), func(i int) bool { return propertyRuns[i].first > r })
	return propertyRuns[next-1].properties
}

// firstChar describes the character that starts s. An empty s has no properties.
func firstChar(s string) (p properties, size int) {
	r, size := utf8.DecodeRuneInString(s)
	return propertiesOf(r), size
}

// lastChar describes the character that ends s. An empty s has no properties.
func lastChar(s string) (p properties, size int) {
	r, size := utf8.DecodeLastRuneInString(s)
	return propertiesOf(r), size
}

// span returns the length of the longest prefix of s whose properties under mask equal want.
func span(s string, mask, want properties) int {
	for i, r := range s {
		if uint(r) < uint(len(basicPlane)) && basicPlane[r]&mask == want {
			continue
		}
		if propertiesOf(r)&mask != want {
			return i
		}
	}
	return len(s)
}
