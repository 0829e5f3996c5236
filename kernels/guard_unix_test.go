//go:build unix

package kernels

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// guarded returns n bytes that end at an unmapped page, so that a stray read or write crashes.
func guarded(t testing.TB, n int) []byte {
	page := os.Getpagesize()
	end := (n + page - 1) / page * page
	memory, err := unix.Mmap(-1, 0, end+page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err == nil {
		t.Cleanup(func() { _ = unix.Munmap(memory) })
		err = unix.Mprotect(memory[end:], unix.PROT_NONE)
	}
	if err != nil {
		t.Fatal(err)
	}
	return memory[end-n : end : end]
}
