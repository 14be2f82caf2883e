package resource

import (
	"context"
	"fmt"
	"net"

	"github.com/repool/repool/internal/netprobe"
)

// PingConn is a Config.Ping for a connection on which the peer speaks only when
// asked. It fails if the peer has closed or reset the connection, or if bytes
// are waiting that nobody asked for. It sends nothing, so it cannot find a peer
// that vanished without a word, and it keeps no firewall's idle timer alive.
//
// On Unix it looks at the socket and does not wait. On a *tls.Conn it first takes
// in session tickets, which are not replies; if there are any, that lasts about a
// millisecond. On other systems, and on a connection that hides its socket, it
// reads for about a millisecond. Except on a plain Unix socket it clears the read
// deadline, and it may consume a byte when it fails.
//
// It does not see bytes that a bufio.Reader has taken already: check Buffered in
// Config.Reusable.
func PingConn(ctx context.Context, conn net.Conn) error {
	if err := netprobe.Quiet(ctx, conn); err != nil {
		return fmt.Errorf("resource: ping: %w", err)
	}
	return nil
}
