package park

import (
	"sync"
	"sync/atomic"
)

// A Line is where goroutines wait in turn for a condition that others change
// without a lock. The zero value is an empty line.
//
// Only the first in line watches the condition. The invariant: it sleeps only
// if it has set watching and then found the condition false. Whoever comes next
// looks for itself, so one Signal is enough for any number of waiters.
type Line struct {
	watching atomic.Bool // set by the first in line, cleared by it or by Signal

	once  sync.Once     // makes the channels, in the bubble of the first to wait
	turn  chan struct{} // full while somebody is first
	nudge chan struct{} // tells the first to look again
}

// Wait returns true as soon as try does, or false once cancel is closed, which
// may be nil. Calls of try never overlap, and may claim what they wait for. The
// first in line tries once more when it is cancelled, while it is still first.
func (l *Line) Wait(cancel <-chan struct{}, try func() bool) bool {
	l.once.Do(func() {
		l.turn, l.nudge = make(chan struct{}, 1), make(chan struct{}, 1)
	})
	if !l.takeTurn(cancel) {
		return false
	}
	defer func() {
		l.watching.Store(false)
		<-l.turn
	}()
	for {
		l.watching.Store(true)
		if try() {
			return true
		}
		if cancel == nil {
			<-l.nudge
			continue
		}
		select {
		case <-l.nudge:
		case <-cancel:
			return try()
		}
	}
}

func (l *Line) takeTurn(cancel <-chan struct{}) bool {
	select {
	case l.turn <- struct{}{}: // far cheaper than the select below
		return true
	default:
	}
	select {
	case l.turn <- struct{}{}:
		return true
	case <-cancel:
		return false
	}
}

// Watched reports whether Signal would wake anybody.
func (l *Line) Watched() bool { return l.watching.Load() }

// Signal tells the line that the condition may have come true. It never blocks,
// and costs one load when nobody waits.
func (l *Line) Signal() {
	if l.watching.Load() {
		l.wake()
	}
}

func (l *Line) wake() {
	if l.watching.Swap(false) {
		select {
		case l.nudge <- struct{}{}:
		default:
		}
	}
}
