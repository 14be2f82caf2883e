//go:build unix && !aix

package main

import (
	"context"
	"errors"
	"net"
	"syscall"

	"github.com/jackc/puddle/v2"

	"github.com/repool/repool/bench/internal/paired"
	"github.com/repool/repool/resource"
)

// resourceSocket shows what the checks of a connection cost, which is mostly their
// one system call. puddle checks nothing, so its user has to make that call.
func resourceSocket(r *report) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	server := resourceMust(net.Listen("tcp", "127.0.0.1:0"))
	defer server.Close()
	dial := func(ctx context.Context) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", server.Addr().String())
	}

	ours := resourceMust(resource.New(resource.Config[net.Conn]{Open: dial, Max: 1}))
	defer ours.Close()
	theirs := resourceMust(puddle.NewPool(&puddle.Config[net.Conn]{
		Constructor: dial, Destructor: func(c net.Conn) { c.Close() }, MaxSize: 1,
	}))
	defer theirs.Close()

	first := resourceMust(theirs.Acquire(ctx))
	raw := resourceMust(first.Value().(*net.TCPConn).SyscallConn())
	first.Release()
	peek := func(fd uintptr) {
		var b [1]byte
		if _, _, err := syscall.Recvfrom(int(fd), b[:], syscall.MSG_PEEK); !errors.Is(err, syscall.EAGAIN) {
			panic("the connection is not quiet")
		}
	}

	r.compare(
		paired.Side{Name: "repool", Run: func(n int) {
			for range n {
				resourceMust(ours.Acquire(ctx)).Release()
			}
		}},
		paired.Side{Name: "puddle, one peek", Run: func(n int) {
			for range n {
				res := resourceMust(theirs.Acquire(ctx))
				if err := raw.Control(peek); err != nil {
					panic(err)
				}
				res.Release()
			}
		}},
		paired.Side{Name: "puddle, no check", Run: func(n int) {
			for range n {
				resourceMust(theirs.Acquire(ctx)).Release()
			}
		}})
}
