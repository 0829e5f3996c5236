package weights

import (
	"fmt"
	"io/fs"
	"math"
	"os"

	"github.com/edsrzf/mmap-go"
)

// region is memory outside the Go heap.
type region struct {
	data  []byte
	kind  regionKind
	watch *watch // of the file, if it is fileBacked
}

type regionKind uint8

const (
	borrowed   regionKind = iota // part of the program's image, or empty
	fileBacked                   // the system can drop its pages and read them again
	anonymous
)

func mapFile(f *os.File, path string, info fs.FileInfo) (region, error) {
	r, err := newRegion(f, info.Size(), fileBacked)
	if r.kind == fileBacked {
		r.watch = newWatch(path, info)
	}
	return r, err
}

// allocate returns zeroed, page-aligned memory.
func allocate(size int64) (region, error) {
	r, err := newRegion(nil, size, anonymous)
	r.preferHugePages()
	return r, err
}

func newRegion(f *os.File, size int64, kind regionKind) (region, error) {
	if size == 0 {
		return region{}, nil
	}
	if size < 0 || size > math.MaxInt {
		return region{}, fmt.Errorf("cannot map %d bytes on this system", size)
	}
	access, flags := mmap.RDONLY, 0
	if kind == anonymous {
		access, flags = anonymousAccess, mmap.ANON
	}
	data, err := mmap.MapRegion(f, int(size), access, flags, 0)
	if err != nil {
		return region{}, fmt.Errorf("mapping %d bytes: %w", size, err)
	}
	return region{data: data, kind: kind}, nil
}

func (r *region) close() error {
	old := *r
	*r = region{}
	if old.watch != nil {
		old.watch.stopped.Store(true)
	}
	if old.kind == borrowed {
		return nil
	}
	return (*mmap.MMap)(&old.data).Unmap()
}
