package queue

import (
	"bytes"
	"encoding/gob"
	"os"
	"reflect"
	"testing"

	"pgregory.net/rapid"
)

func TestKeptCodersWriteAndReadWhatNewOnesDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sent := &batch{ID: rapid.StringN(0, 300, -1).Draw(t, "id"), Asks: []ask{{Questions: oneQuestion}}}
		var fresh bytes.Buffer
		must(0, gob.NewEncoder(&fresh).Encode(sent))
		stream, received := must(marshalGob(sent)), &batch{}
		if err := unmarshalGob(stream, received); err != nil || !bytes.Equal(stream, fresh.Bytes()) || !reflect.DeepEqual(received, sent) {
			t.Fatalf("got %+v, %v", received, err)
		}
	})
}

func FuzzADamagedMessageSpoilsNoLaterOne(f *testing.F) {
	whole := must(os.ReadFile("testdata/batch1.gob"))
	for _, seed := range [][]byte{nil, {0}, {0x80}, {0xf8, 0xff}, whole, whole[:len(whole)-9], append(bytes.Clone(whole), 1, 0)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, damaged []byte) {
		_ = unmarshalGob(damaged, &batch{}) // it may or may not be a batch
		var b batch
		if err := unmarshalGob(whole, &b); err != nil || b.ID != "id" {
			t.Fatalf("got %+v, %v", b, err)
		}
	})
}
