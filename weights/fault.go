package weights

import (
	"errors"
	"runtime/debug"
)

var errCutShort = errors.New("a mapped file was cut short or its disk failed")

// fault is the panic of a read past the end of a mapped file.
type fault interface{ Addr() uintptr }

// catchFault calls read, and returns the fault that would otherwise have ended the process.
func catchFault(read func()) (caught fault) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		cause := recover()
		if caught, _ = cause.(fault); caught == nil && cause != nil {
			panic(cause)
		}
	}()
	read()
	return nil
}

// readMapped calls read, which may touch files that have shrunk since they were mapped. Its error then names
// the file of the checkpoint that has changed. The checkpoint may be nil.
func (c *Checkpoint) readMapped(read func() error) (err error) {
	if catchFault(func() { err = read() }) == nil {
		return err
	}
	if c != nil {
		for _, f := range c.files {
			if f.origin.outdated() {
				return f.place.wrap(errCutShort)
			}
		}
	}
	return errCutShort
}
