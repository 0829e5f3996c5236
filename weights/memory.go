package weights

import (
	"fmt"
	"math"
	"os"

	"github.com/edsrzf/mmap-go"
)

// region is memory outside the Go heap.
type region struct {
	data []byte
	kind regionKind
}

type regionKind uint8

const (
	borrowed   regionKind = iota // part of the program's image, or empty
	fileBacked                   // the system can drop its pages and read them again
	anonymous
)

func mapFile(f *os.File, size int64) (region, error) { return newRegion(f, size, fileBacked) }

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
	return region{data, kind}, nil
}

func (r *region) close() error {
	old := *r
	*r = region{}
	if old.kind == borrowed {
		return nil
	}
	return (*mmap.MMap)(&old.data).Unmap()
}
