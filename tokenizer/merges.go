package tokenizer

import "math"

// A merge slot is 64 bits (a used bit, then the left, right and merged ids) and a 32-bit rank.
const (
	mergeSlot = 12
	idBits    = 21
	idMask    = 1<<idBits - 1
)

// A merge is its rank above the id that it makes, so that the lower merge applies first.
type merge uint64

const noMerge merge = math.MaxUint64

func (m merge) rank() uint32 { return uint32(m >> 32) }
func (m merge) id() int32    { return int32(m & idMask) }

type mergeTable struct {
	slots []byte
	ids   int // every id is below this
}

func pairKey(left, right int32) uint64 { return 1<<(2*idBits) | uint64(left)<<idBits | uint64(right) }

// locate returns the slot of key, or the free slot where it belongs, or nil.
func (t *mergeTable) locate(key uint64) []byte {
	at := firstSlot(mix(key), t.slots, mergeSlot)
	for range maxProbes {
		slot := t.slots[at : at+mergeSlot]
		if found := le.Uint64(slot); found == 0 || found>>idBits == key {
			return slot
		}
		if at += mergeSlot; at == len(t.slots) {
			at = 0
		}
	}
	return nil
}

func (t *mergeTable) find(left, right int32) merge {
	slot := t.locate(pairKey(left, right))
	if slot == nil {
		return noMerge
	}
	found := le.Uint64(slot)
	if found == 0 || int(found&idMask) >= t.ids {
		return noMerge
	}
	return merge(le.Uint32(slot[8:]))<<32 | merge(found&idMask)
}

// insert reports false if there is no room. As in the reference, a repeated pair takes its last rank.
func (t *mergeTable) insert(left, right, merged int32, rank int) bool {
	key := pairKey(left, right)
	slot := t.locate(key)
	if slot == nil {
		return false
	}
	le.PutUint64(slot, key<<idBits|uint64(merged))
	le.PutUint32(slot[8:], uint32(rank))
	return true
}
