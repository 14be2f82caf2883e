//go:build unix && !aix

package netprobe

import (
	"errors"
	"net"
	"syscall"
	"testing"
)

// A countingSocket counts the calls that reach the kernel.
type countingSocket struct {
	sealed
	raw countingRawConn
}

type countingRawConn struct {
	syscall.RawConn
	calls *int
}

func (c countingRawConn) Control(f func(uintptr)) error { *c.calls++; return c.RawConn.Control(f) }

func (c *countingSocket) SyscallConn() (syscall.RawConn, error) { return &c.raw, nil }
func (c *countingSocket) Read(b []byte) (int, error)            { *c.raw.calls++; return c.sealed.Read(b) }
func (c *countingSocket) Write(b []byte) (int, error)           { *c.raw.calls++; return c.sealed.Write(b) }

func TestOneSystemCallForEachUse(t *testing.T) {
	for _, stack := range [][]layer{nil, {embed}, {tls13}, {embed, tls13, embed}} {
		socket, server := tcpPair(t)
		calls := 0
		var client net.Conn = &countingSocket{sealed{func() net.Conn { return socket }}, countingRawConn{rawConn(socket), &calls}}
		for _, add := range stack {
			client, server = add(t, client, server)
		}
		p := Watch(client, new(Trials))
		for range 3 {
			exchange(t, client, server)
			calls = 0
			want(t, errors.Join(p.AfterUse(), p.BeforeUse(t.Context())), nil)
			if calls != 1 {
				t.Errorf("%d system calls through %d layers", calls, len(stack))
			}
		}
	}
}
