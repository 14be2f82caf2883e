package netprobe

import (
	"os"
	"syscall"
	"unsafe"
)

// stillOpen sees the end of a connection even behind bytes that are unread.
func stillOpen(fd uintptr) error {
	const pollRDHUP = 0x2000 // errors and hang-ups are reported unasked
	request := struct {
		fd              int32
		events, revents int16
	}{fd: int32(fd), events: pollRDHUP}
	for {
		var noWait syscall.Timespec
		ready, _, errno := syscall.Syscall6(syscall.SYS_PPOLL,
			uintptr(unsafe.Pointer(&request)), 1, uintptr(unsafe.Pointer(&noWait)), 0, 0, 0)
		switch {
		case errno == syscall.EINTR:
			continue
		case errno != 0:
			return os.NewSyscallError("ppoll", errno)
		case ready > 0:
			return errPeerClosed
		}
		return nil
	}
}

// allSent returns nil if the peer has taken all that was written. A Write times
// out only on a full queue, so then none has just done so.
func allSent(fd uintptr) error {
	var queued int32
	if _, _, errno := syscall.Syscall(syscall.SYS_IOCTL, fd, syscall.TIOCOUTQ, uintptr(unsafe.Pointer(&queued))); errno != 0 {
		return os.NewSyscallError("ioctl", errno)
	}
	if queued > 0 {
		return os.ErrDeadlineExceeded
	}
	return nil
}
