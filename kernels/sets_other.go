//go:build purego || !amd64

package kernels

func vectorSets() []*Set { return nil }
