//go:build !unix || aix

package netprobe

import (
	"errors"
	"syscall"
)

// A socket cannot be asked without waiting on this system, so there is none.
type socket struct{}

func socketOf(syscall.RawConn) *socket { return nil }

func (*socket) timedOut() error { return errors.ErrUnsupported }
func (*socket) peek() error     { return errors.ErrUnsupported }
func (*socket) closed() error   { return errors.ErrUnsupported }
