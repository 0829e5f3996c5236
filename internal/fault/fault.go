// Package fault turns a read past the end of a mapped file, which would end the process, into an error.
package fault

import (
	"errors"
	"runtime/debug"
)

// ErrCutShort is such a read. Code that cannot return it may panic with it, for [Catch] further up.
var ErrCutShort = errors.New("a mapped file was cut short or its disk failed")

// Catch returns read's error, or [ErrCutShort] if it faulted on this goroutine. Other panics go on.
func Catch(read func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		cause := recover()
		if _, hasAddress := cause.(interface{ Addr() uintptr }); hasAddress || cause == any(ErrCutShort) {
			err = ErrCutShort
		} else if cause != nil {
			panic(cause)
		}
	}()
	return read()
}
