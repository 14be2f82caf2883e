//go:build unix && !aix && !linux

package netprobe

import "errors"

// stillOpen does not see the end of a connection behind bytes that are unread.
func stillOpen(fd uintptr) error {
	if err := peek(fd); !errors.Is(err, ErrUnread) {
		return err
	}
	return nil
}

// allSent cannot tell here, so a write deadline that has passed ends the connection.
func allSent(uintptr) error { return errors.ErrUnsupported }
