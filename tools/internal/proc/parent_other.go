//go:build unix && !linux

package proc

import "syscall"

// dieWithParent does nothing: only Linux can ask for that.
func dieWithParent(*syscall.SysProcAttr) {}
