package output

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"slices"
)

// A journal is a line of JSON that describes the job, and then an entry for each row of the output. Rows are checked
// against their entries when a run resumes, so it does not matter which of the two files got further before a crash.

const journalVersion = 1

// Job is everything that the rows depend on, each part under a name that an error can use, such as "model".
type Job map[string]string

type journalHead struct {
	Version int    `json:"version"`
	Job     Job    `json:"job"`
	ID      string `json:"id,omitempty"` // random, and kept for as long as the journal is
}

type entry struct {
	Size, Sum uint32 // of the row
	Source    uint32 // the checksum of what the row was made from
	Refused   bool
}

var entrySize = int64(binary.Size(entry{}))

func newEntry(row Row) entry {
	return entry{Size: uint32(len(row.Text)), Sum: crc32.ChecksumIEEE(row.Text), Source: crc32.ChecksumIEEE(row.Source), Refused: row.Refused}
}

func readEntry(r io.Reader) (e entry, err error) {
	err = binary.Read(r, binary.LittleEndian, &e)
	return e, err
}

func (j Job) head(id string) ([]byte, error) {
	line, err := json.Marshal(journalHead{journalVersion, j, id})
	return append(line, '\n'), err
}

// idOf returns the id in a journal, or "" if there is none.
func idOf(journal string) string {
	var head journalHead
	if f, err := os.Open(journal); err == nil {
		defer f.Close()
		_ = json.NewDecoder(f).Decode(&head) // one that cannot be read is replaced or refused
	}
	return head.ID
}

// check reads a journal's first line, and returns its size if it describes this job.
func (j Job) check(journal *bufio.Reader) (int64, error) {
	var head journalHead
	line, err := journal.ReadBytes('\n')
	if err != nil || json.Unmarshal(line, &head) != nil || head.Version != journalVersion {
		return 0, errors.New("its record of progress cannot be read")
	}
	for _, part := range slices.Sorted(maps.Keys(j)) {
		if head.Job[part] != j[part] {
			return 0, fmt.Errorf("it was started with another %s", part)
		}
	}
	return int64(len(line)), nil
}

// Kept is what an earlier run left in a file.
type Kept struct {
	Rows, Refused int
	Dropped       int64 // the bytes after the last whole row
	size          int64
}

// wholeRows counts the rows of an output of the given size that are as the journal says.
func wholeRows(journal, output io.Reader, size int64) (Kept, error) {
	var kept Kept
	var row []byte
	for {
		e, err := readEntry(journal)
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return kept, err
		}
		if e.Size == 0 { // the end, or zeros left by a power cut
			if kept.Rows == 0 {
				return kept, errors.New("it is not the file that was started")
			}
			break
		}
		n := int(min(int64(e.Size), size-kept.size))
		row = slices.Grow(row[:0], n)[:n]
		if _, err := io.ReadFull(output, row); err != nil {
			return kept, err
		}
		whole := n == int(e.Size)
		if whole && crc32.ChecksumIEEE(row) == e.Sum {
			kept.Rows, kept.size = kept.Rows+1, kept.size+int64(n)
			if e.Refused {
				kept.Refused++
			}
			continue
		}
		// Rows never hold NUL, but a power cut leaves it. A first row that is cut short has no line ending.
		if kept.Rows > 0 && (!whole || bytes.IndexByte(row, 0) >= 0) || !whole && bytes.IndexByte(row, '\n') < 0 {
			break
		}
		return kept, fmt.Errorf("its row %d has been changed", kept.Rows+1)
	}
	kept.Dropped = size - kept.size
	return kept, nil
}
