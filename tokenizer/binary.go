package tokenizer

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/go-json-experiment/json"
)

// BinaryFormat changes whenever the binary form does. Make it part of a cache's key.
const BinaryFormat = 1

// The binary form is the magic, then as little-endian uint32s the format, the pipeline's CRC-32
// and each section's length, then the sections, each starting on a cache line.
const (
	magic         = "laya-bpe"
	formatAt      = len(magic)
	checksumAt    = formatAt + 4
	lengthsAt     = checksumAt + 4
	sectionCount  = 5
	headerSize    = lengthsAt + 4*sectionCount
	sectionsAlign = 64
)

func (t *Tokenizer) sections(pipelineJSON *[]byte) [sectionCount]*[]byte {
	return [...]*[]byte{pipelineJSON, &t.vocabulary.slots, &t.vocabulary.ends, &t.vocabulary.texts, &t.merges.slots}
}

func padding(offset int) int { return -offset & (sectionsAlign - 1) }

// MarshalBinary returns the tokenizer's tables, in a form that is the same on every platform.
func (t *Tokenizer) MarshalBinary() ([]byte, error) {
	pipelineJSON, err := json.Marshal(&t.pipeline)
	if err != nil {
		return nil, err
	}
	header := le.AppendUint32(le.AppendUint32([]byte(magic), BinaryFormat), crc32.ChecksumIEEE(pipelineJSON))
	parts, size := [][]byte{nil}, headerSize
	for _, section := range t.sections(&pipelineJSON) {
		header = le.AppendUint32(header, uint32(len(*section)))
		parts = append(parts, make([]byte, padding(size)), *section)
		size += padding(size) + len(*section)
	}
	parts[0] = header
	return bytes.Join(parts, nil), nil
}

// FromBinary returns a tokenizer over the result of [Tokenizer.MarshalBinary]. It uses data in
// place and never writes to it, so data may be a mapped file, and must outlive the tokenizer.
//
// It refuses data of another format, length or structure, but does not read the large tables.
// Damage there can give wrong ids, though never a crash or an id outside Size: checksum what you store.
func FromBinary(data []byte) (*Tokenizer, error) {
	t := new(Tokenizer)
	if err := t.readBinary(data); err != nil {
		return nil, fmt.Errorf("binary tokenizer: %w", err)
	}
	t.prepare()
	return t, nil
}

func (t *Tokenizer) readBinary(data []byte) error {
	if len(data) < headerSize || !bytes.HasPrefix(data, []byte(magic)) {
		return errors.New("the header is missing")
	}
	if format := le.Uint32(data[formatAt:]); format != BinaryFormat {
		return fmt.Errorf("the format is %d, not %d", format, BinaryFormat)
	}
	var pipelineJSON []byte
	at := headerSize
	for i, section := range t.sections(&pipelineJSON) {
		at += padding(at)
		length := le.Uint32(data[lengthsAt+4*i:])
		if int64(length) > int64(len(data)-at) {
			return errors.New("the data is cut short")
		}
		*section = data[at : at+int(length)]
		at += int(length)
	}
	holds := func(table []byte, slot int) bool { return len(table) > 0 && len(table)%slot == 0 }
	switch v := &t.vocabulary; {
	case at != len(data):
		return errors.New("there are bytes after the last table")
	case !holds(v.slots, vocabularySlot), !holds(v.ends, 4), !holds(t.merges.slots, mergeSlot), v.size() > maxIDs:
		return errors.New("a table has an impossible length")
	case crc32.ChecksumIEEE(pipelineJSON) != le.Uint32(data[checksumAt:]):
		return errors.New("the pipeline fails its checksum")
	}
	if err := json.Unmarshal(pipelineJSON, &t.pipeline); err != nil {
		return err
	}
	return t.check(t.vocabulary.size())
}
