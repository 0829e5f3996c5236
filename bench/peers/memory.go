package peers

import (
	"fmt"
	"os"
	"strings"
)

// FreeMemory returns the bytes that Linux says are available, within a container's limit. Elsewhere it assumes 16 GB.
func FreeMemory() float64 {
	free := 16e9
	info, _ := os.ReadFile("/proc/meminfo")
	_, available, _ := strings.Cut(string(info), "MemAvailable:")
	var kilobytes, limit float64
	if _, err := fmt.Sscan(available, &kilobytes); err == nil {
		free = 1024 * kilobytes
	}
	text, _ := os.ReadFile("/sys/fs/cgroup/memory.max")
	if _, err := fmt.Sscan(string(text), &limit); err == nil {
		free = min(free, limit)
	}
	return free
}
