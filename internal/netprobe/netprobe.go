// Package netprobe finds out whether an idle connection is still open and
// silent, without writing to it.
package netprobe

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"
)

var (
	// ErrUnread means that bytes are waiting on the connection.
	ErrUnread = errors.New("the connection has unread bytes")

	errPeerClosed = fmt.Errorf("the peer closed the connection: %w", io.EOF)
	errNoSocket   = errors.New("no socket to look at")
)

const (
	// glance is how long a read may wait where there is no way to ask without
	// waiting. A deadline in the past will not do: it fails before the read is tried.
	glance = time.Millisecond

	// maxGlances bounds the reads spent on TLS records that hold no data.
	maxGlances = 8
)

// A tlsConn is a *tls.Conn or a type that embeds one.
type tlsConn interface {
	net.Conn
	NetConn() net.Conn
	ConnectionState() tls.ConnectionState
}

// Quiet returns nil if conn is open and has nothing to read. Nothing else may be
// reading from conn.
func Quiet(ctx context.Context, conn net.Conn) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if c, ok := conn.(tlsConn); ok {
		return quietTLS(ctx, c)
	}
	if err := peek(conn); !errors.Is(err, errNoSocket) {
		return err
	}
	return read(conn, glance)
}

func quietTLS(ctx context.Context, conn tlsConn) error {
	if !conn.ConnectionState().HandshakeComplete {
		return Quiet(ctx, conn.NetConn()) // a read would start the handshake
	}
	// Records that TLS has taken from the socket already show even past a deadline.
	if err := read(conn, -time.Hour); err != nil {
		return err
	}
	// Only TLS can tell a ticket from a reply, so let it read what is on the socket.
	// Look again afterwards: on a busy machine the deadline can pass before the read.
	for i := 0; ; i++ {
		err := peek(conn.NetConn())
		if errors.Is(err, errNoSocket) {
			return read(conn, glance)
		}
		if !errors.Is(err, ErrUnread) || i == maxGlances {
			return err
		}
		if err := read(conn, glance<<i); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
}

// read returns nil if a read from conn times out after wait.
func read(conn net.Conn, wait time.Duration) error {
	var b [1]byte
	if err := conn.SetReadDeadline(time.Now().Add(wait)); err != nil {
		return err
	}
	n, err := conn.Read(b[:])
	cleared := conn.SetReadDeadline(time.Time{})
	switch {
	case n > 0 || err == nil:
		return ErrUnread
	case errors.Is(err, io.EOF):
		return errPeerClosed
	case errors.Is(err, os.ErrDeadlineExceeded):
		return cleared
	}
	return err
}
