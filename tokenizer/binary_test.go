package tokenizer

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBinaryFormIsStableAndNeedsNoAlignment(t *testing.T) {
	for _, name := range pipelines {
		tok := load(t, smallFile(name))
		data := must(tok.MarshalBinary())(t)
		shifted := must(FromBinary(append([]byte{0}, data...)[1:]))(t)
		if !slices.Equal(shifted.Encode(probeText), tok.Encode(probeText)) {
			t.Errorf("%s: the ids changed", name)
		}
		if !bytes.Equal(must(shifted.MarshalBinary())(t), data) {
			t.Errorf("%s: the bytes changed", name)
		}
	}
}

func TestFromBinaryRefusesAWrongLengthOrHeader(t *testing.T) {
	data := must(reloaded(t, []byte(minimalFile)).MarshalBinary())(t)
	for n := range data {
		if _, err := FromBinary(data[:n]); err == nil {
			t.Errorf("accepted %d of %d bytes", n, len(data))
		}
	}
	if _, err := FromBinary(append(slices.Clone(data), 0)); err == nil {
		t.Error("accepted an extra byte")
	}
	for _, at := range []int{0, formatAt, checksumAt, lengthsAt, lengthsAt + 7, headerSize - 4, sectionsAlign + 3} {
		damaged := slices.Clone(data)
		damaged[at] ^= 0x81
		if _, err := FromBinary(damaged); err == nil {
			t.Errorf("accepted damage at byte %d", at)
		}
	}
}

func TestDamagedTablesGiveIDsInRange(t *testing.T) {
	random, text := rand.New(rand.NewPCG(1, 2)), sentences(t)
	for _, name := range pipelines {
		data := must(load(t, smallFile(name)).MarshalBinary())(t)
		tablesAt := sectionsAlign + int(le.Uint32(data[lengthsAt:]))
		for _, hits := range []int{100, 1000, 3000, 10_000, 1_000_000} { // the last leaves no free slot
			damaged := slices.Clone(data)
			for range hits {
				damaged[tablesAt+random.IntN(len(data)-tablesAt)] = byte(random.Uint32())
			}
			checkIDsInRange(t, must(FromBinary(damaged))(t), text)
		}
	}
}
