package weights

import (
	"fmt"
	"io/fs"
	"syscall"
)

// changeMark tells apart versions of a file whose modification time was set by hand, as by cp -p.
func changeMark(info fs.FileInfo) string {
	if s, ok := info.Sys().(*syscall.Stat_t); ok {
		return fmt.Sprint(s.Ino, s.Ctimespec.Nano())
	}
	return ""
}
