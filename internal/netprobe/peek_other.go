//go:build !unix || aix

package netprobe

import "net"

func peek(net.Conn) error { return errNoSocket }
