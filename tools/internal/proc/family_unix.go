//go:build unix

package proc

import (
	"os/exec"
	"runtime"
	"syscall"
)

// A family is a process with all that it starts: here, a process group.
type family struct{ group int }

func start(cmd *exec.Cmd) (family, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
	// To Linux the parent is the thread, so it must last as long as the child.
	runtime.LockOSThread()
	if err := cmd.Start(); err != nil {
		runtime.UnlockOSThread()
		return family{}, err
	}
	return family{cmd.Process.Pid}, nil
}

func (f family) kill() {
	_ = syscall.Kill(-f.group, syscall.SIGKILL) // fails when nobody is left
}

func (family) release() { runtime.UnlockOSThread() }
