//go:build unix

package main

import (
	"syscall"
	"time"
)

// processorTime returns how much the process has used, if the system tells.
func processorTime() (time.Duration, bool) {
	var u syscall.Rusage
	err := syscall.Getrusage(syscall.RUSAGE_SELF, &u)
	return time.Duration(u.Utime.Nano() + u.Stime.Nano()), err == nil
}
