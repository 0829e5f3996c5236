//go:build !linux

package peers

import "syscall"

// Other systems have no such request. If we are killed, a worker ends with its input, and a conversion when it is done.
func dieWithParent() *syscall.SysProcAttr { return nil }
