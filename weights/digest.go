package weights

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/layago/laya-go/internal/atomicfile"
)

const (
	chunkBytes    = 4 << 20
	digestsFolder = "digests"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// sumChunks applies sum to the chunks of data, on all cores, and hashes the results.
func sumChunks(data []byte, sum func(chunk []byte) []byte) string {
	sums := make([][]byte, len(data)/chunkBytes+1)
	err := inParallel(len(sums), func(i int) error {
		rest := data[i*chunkBytes:]
		sums[i] = sum(rest[:min(len(rest), chunkBytes)])
		return nil
	})
	if err != nil {
		panic(err) // a fault, which goes on as it would have on this goroutine
	}
	return digestOfValues(len(data), sums)
}

// contentDigest identifies data, even against someone who would forge it.
func contentDigest(data []byte) string {
	return sumChunks(data, func(chunk []byte) []byte {
		sum := sha256.Sum256(chunk)
		return sum[:]
	})
}

// checksum detects damage and change at the speed of memory.
func checksum(data []byte) string { return sumChunks(data, crcOf) }

// sampleChecksum tells one model from another by a thousandth of its bytes.
func sampleChecksum(data []byte) string {
	return sumChunks(data, func(chunk []byte) []byte { return crcOf(chunk[:min(len(chunk), 4096)]) })
}

func crcOf(data []byte) []byte {
	return binary.LittleEndian.AppendUint32(nil, crc32.Checksum(data, castagnoli))
}

func digestOfValues(values ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", values))
	return hex.EncodeToString(sum[:])
}

// digestOf returns a function that gives f's digest, with no more reading than it must.
func (c *Checkpoint) digestOf(f *file) func() string {
	return sync.OnceValue(func() string {
		defer f.release()
		if c.expectAsExported(f) {
			return c.exported[f.place.name].Digest
		}
		return c.rememberAndExpect(f, "digest", contentDigest)
	})
}

// expectAsExported reports whether the folder's manifest describes f, whose watch then knows it by that.
func (c *Checkpoint) expectAsExported(f *file) bool {
	record, ok := c.exported[f.place.name]
	if ok = ok && record.describes(f, c.cache); ok {
		f.watch.expect(checksum, record.Checksum)
	}
	return ok
}

// rememberAndExpect returns sum of f's contents, by which its watch then knows them.
func (c *Checkpoint) rememberAndExpect(f *file, kind string, sum func([]byte) string) string {
	value := c.cache.remembered(f, kind, sum)
	if f.watch.change() == nil { // or it may be the sum of what was written since
		f.watch.expect(sum, value)
	}
	return value
}

// memo is a sum that was taken of one version of a file.
type memo struct {
	Origin origin
	Sum    string
}

func readMemo(name string) (m memo, ok bool) {
	text, err := os.ReadFile(name)
	return m, err == nil && json.Unmarshal(text, &m) == nil && len(m.Sum) == 2*sha256.Size
}

// remembered returns sum of f's contents, from an earlier run if f is unchanged.
func (c Cache) remembered(f *file, kind string, sum func([]byte) string) string {
	if c.Dir == "" || !f.settled {
		return sum(f.data)
	}
	name := filepath.Join(c.Dir, digestsFolder, digestOfValues(kind, f.origin)[:nameDigits]+".json")
	if m, ok := readMemo(name); ok && m.Origin == f.origin {
		return m.Sum
	}
	m := memo{f.origin, sum(f.data)}
	if text, err := json.Marshal(m); err == nil {
		_ = atomicfile.WriteDerived(name, text) // failing costs only the time to hash again
	}
	return m.Sum
}
