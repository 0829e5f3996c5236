//go:build !linux && !darwin

package bench

func peakResident() float64 { return 0 }
