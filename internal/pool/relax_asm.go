//go:build !purego && (amd64 || arm64)

package pool

// relax idles the core for a few cycles, which saves power and makes way for its other hardware thread.
func relax()
