package queue

import (
	"bytes"
	"encoding/gob"
	"errors"
	"reflect"
	"slices"
	"sync"
)

// Each message is a whole gob stream: the definitions of its types, and then one value. Compiling the definitions
// takes longer than all else that is done for a row, so coders are kept, and are given only the value.

type coder struct {
	buffer      bytes.Buffer
	definitions []byte // that it has written or read
	encoder     *gob.Encoder
	decoder     *gob.Decoder
}

var encoders, decoders sync.Map // a value's type to a *sync.Pool of coders

func poolFor(pools *sync.Map, value any) *sync.Pool {
	pool, _ := pools.LoadOrStore(reflect.TypeOf(value), &sync.Pool{New: func() any { return &coder{} }})
	return pool.(*sync.Pool)
}

func marshalGob(value any) ([]byte, error) {
	pool := poolFor(&encoders, value)
	c := pool.Get().(*coder)
	if c.encoder == nil {
		c.encoder = gob.NewEncoder(&c.buffer)
	}
	c.buffer.Reset()
	if err := c.encoder.Encode(value); err != nil {
		return nil, err
	}
	defer pool.Put(c)
	definitions, body := splitGob(c.buffer.Bytes())
	c.definitions = append(c.definitions, definitions...)
	return slices.Concat(c.definitions, body), nil
}

func unmarshalGob(stream []byte, value any) error {
	pool := poolFor(&decoders, value)
	c := pool.Get().(*coder)
	c.buffer.Reset()
	if definitions, body := splitGob(stream); c.decoder != nil && bytes.Equal(definitions, c.definitions) {
		c.buffer.Write(body)
	} else {
		c.decoder, c.definitions = gob.NewDecoder(&c.buffer), bytes.Clone(definitions)
		c.buffer.Write(stream)
	}
	if err := c.decoder.Decode(value); err != nil {
		return err // and the decoder, whose state is unknown, is dropped
	}
	if c.buffer.Len() > 0 {
		return errors.New("bytes follow the value") // and were taken for definitions
	}
	pool.Put(c)
	return nil
}

// splitGob finds a stream's last item. Each starts with its length: one byte under 128, or else the negated count of
// the big-endian bytes that follow.
func splitGob(stream []byte) (definitions, last []byte) {
	for last = stream; len(last) > 0; {
		length, prefix := uint64(last[0]), 1
		if length >= 128 {
			length, prefix = 0, min(1+256-int(last[0]), len(last))
			for _, b := range last[1:prefix] {
				length = length<<8 | uint64(b)
			}
		}
		if length >= uint64(len(last)-prefix) {
			break
		}
		last = last[prefix+int(length):]
	}
	return stream[:len(stream)-len(last)], last
}
