package netprobe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/repool/repool/internal/proc"
)

var (
	errStuck  = errors.New("the connection ignores read deadlines, so it cannot be checked and used again")
	errHarmed = errors.New("the connection failed after a read timed out")
)

const (
	// A Read that has something to report is given this long to do so. A timer would
	// take a millisecond, so the wait is a series of yields. Their number is bounded
	// too, as the clock stands still in a synctest bubble.
	readTime   = 50 * time.Microsecond
	readYields = 200

	// One that may have been held up before it got that far is given this many
	// milliseconds more, where the interruption would destroy the answer.
	stallPauses = 4

	// A Read is interrupted this often, with pauses that double from a millisecond,
	// before it counts as stuck. A stall of the whole process uses up only one pause.
	interrupts = 8
)

// Trials is what has been learned about reading from connections of one origin.
// Some ignore deadlines, and some never recover from one. Only trying tells, and
// it costs the connection, so it is not tried again. The zero value is ready, and
// it is safe for concurrent use.
type Trials struct{ transport, wrappers trial }

type trial struct{ passed, failed atomic.Bool }

// read returns nil if r, a layer of the connection, has nothing to report, or
// cannot be asked. It leaves the read deadline as it is until r has had time to
// answer, so one that has passed is an error. forDeadline says that the caller
// depends on that.
func (p *Probe) read(ctx context.Context, r io.Reader, t *trial, forDeadline bool) error {
	passed := t.passed.Load()
	if !p.deadlines && p.socket == nil || !passed && t.failed.Load() {
		return nil
	}
	err := p.readOnce(ctx, r, forDeadline)
	if passed {
		return err
	}
	if err == nil { // a second Read shows whether the first did harm
		if err = p.readOnce(ctx, r, forDeadline); err == nil {
			t.passed.Store(true)
		} else if ctx.Err() == nil {
			err = afterInterruption(err)
		}
	}
	if errors.Is(err, errStuck) || errors.Is(err, errHarmed) {
		t.failed.Store(true)
	}
	return err
}

// readOnce starts a Read of one byte on a goroutine of its own, and interrupts it
// unless it returns promptly. After an error that Read may still be under way.
func (p *Probe) readOnce(ctx context.Context, r io.Reader, forDeadline bool) error {
	result, gaveWay := make(chan error, 1), make(chan bool, 1)
	go func() {
		// A new goroutine waits behind its parent, unless another processor takes it.
		// So if this one runs on the same processor, the Read has had to wait.
		b, here := make([]byte, 1), processor()
		go func() { gaveWay <- proc.Exclusive && processor() == here }()
		switch n, err := r.Read(b); {
		case n > 0 || err == nil:
			result <- ErrUnread
		case errors.Is(err, io.EOF):
			result <- errPeerClosed
		default:
			result <- err
		}
	}()
	if !<-gaveWay && forDeadline {
		for i := 0; i < stallPauses && len(result) == 0; i++ {
			time.Sleep(time.Millisecond)
		}
	}
	time.Sleep(p.linger)
	for i, start := 0, time.Now(); i < readYields && len(result) == 0; i++ {
		runtime.Gosched()
		if time.Since(start) > readTime {
			break
		}
	}
	if len(result) > 0 {
		return <-result
	}
	return p.interrupt(ctx, result)
}

func processor() int {
	defer proc.Unpin()
	return proc.Pin()
}

// interrupt ends a Read with a deadline, and returns nil if that is what ended it.
func (p *Probe) interrupt(ctx context.Context, result <-chan error) error {
	var done <-chan struct{}
	for i := range interrupts {
		// Once may not do: a wrapper can set a deadline of its own at each Read. If
		// this fails, the connection has closed, and the Read says how.
		_ = p.bottom.SetReadDeadline(time.Now().Add(-time.Hour))
		select {
		case err := <-result:
			if timeout := net.Error(nil); errors.As(err, &timeout) && timeout.Timeout() {
				return p.bottom.SetReadDeadline(time.Time{})
			}
			return afterInterruption(err)
		case <-done:
			return ctx.Err()
		case <-time.After(time.Millisecond << i):
			done = ctx.Done() // not sooner, or a caller in a hurry would cost a sound connection
		}
	}
	return errStuck
}

// afterInterruption blames the interruption for an error that is no news from the peer.
func afterInterruption(err error) error {
	if errors.Is(err, ErrUnread) || errors.Is(err, io.EOF) || errors.Is(err, errHarmed) {
		return err
	}
	return fmt.Errorf("%w: %w", errHarmed, err)
}
