package output

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Row is one record of the output. A table's header is one too.
type Row struct {
	Text    []byte // with its line ending
	Source  []byte // the input that it was made from, by which a later run knows it
	Refused bool   // it reports an error
}

// ConflictError refuses to write to a file that holds something other than this job's rows.
type ConflictError struct {
	Path   string
	Reason error
}

func (e *ConflictError) Error() string {
	return fmt.Sprintf("%s exists and cannot be resumed: %v; name another file, or start again with --overwrite", e.Path, e.Reason)
}

// File is an output whose rows come in the input's order, and which a later run can go on with, however this one ends.
type File struct {
	// Kept are the rows that are already there. Pass each one's source to [File.Skip] before writing more.
	Kept Kept

	path, id        string
	output, journal *os.File
	lock            *flock.Flock
	entries         *bufio.Reader // of the kept rows
	journalSize     int64         // up to the end of those
	skipped         int
	trimmed         bool
}

// Open creates the file, or resumes it if the same job began it. Its progress is kept beside it, in .NAME.resume.
// Anything else at the path is a [*ConflictError], unless overwrite is set.
func Open(path string, job Job, overwrite bool) (_ *File, err error) {
	beside := filepath.Join(filepath.Dir(path), "."+filepath.Base(path))
	f := &File{path: path, lock: flock.New(beside + ".lock")}
	if locked, err := f.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot write beside %s: %w", path, err)
	} else if !locked {
		return nil, fmt.Errorf("another run is writing %s", path)
	}
	defer func() {
		if err != nil {
			_ = f.release() // nothing was written
		}
	}()
	if f.output, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666); err != nil {
		return nil, err
	}
	info, err := f.output.Stat()
	if err != nil {
		return nil, err
	}
	f.id = idOf(beside + ".resume")
	if overwrite || info.Size() == 0 {
		return f, f.start(beside+".resume", job)
	}
	if err := f.resume(beside+".resume", job, info.Size()); err != nil {
		return nil, &ConflictError{path, err}
	}
	return f, nil
}

func (f *File) start(journal string, job Job) error {
	f.id = cmp.Or(f.id, rand.Text())
	head, err := job.head(f.id)
	if err != nil {
		return err
	}
	// The output first, so that old rows are never seen under the new job's name.
	if err := f.output.Truncate(0); err != nil {
		return err
	}
	if f.journal, err = os.Create(journal); err != nil {
		return err
	}
	f.trimmed = true
	_, err = f.journal.Write(head)
	return err
}

func (f *File) resume(journal string, job Job, size int64) (err error) {
	if f.journal, err = os.OpenFile(journal, os.O_RDWR, 0); errors.Is(err, fs.ErrNotExist) {
		return errors.New("there is no record of a run that wrote it")
	} else if err != nil {
		return err
	}
	entries := bufio.NewReader(f.journal)
	head, err := job.check(entries)
	if err != nil {
		return err
	}
	if f.Kept, err = wholeRows(entries, bufio.NewReader(f.output), size); err != nil {
		return err
	}
	f.journalSize = head + int64(f.Kept.Rows)*entrySize
	f.entries = bufio.NewReader(io.NewSectionReader(f.journal, head, f.journalSize-head))
	return nil
}

// Key is the same for all runs that write this file, and differs from any other file's, on any machine.
func (f *File) Key() string {
	path, _ := filepath.Abs(f.path) // a copied journal has the same id, but the id is enough for others
	return f.id + " " + path
}

// Skip checks that the next of the kept rows was made from source.
func (f *File) Skip(source []byte) error {
	e, err := readEntry(f.entries)
	if err != nil {
		return err
	}
	if f.skipped++; e.Source != crc32.ChecksumIEEE(source) {
		return &ConflictError{f.path, fmt.Errorf("its row %d was made from another input", f.skipped)}
	}
	return nil
}

// Write adds a row.
func (f *File) Write(row Row) error {
	if err := f.trim(); err != nil {
		return err
	}
	if err := binary.Write(f.journal, binary.LittleEndian, newEntry(row)); err != nil {
		return err
	}
	_, err := f.output.Write(row.Text)
	return err
}

// trim drops what follows the kept rows. It waits until they have all been matched, so that a refusal changes nothing.
func (f *File) trim() error {
	if f.trimmed {
		return nil
	}
	if f.skipped < f.Kept.Rows {
		return &ConflictError{f.path, errors.New("it was made from another input, which had more rows")}
	}
	f.trimmed = true
	if err := cut(f.output, f.Kept.size); err != nil {
		return err
	}
	return cut(f.journal, f.journalSize)
}

func cut(f *os.File, size int64) error {
	if err := f.Truncate(size); err != nil {
		return err
	}
	_, err := f.Seek(size, io.SeekStart)
	return err
}

// Finish says that the input has ended.
func (f *File) Finish() error { return f.trim() }

// Close puts what was written on the disk, whether or not the run is finished.
func (f *File) Close() error { return errors.Join(f.journal.Sync(), f.output.Sync(), f.release()) }

func (f *File) release() (err error) {
	for _, file := range []*os.File{f.output, f.journal} {
		if file != nil {
			err = errors.Join(err, file.Close())
		}
	}
	_ = os.Remove(f.lock.Path()) // one that stays does no harm
	return errors.Join(err, f.lock.Unlock())
}
