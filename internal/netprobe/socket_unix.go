//go:build unix && !aix

package netprobe

import (
	"errors"
	"os"
	"syscall"
)

// A socket answers questions without waiting, consuming or allocating.
type socket struct {
	raw      syscall.RawConn
	peekInto func(fd uintptr) // sets err
	err      error
}

// socketOf returns nil unless raw is a socket.
func socketOf(raw syscall.RawConn) *socket {
	if raw == nil {
		return nil
	}
	s := &socket{raw: raw}
	s.peekInto = func(fd uintptr) { s.err = peek(fd) }
	// If Control fails the socket is closed, which every later question reports.
	_ = raw.Control(func(fd uintptr) { _, s.err = syscall.GetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_TYPE) })
	if s.err != nil {
		return nil
	}
	return s
}

// timedOut returns an error if the read deadline has passed, or if the write
// deadline may have cut a request short. No Read or Write may be under way.
func (s *socket) timedOut() error {
	// These look at the deadline before they call their function.
	done := func(uintptr) bool { return true }
	if err := s.raw.Read(done); err != nil {
		return err
	}
	if err := s.raw.Write(done); err != nil && s.ask(allSent) != nil {
		return err
	}
	return nil
}

// peek returns nil if a read would wait. Deadlines have no effect on it.
func (s *socket) peek() error {
	if err := s.raw.Control(s.peekInto); err != nil {
		return err
	}
	return s.err
}

// closed returns nil if the socket is open, with or without bytes to read.
func (s *socket) closed() error { return s.ask(stillOpen) }

func (s *socket) ask(question func(fd uintptr) error) error {
	if err := s.raw.Control(func(fd uintptr) { s.err = question(fd) }); err != nil {
		return err
	}
	return s.err
}

func peek(fd uintptr) error {
	var b [1]byte
	for {
		n, _, err := syscall.Recvfrom(int(fd), b[:], syscall.MSG_PEEK|syscall.MSG_DONTWAIT)
		switch {
		case errors.Is(err, syscall.EAGAIN):
			return nil
		case errors.Is(err, syscall.EINTR):
			continue
		case err != nil:
			return os.NewSyscallError("recvfrom", err)
		case n == 0:
			return errPeerClosed
		}
		return ErrUnread
	}
}
