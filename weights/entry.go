package weights

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"unsafe"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/layago/laya-go/internal/fault"
)

// Entry is derived data, outside the Go heap.
type Entry struct {
	Data []byte // read-only and page-aligned
	Path string // empty when it is only in memory
	// Unsaved says why an entry that was just built could not be written to the cache's folder.
	Unsaved error

	region region
}

// Close frees Data.
func (e *Entry) Close() error {
	if e == nil {
		return nil
	}
	e.Data = nil
	return e.region.close()
}

// An entry's file is its data, which is thus aligned when mapped, and then a trailer:
// a label in JSON, the label's length and CRC-32C, and entryMagic.
const (
	entryMagic   = "layaent1"
	trailerBytes = 4 + 4 + len(entryMagic)
)

type label struct {
	Key      Key
	Checksum string
	Model    string   // the checkpoint's folder
	Origins  []origin // the files that the data came from
}

var errDamaged = errors.New("damaged cache entry")

// A path may be any bytes.
var anyPath = jsontext.AllowInvalidUTF8(true)

// trailer returns what follows data in its file.
func (l label) trailer(data []byte) ([]byte, error) {
	l.Checksum = checksum(data)
	text, err := json.Marshal(l, anyPath)
	if err != nil {
		return nil, err
	}
	return seal(text), nil
}

func seal(text []byte) []byte {
	return slices.Concat(text, binary.LittleEndian.AppendUint32(nil, uint32(len(text))), crcOf(text), []byte(entryMagic))
}

// splitEntry reads a file's trailer, and leaves checking the data to the caller.
func splitEntry(file []byte) (data []byte, l label, err error) {
	if len(file) < trailerBytes || !bytes.HasSuffix(file, []byte(entryMagic)) {
		return nil, l, errDamaged
	}
	rest, tail := file[:len(file)-trailerBytes], file[len(file)-trailerBytes:]
	size := binary.LittleEndian.Uint32(tail)
	if uint64(size) > uint64(len(rest)) {
		return nil, l, errDamaged
	}
	end := len(rest) - int(size)
	if text := rest[end:]; !bytes.Equal(crcOf(text), tail[4:8]) || json.Unmarshal(text, &l) != nil {
		return nil, label{}, errDamaged
	}
	return rest[:end:end], l, nil
}

// openEntry maps the entry at p, and returns nil unless it is whole and is the one for key.
func openEntry(p place, key Key) *Entry {
	f, err := p.open()
	if err != nil {
		return nil
	}
	f.preferHugePages()
	e := &Entry{Path: p.String(), region: f.region}
	err = fault.Catch(func() (err error) { // a file that shrinks meanwhile is damaged too
		var l label
		if e.Data, l, err = splitEntry(f.data); err != nil || l.Key != key || l.Checksum != checksum(e.Data) {
			return errDamaged
		}
		if !isPageAligned(e.Data) { // the linker does not align embedded files
			return e.copyToMemory()
		}
		f.watch.expect(statedChecksum, l.Checksum)
		return nil
	})
	if err != nil {
		_ = e.Close()
		return nil
	}
	return e
}

// statedChecksum tells an entry's file from another by its label alone. Every process that loads an entry touches it,
// so reading it through each time would stall those that have it open.
func statedChecksum(file []byte) string {
	_, l, _ := splitEntry(file)
	return l.Checksum
}

func isPageAligned(data []byte) bool {
	return uintptr(unsafe.Pointer(unsafe.SliceData(data)))%uintptr(os.Getpagesize()) == 0
}

// copyToMemory lets go of the entry's file.
func (e *Entry) copyToMemory() error {
	copied, err := readOffHeap(bytes.NewReader(e.Data), int64(len(e.Data)))
	if err != nil {
		return err
	}
	_ = e.Close()
	e.Data, e.region = copied.data, copied
	return nil
}
