package workers

import "sync/atomic"

// pad keeps its neighbours off one pair of cache lines.
type pad [128]byte

// A ledger counts tasks, and so decides which to accept. Accepting a task is
// one compare-and-swap, which orders it against Shutdown: a task is either
// counted, and will be waited for, or refused.
//
// "Plain" tasks come from Go, TryGo and Submit and are subject to the queue
// limit; "nested" ones come from groups, futures and Map and are not.
type ledger struct {
	queue int64        // most plain tasks waiting; fixed
	max   atomic.Int64 // most tasks running; written by Resize

	_ pad // written by submitters

	plain  atomic.Int64 // accepted so far, plus closedBit once closed
	nested atomic.Int64 // likewise
	credit atomic.Int64 // a past value of plainStarted+queue: there is room until plain reaches it

	_ pad // written by workers

	plainStarted  atomic.Int64
	nestedStarted atomic.Int64
	finished      atomic.Int64
	away          atomic.Int64 // started tasks that have given up their place to wait

	_ pad
}

const (
	closedBit = 1 << 62
	maxQueue  = closedBit / 2 // never reached, and keeps credit below closedBit
)

// acceptPlain counts a plain task, or returns ErrFull or ErrClosed.
func (l *ledger) acceptPlain() error {
	for {
		n := l.plain.Load()
		if n >= l.credit.Load() {
			if n >= closedBit {
				return ErrClosed
			}
			if !l.hasRoom(n) {
				return ErrFull
			}
		}
		if l.plain.CompareAndSwap(n, n+1) {
			return nil
		}
	}
}

// hasRoom reports whether another plain task fits, after n of them.
func (l *ledger) hasRoom(n int64) bool {
	if credit := l.plainStarted.Load() + l.queue; n < credit {
		l.credit.Store(credit)
		return true
	}
	// Tasks that a free place is about to take are not waiting. Reading finished
	// before away keeps a task that moves on from being taken off twice.
	gone := l.finished.Load()
	gone += l.away.Load()
	present := n + l.nested.Load()&^closedBit - gone
	return present-l.queue < l.max.Load()
}

// acceptNested counts a nested task, unless the ledger is closed.
func (l *ledger) acceptNested() bool {
	for {
		n := l.nested.Load()
		if n >= closedBit {
			return false
		}
		if l.nested.CompareAndSwap(n, n+1) {
			return true
		}
	}
}

// acceptChild counts a nested task even if the ledger is closed. The caller
// must be an unfinished task, so that the ledger cannot have drained.
func (l *ledger) acceptChild() { l.nested.Add(1) }

func (l *ledger) close() {
	l.nested.Or(closedBit)
	l.plain.Or(closedBit)
}

func (l *ledger) accepted() int64 { return l.plain.Load()&^closedBit + l.nested.Load()&^closedBit }

// drained reports whether every accepted task has finished. Once the ledger is
// closed, that is final.
func (l *ledger) drained() bool {
	finished := l.finished.Load() // first, so that it is never ahead
	return finished == l.accepted()
}
