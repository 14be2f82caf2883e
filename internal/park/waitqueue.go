package park

import (
	"sync"
	"sync/atomic"
)

// A WaitQueue is where goroutines wait in turn for a condition that others change
// without a lock. The zero value is an empty queue.
//
// Only the first in line watches the condition. The invariant: it sleeps only
// if it has set watching and then found the condition false. Whoever comes next
// looks for itself, so one Signal is enough for any number of waiters.
type WaitQueue struct {
	watching atomic.Bool // set by the first in line, cleared by it or by Signal

	once  sync.Once     // makes the channels, in the bubble of the first to wait
	turn  chan struct{} // full while somebody is first
	retry chan struct{} // tells the first to look again
}

// Wait returns true as soon as try does, or false once cancel is closed, which
// may be nil. Calls of try never overlap, and may claim what they wait for. The
// first in line tries once more when it is cancelled, while it is still first.
func (q *WaitQueue) Wait(cancel <-chan struct{}, try func() bool) bool {
	q.once.Do(func() {
		q.turn, q.retry = make(chan struct{}, 1), make(chan struct{}, 1)
	})
	if !q.takeTurn(cancel) {
		return false
	}
	defer func() {
		q.watching.Store(false)
		<-q.turn
	}()
	for {
		q.watching.Store(true)
		if try() {
			return true
		}
		if cancel == nil {
			<-q.retry
			continue
		}
		select {
		case <-q.retry:
		case <-cancel:
			return try()
		}
	}
}

func (q *WaitQueue) takeTurn(cancel <-chan struct{}) bool {
	select {
	case q.turn <- struct{}{}: // far cheaper than the select below
		return true
	default:
	}
	select {
	case q.turn <- struct{}{}:
		return true
	case <-cancel:
		return false
	}
}

// Watched reports whether Signal would wake anybody.
func (q *WaitQueue) Watched() bool { return q.watching.Load() }

// Signal tells the queue that the condition may have come true. It never blocks,
// and costs one load when nobody waits.
func (q *WaitQueue) Signal() {
	if q.watching.Load() {
		q.wake()
	}
}

func (q *WaitQueue) wake() {
	if q.watching.Swap(false) {
		select {
		case q.retry <- struct{}{}:
		default:
		}
	}
}
