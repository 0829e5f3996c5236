package weights

import (
	"fmt"
	"io/fs"
	"syscall"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/sys/unix"
)

// Linux gives huge pages to private mappings, but by default not to shared ones.
const anonymousAccess = mmap.COPY

func (r region) preferHugePages() {
	if r.kind != borrowed {
		_ = unix.Madvise(r.data, unix.MADV_HUGEPAGE) // only advice
	}
}

func (r region) release() {
	if r.kind == fileBacked {
		_ = unix.Madvise(r.data, unix.MADV_DONTNEED) // only advice
	}
}

// changeMark tells apart versions of a file whose modification time was set by hand, as by cp -p.
func changeMark(info fs.FileInfo) string {
	if s, ok := info.Sys().(*syscall.Stat_t); ok {
		return fmt.Sprint(s.Ino, s.Ctim.Nano())
	}
	return ""
}
