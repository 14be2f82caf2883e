// Package netprobe finds out whether a connection that nobody is using is still
// open and silent, without sending anything.
//
// It looks through wrappers to the connection at the bottom (layers.go). A Unix
// socket there answers at once, with one system call (socket_unix.go). Anything
// else is asked with a Read that is then interrupted (read.go).
package netprobe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"slices"
	"time"
)

var (
	// ErrUnread means that bytes are waiting on the connection.
	ErrUnread = errors.New("the connection has unread bytes")

	// ErrBusy means that a Read or Write is still under way on the connection.
	ErrBusy = errors.New("a Read or Write on the connection has not returned")

	errPeerClosed = fmt.Errorf("the peer closed the connection: %w", io.EOF)
)

const (
	// maxTLSReads bounds the reads spent on TLS records that hold no data.
	maxTLSReads = 8

	// startYields is how often Watch lets other goroutines run, so that a reader
	// that was started with the connection reaches its first Read.
	startYields = 4
)

// A Probe follows one connection from user to user. It belongs to whoever holds
// the connection.
type Probe struct {
	conn   net.Conn
	trials *Trials
	layers

	socket    *socket  // nil unless the bottom is one
	calls     calls    // on the bottom
	deadlines bool     // the bottom has been seen to accept them
	scratch   []buffer // those of layers.buffers that hold something other than unread bytes

	used      bool // someone has had the chance to read the peer's greeting
	ownReader bool // a goroutine of the connection's own reads it, so its bytes and deadlines are not ours
	handshook bool
	linger    time.Duration // the least that a Read is given
}

// Watch begins to follow a connection that has just opened, and clears its
// deadlines. Connections of one origin should share their trials.
func Watch(conn net.Conn, trials *Trials) *Probe {
	p := &Probe{conn: conn, trials: trials}
	p.unwrap()
	for i := 0; p.wrapped && p.calls.known() && i < startYields; i++ {
		runtime.Gosched()
	}
	p.ownReader = p.ownReader || p.calls.pending(reading)
	p.noteScratch()
	p.ClearDeadlines()
	return p
}

// unwrap finds the layers of the connection as it is now.
func (p *Probe) unwrap() {
	before := p.bottom
	p.layers = layersOf(p.conn)
	if !same(before, p.bottom) {
		raw := rawConn(p.bottom)
		p.socket, p.calls = socketOf(raw), callsOn(raw)
	}
	p.ownReader = p.ownReader || p.hasChannel && !p.calls.known()
}

// ClearDeadlines keeps one user's deadlines from the next.
func (p *Probe) ClearDeadlines() {
	if p.bottom == nil || p.ownReader {
		return
	}
	if p.wrapped {
		_ = p.conn.SetDeadline(time.Time{}) // a wrapper may refuse deadlines
	}
	if p.bottom.SetDeadline(time.Time{}) == nil {
		p.deadlines = true
	}
}

// AfterUse returns an error if the user who is done with the connection may have
// left an exchange unfinished. Otherwise it clears the deadlines. On a socket it
// makes no system call, unless the write deadline has passed.
func (p *Probe) AfterUse() error {
	if !p.used && (p.wrapped || p.bottom == nil) {
		p.unwrap() // a wrapper may dial, or add a buffer or TLS, at its first use
	}
	p.used = true
	switch {
	case p.bottom == nil || p.ownReader:
		return nil
	case p.calls.pending(reading | writing):
		return ErrBusy
	case p.readersHoldBytes():
		return ErrUnread
	}
	if err := p.timedOut(); err != nil {
		return err
	}
	if p.secure() {
		// This sends nothing, and returns the error of an earlier Write, which is final.
		if _, err := p.tls.Write(nil); err != nil {
			return err
		}
	}
	p.ClearDeadlines()
	return nil
}

// timedOut returns an error if the read deadline has passed.
func (p *Probe) timedOut() error {
	if p.socket != nil {
		return p.socket.timedOut()
	}
	if passed, known := pipeDeadlinePassed(p.bottom); known {
		if passed {
			return os.ErrDeadlineExceeded
		}
		return nil
	}
	return p.read(context.Background(), p.transport(), &p.trials.transport, true)
}

// BeforeUse returns an error if the connection is closed, or has bytes to read
// other than a greeting for its first user. It may consume a byte when it fails.
// On a sound socket it makes one system call.
func (p *Probe) BeforeUse(ctx context.Context) error {
	if p.bottom == nil {
		return nil
	}
	if p.calls.pending(reading) && !p.ownReader {
		if p.used {
			return ErrBusy
		}
		p.ownReader = true
	}
	if !p.used || p.ownReader {
		return p.closed()
	}
	if p.readersHoldBytes() {
		return ErrUnread
	}
	if p.socket == nil {
		if err := p.closed(); err != nil {
			return err
		}
	}
	if err := p.readWrappers(ctx); err != nil {
		return err
	}
	if p.socket != nil {
		return p.peek(ctx)
	}
	return p.read(ctx, p.transport(), &p.trials.transport, false)
}

// closed returns an error if the connection is seen to be closed without a Read.
func (p *Probe) closed() error {
	if p.socket != nil {
		return p.socket.closed()
	}
	if p.ownReader {
		return nil
	}
	switch err := p.bottom.SetReadDeadline(time.Time{}); {
	case err == nil:
		p.deadlines = true
	case errors.Is(err, io.ErrClosedPipe): // a net.Pipe takes no deadline once either end is closed
		return errPeerClosed
	case errors.Is(err, net.ErrClosed):
		return err
	default:
		p.deadlines = false
	}
	return nil
}

// peek returns nil if the socket is open, and neither it nor TLS has a reply.
func (p *Probe) peek(ctx context.Context) error {
	for range maxTLSReads {
		err := p.socket.peek()
		records := errors.Is(err, ErrUnread) || err == nil && slices.ContainsFunc(p.tlsBuffers, holdsBytes)
		if !records || !p.secure() {
			return err
		}
		// Only TLS can tell a session ticket from a reply.
		if err := p.read(ctx, p.tls, &p.trials.transport, false); err != nil {
			return err
		}
	}
	return ErrUnread
}

// secure reports whether there is a TLS layer that has finished its handshake.
// Before that, a Read would start the handshake, and a timeout would end it for good.
func (p *Probe) secure() bool {
	p.handshook = p.handshook || p.tls != nil && p.tls.ConnectionState().HandshakeComplete
	return p.handshook
}

// transport returns the layer to read from: TLS or the bottom. That passes by the
// wrappers above them, which may take a timeout for a fault.
func (p *Probe) transport() io.Reader {
	if p.secure() {
		return p.tls
	}
	return p.bottom
}

// readWrappers reads from the top if a wrapper holds bytes that may be unread.
func (p *Probe) readWrappers(ctx context.Context) error {
	if !slices.ContainsFunc(p.buffers, p.mayBeUnread) || p.tls != nil && !p.secure() {
		return nil
	}
	err := p.read(ctx, p.conn, &p.trials.wrappers, false)
	if err == nil {
		p.noteScratch()
	}
	return err
}

func (p *Probe) mayBeUnread(b buffer) bool { return holdsBytes(b) && !slices.Contains(p.scratch, b) }

// noteScratch is called when nothing is unread. A buffer that holds bytes even so
// has another purpose.
func (p *Probe) noteScratch() {
	if p.ownReader {
		return
	}
	for _, b := range p.buffers {
		if p.mayBeUnread(b) {
			p.scratch = append(p.scratch, b)
		}
	}
}
