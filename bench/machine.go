package bench

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/layago/laya-go/kernels"
)

// Machine describes where a run took place. It holds nothing that identifies a host or a user.
type Machine struct {
	CPU     string `json:"cpu"`
	CPUs    int    `json:"cpus"` // that the process may use
	OS      string `json:"os"`
	Arch    string `json:"arch"`
	Kernels string `json:"kernels"` // the set that is chosen by default
	Go      string `json:"go"`
	Build   string `json:"build,omitempty"` // the version of the program
}

// thisMachine describes the one that the process runs on.
func thisMachine() Machine {
	m := Machine{CPU: kernels.CPU(), CPUs: runtime.GOMAXPROCS(0), OS: runtime.GOOS, Arch: runtime.GOARCH, Go: runtime.Version()}
	if set, err := kernels.Select(); err == nil { // whatever needs the kernels reports the error
		m.Kernels = set.Name
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		m.Build = info.Main.Version
	}
	return m
}

func (m Machine) String() string {
	return fmt.Sprintf("%s, %d CPUs, %s/%s, %s kernels, %s", m.CPU, m.CPUs, m.OS, m.Arch, m.Kernels, m.Go)
}
