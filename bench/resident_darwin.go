package bench

import "syscall"

func peakResident() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return float64(usage.Maxrss) // in bytes, unlike elsewhere
}
