//go:build !purego

package pool

// relax leaves the core to its other hardware thread for a few cycles.
func relax()
