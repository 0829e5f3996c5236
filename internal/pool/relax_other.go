//go:build purego || !(amd64 || arm64)

package pool

func relax() {}
