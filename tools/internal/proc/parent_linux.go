package proc

import "syscall"

// dieWithParent ends the child even when this process is killed outright.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
