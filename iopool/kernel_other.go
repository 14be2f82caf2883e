//go:build !linux

package iopool

import (
	"io/fs"
	"runtime"
	"syscall"
)

const hasSplice = false

// canSend reports whether package net may use sendfile or TransmitFile on f.
func canSend(f syscall.Conn) bool {
	switch runtime.GOOS {
	case "darwin", "dragonfly", "freebsd", "illumos", "solaris", "windows":
		return isRegular(f)
	}
	return false
}

func canSpliceTo(syscall.Conn) bool { return false }

// canCopyRange reports whether package os may have the kernel copy src to dst.
func canCopyRange(dst, src syscall.Conn) bool {
	switch runtime.GOOS {
	case "freebsd", "illumos", "solaris":
		return isRegular(dst) && isRegular(src)
	}
	return false
}

func isRegular(c syscall.Conn) bool {
	f, ok := c.(fs.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	return err == nil && info.Mode().IsRegular()
}
