package tokenizer

import (
	"encoding/binary"
	"math/bits"
)

// The vocabulary and the merges are open-addressed tables in plain bytes, so that a mapped file
// serves as it is. Nothing reads them whole at start; instead a lookup bounds its probes and checks
// what it finds, and so a damaged table cannot crash or hang a program.

const (
	maxProbes = 1024
	noToken   = int32(-1)
)

var le = binary.LittleEndian

// slotsFor keeps a table at most half full.
func slotsFor(entries int) int { return 2*entries + 1 }

func mix(x uint64) uint64 {
	high, low := bits.Mul64(x^0x2d358dccaa6c78a5, 0x9e3779b97f4a7c15)
	return high ^ low
}

// firstSlot returns the offset at which the probes for hash start.
func firstSlot(hash uint64, table []byte, slotSize int) int {
	return int((hash>>32)*uint64(len(table)/slotSize)>>32) * slotSize
}

// A vocabulary slot is the text's first eight bytes, which settle most lookups without a second
// cache miss; then its length and flags; then its id.
const (
	vocabularySlot = 16

	slotUsed    = 1 << 31
	slotLiteral = 1 << 30 // see unspell
	slotWhole   = 1 << 29 // as a word, this text encodes to this one token
)

type vocabulary struct {
	slots []byte
	ends  []byte // uint32 offsets into texts: a zero, then the end of each id's text
	texts []byte
}

// size is the highest id plus one.
func (v *vocabulary) size() int { return len(v.ends)/4 - 1 }

// text is empty for an id that has no token.
func (v *vocabulary) text(id int32) []byte {
	if uint(id) >= uint(v.size()) {
		return nil
	}
	start, end := le.Uint32(v.ends[4*id:]), le.Uint32(v.ends[4*id+4:])
	if start > end || uint64(end) > uint64(len(v.texts)) {
		return nil
	}
	return v.texts[start:end]
}

// head returns the first eight bytes of s as a little-endian number, padded with zeros.
func head(s string) uint64 {
	switch n := len(s); {
	case n >= 8:
		return load32(s) | load32(s[4:])<<32
	case n >= 4:
		return load32(s) | load32(s[n-4:])<<(8*(n-4))
	case n > 0:
		return uint64(s[0]) | uint64(s[n/2])<<(8*(n/2)) | uint64(s[n-1])<<(8*(n-1))
	}
	return 0
}

func load32(s string) uint64 {
	_ = s[3]
	return uint64(uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24)
}

func slotLabel(text string, literal bool) uint32 {
	if literal {
		return slotUsed | slotLiteral | uint32(len(text))
	}
	return slotUsed | uint32(len(text))
}

// locate returns the slot of text and its id; or else noToken, with the free slot where text
// belongs if there is one.
func (v *vocabulary) locate(text string, literal bool) (slot []byte, id int32) {
	if len(text) > maxTokenBytes {
		return nil, noToken
	}
	first, label := head(text), slotLabel(text, literal)
	hash := mix(first + uint64(len(text))<<53)
	for i := 8; i < len(text); i += 8 {
		hash = mix(hash ^ head(text[i:]))
	}
	at := firstSlot(hash, v.slots, vocabularySlot)
	for range maxProbes {
		slot = v.slots[at : at+vocabularySlot]
		found := le.Uint32(slot[8:])
		if found == 0 {
			return slot, noToken
		}
		if found&^slotWhole == label && le.Uint64(slot) == first {
			id = int32(le.Uint32(slot[12:]))
			if uint(id) < uint(v.size()) && (len(text) <= 8 || string(v.text(id)) == text) {
				return slot, id
			}
		}
		if at += vocabularySlot; at == len(v.slots) {
			at = 0
		}
	}
	return nil, noToken
}

func (v *vocabulary) find(text string, literal bool) int32 {
	_, id := v.locate(text, literal)
	return id
}

// wholeWord spares most words their merges.
func (v *vocabulary) wholeWord(word string) (int32, bool) {
	slot, id := v.locate(word, false)
	return id, id != noToken && le.Uint32(slot[8:])&slotWhole != 0
}

// insert reports false if text is there already, or has no room.
func (v *vocabulary) insert(text string, literal bool, id int32) bool {
	slot, found := v.locate(text, literal)
	if slot == nil || found != noToken {
		return false
	}
	le.PutUint64(slot, head(text))
	le.PutUint32(slot[8:], slotLabel(text, literal))
	le.PutUint32(slot[12:], uint32(id))
	return true
}

func (v *vocabulary) markWhole(text string) {
	if slot, id := v.locate(text, false); id != noToken {
		le.PutUint32(slot[8:], le.Uint32(slot[8:])|slotWhole)
	}
}
