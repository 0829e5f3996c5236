package weights

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"time"
	"unsafe"
)

// file is a file's contents, outside the Go heap.
type file struct {
	region
	place    place
	modified time.Time
	origin   origin
	// settled is false if the file was written so lately that another write might leave its stamp as it is.
	settled bool
}

// timeGrain is the coarsest step of file times, which is FAT's.
const timeGrain = 2 * time.Second

// origin is one version of one file.
type origin struct {
	Path  string // empty unless on disk
	Stamp string // changes with the contents; empty if the file system gives nothing to go by
}

func stampOf(info fs.FileInfo) string {
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano(), " ", changeMark(info))
}

// outdated reports whether the file has since been changed or removed.
func (o origin) outdated() bool {
	if o.Path == "" {
		return false
	}
	info, err := os.Stat(o.Path)
	if err != nil {
		return !errors.Is(err, fs.ErrPermission)
	}
	return stampOf(info) != o.Stamp
}

func (p place) open() (*file, error) { return p.openUpTo(maxWeightsBytes) }

func (p place) openUpTo(limit int64) (*file, error) {
	f, err := p.fsys.Open(p.name)
	if err != nil {
		return nil, p.wrap(err)
	}
	defer f.Close()
	now := time.Now()
	info, err := f.Stat()
	if err != nil {
		return nil, p.wrap(err)
	}
	if !info.Mode().IsRegular() {
		return nil, p.wrap(errors.New("not a regular file"))
	}
	if info.Size() > limit {
		return nil, p.wrap(fmt.Errorf("its %d bytes are over the limit of %d", info.Size(), limit))
	}
	out := &file{place: p, modified: info.ModTime()}
	if onDisk, ok := f.(*os.File); ok {
		if out.origin.Path, err = filepath.Abs(onDisk.Name()); err == nil {
			out.region, err = mapFile(onDisk, out.origin.Path, info)
		}
		out.origin.Stamp, out.settled = stampOf(info), now.Sub(info.ModTime()).Abs() > timeGrain
	} else if data, hash, ok := embedded(f); ok {
		out.data, out.origin.Stamp, out.settled = data, hash, true
	} else if lent, ok := f.(interface{ LentBytes() []byte }); ok { // seeded weights, which several models share
		out.data = lent.LentBytes()
	} else {
		out.region, err = readOffHeap(f, info.Size())
	}
	if err != nil {
		return nil, p.wrap(err)
	}
	return out, nil
}

func readOffHeap(r io.Reader, size int64) (region, error) {
	out, err := allocate(size)
	if err != nil {
		return region{}, err
	}
	if _, err := io.ReadFull(r, out.data); err != nil {
		return region{}, errors.Join(err, out.close())
	}
	return out, nil
}

// embedded returns a file of an embed.FS where it lies in the program, and the compiler's hash of it.
// Package embed only offers copies, so this reads its fields; should they change, the file is copied instead.
func embedded(f fs.File) (data []byte, hash string, ok bool) {
	v := reflect.Indirect(reflect.ValueOf(f))
	if v.Kind() != reflect.Struct || v.Type().PkgPath() != "embed" {
		return nil, "", false
	}
	if v = reflect.Indirect(v.FieldByName("f")); v.Kind() != reflect.Struct {
		return nil, "", false
	}
	text, sum := v.FieldByName("data"), v.FieldByName("hash")
	if text.Kind() != reflect.String || sum.Kind() != reflect.Array {
		return nil, "", false
	}
	return unsafe.Slice(unsafe.StringData(text.String()), text.Len()), fmt.Sprintf("%d %x", text.Len(), sum), true
}
