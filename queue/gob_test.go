package queue

import (
	"bytes"
	"encoding/gob"
	"os"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/layago/laya-go/laya"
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

// decodeBothWays checks kept decoders against a new one, and that the stream does not spoil them for a whole message.
func decodeBothWays[T any](t *testing.T, stream, whole []byte) *T {
	var want, again T
	_ = gob.NewDecoder(bytes.NewReader(stream)).Decode(&again)
	rest := bytes.NewReader(stream)
	readable := gob.NewDecoder(rest).Decode(&want) == nil && rest.Len() == 0
	for range 2 { // the second time, its definitions are known
		var got T
		err := unmarshalGob(stream, &got)
		hasNoNaN := readable && reflect.DeepEqual(want, again)
		if readable != (err == nil) || hasNoNaN && !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, %v; want %+v", got, err, want)
		}
	}
	if err := unmarshalGob(whole, new(T)); err != nil {
		t.Fatal(err)
	}
	return &want
}

func FuzzAnyMessageIsReadAsByANewDecoderAndCanBeUsed(f *testing.F) {
	wholeBatch, wholeReport := must(os.ReadFile("testdata/batch1.gob")), must(os.ReadFile("testdata/report1.gob"))
	for _, whole := range [][]byte{wholeBatch, wholeReport} {
		_, value := splitGob(whole)
		for _, seed := range [][]byte{nil, {0}, {0x80}, {0xf8, 0xff}, whole, whole[:len(whole)-9], slices.Concat(whole, []byte{1, 0}), slices.Concat(whole, value)} {
			f.Add(seed)
		}
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		b := decodeBothWays[batch](t, stream, wholeBatch)
		for _, task := range b.Tasks {
			if r, err := b.request(task); err == nil && len(r.States) != len(task.States) {
				t.Fatalf("%+v became %+v", task, r)
			}
		}
		for _, o := range decodeBothWays[report](t, stream, wholeReport).Outcomes {
			if results, err := o.restore(laya.NewRequest([]any{"x"}, oneQuestion)); err == nil && len(results) != 1 {
				t.Fatalf("%+v became %+v", o, results)
			}
		}
	})
}
