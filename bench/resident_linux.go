package bench

import (
	"fmt"
	"os"
	"strings"
)

// peakResident returns the most bytes that the process has had in memory, or 0 if the system does not tell.
// On Linux getrusage would count the parent's, up to the exec.
func peakResident() float64 {
	status, _ := os.ReadFile("/proc/self/status")
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	var kB float64
	_, _ = fmt.Sscan(line, &kB)
	return 1024 * kB
}
