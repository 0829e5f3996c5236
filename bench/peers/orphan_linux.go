package peers

import "syscall"

// dieWithParent has the kernel end a child even if we are killed.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
