package peers

import (
	"fmt"
	"os"
	"strings"
	"time"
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

// idleCPUs watches for a moment how many CPUs have nothing to do. Only Linux tells.
func idleCPUs() (cpus float64, known bool) {
	idleSeconds := func() (float64, bool) {
		text, _ := os.ReadFile("/proc/stat")
		var busy, idle, waiting float64 // in hundredths of a second
		_, err := fmt.Sscanf(string(text), "cpu %f %f %f %f %f", &busy, &busy, &busy, &idle, &waiting)
		return (idle + waiting) / 100, err == nil
	}
	start := time.Now()
	before, known := idleSeconds()
	time.Sleep(200 * time.Millisecond)
	after, _ := idleSeconds()
	return (after - before) / time.Since(start).Seconds(), known
}
