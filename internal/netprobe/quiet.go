package netprobe

import (
	"context"
	"net"
	"time"
)

// A History is what the owner of a connection knows and [Quiet] cannot see.
type History struct {
	Trials *Trials
	Unused bool // so bytes that wait are a greeting
}

type historyKey struct{}

// WithHistory returns a context that takes h to [Quiet].
func WithHistory(ctx context.Context, h History) context.Context {
	return context.WithValue(ctx, historyKey{}, h)
}

// Quiet is [Probe.BeforeUse] for a connection that is not followed. A deadline
// that has passed is no fault. Except on a bare socket, it clears the read deadline.
func Quiet(ctx context.Context, conn net.Conn) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	h, ok := ctx.Value(historyKey{}).(History)
	if !ok {
		h.Trials = new(Trials)
	}
	p := &Probe{conn: conn, trials: h.Trials, used: !h.Unused, linger: time.Millisecond}
	p.unwrap()
	p.ownReader = p.ownReader || p.calls.pending(reading)
	if p.wrapped && !p.ownReader {
		_ = p.bottom.SetReadDeadline(time.Time{}) // a layer may have to be read; an error shows again there
	}
	return p.BeforeUse(ctx)
}
