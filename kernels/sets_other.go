//go:build purego || !(amd64 || arm64)

package kernels

func vectorSets() []*Set { return nil }
