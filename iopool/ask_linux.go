//go:build go1.26

package iopool

import "os"

// askFile is ask for a known type, with which the compiler keeps it all on the stack.
func askFile(f *os.File, question func(fd int) fileInfo) (answer fileInfo) {
	if raw, err := f.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { answer = question(int(fd)) })
	}
	return answer
}
