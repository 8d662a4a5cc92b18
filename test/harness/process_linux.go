package harness

import "syscall"

// dieWithParent covers the ends that run no clean-up: a panic, a timeout, a kill.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
