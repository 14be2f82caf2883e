package resource

import (
	"context"
	"fmt"
	"net"

	"github.com/repool/repool/internal/netprobe"
)

// PingConn checks a connection on which the peer speaks only when asked. It fails
// if the peer has closed or reset the connection, or if bytes are waiting that
// nobody asked for. It sends nothing, so it cannot find a peer that vanished
// without a word, and it keeps no firewall's idle timer alive.
//
// A pool of net.Conns makes this check by itself before each lease. Use PingConn
// in Config.Ping for a Heartbeat, or for a resource that holds a connection. There
// it lets a greeting wait for the first lease.
//
// It looks through TLS and other wrappers, and on Unix it peeks at the socket
// without waiting. Where there is none, it reads for a few milliseconds. It passes
// a connection that refuses read deadlines, and fails one whose Read no deadline
// can end; a pool then stops reading from its connections. Except on a bare
// socket it clears the read deadline, and it may consume a byte when it fails.
func PingConn(ctx context.Context, conn net.Conn) error {
	if err := netprobe.Quiet(ctx, conn); err != nil {
		return fmt.Errorf("resource: ping: %w", err)
	}
	return nil
}
