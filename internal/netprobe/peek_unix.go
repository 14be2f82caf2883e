//go:build unix && !aix

package netprobe

import (
	"errors"
	"net"
	"os"
	"syscall"
)

// peek asks the kernel what a read from conn would give, and consumes nothing.
// Deadlines have no effect on it.
func peek(conn net.Conn) error {
	c, ok := conn.(syscall.Conn)
	if !ok {
		return errNoSocket
	}
	raw, err := c.SyscallConn()
	if err != nil {
		return err
	}
	var n int
	var recvErr error
	err = raw.Control(func(fd uintptr) {
		var b [1]byte
		for recvErr = syscall.EINTR; errors.Is(recvErr, syscall.EINTR); {
			n, _, recvErr = syscall.Recvfrom(int(fd), b[:], syscall.MSG_PEEK|syscall.MSG_DONTWAIT)
		}
	})
	switch {
	case err != nil:
		return err
	case errors.Is(recvErr, syscall.EAGAIN):
		return nil
	case errors.Is(recvErr, syscall.ENOTSOCK):
		return errNoSocket
	case recvErr != nil:
		return os.NewSyscallError("recvfrom", recvErr)
	case n == 0:
		return errPeerClosed
	}
	return ErrUnread
}
