//go:build !purego

package kernels

import "golang.org/x/sys/windows"

// Package cpu does not ask Windows about I8MM.
func hasI8MM() bool {
	return windows.IsProcessorFeaturePresent(windows.PF_ARM_V82_I8MM_INSTRUCTIONS_AVAILABLE)
}
