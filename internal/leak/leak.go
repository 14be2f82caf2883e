// Package leak records what has been taken from pools and not given back,
// while a test is watching.
package leak

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/repool/repool/internal/race"
	"github.com/repool/repool/internal/stack"
)

// A Loan is one value or lease that is out of its pool.
type Loan struct {
	What  string      // such as `a lease of pool "redis"`; never changes
	Taken stack.Trace // where; never changes

	// Guarded by mu.
	order      uint64
	prev, next *Loan // in the ring of open loans; nil once it has ended
}

var (
	watchers atomic.Int32 // written under mu

	// mu guards the rest. It is hidden from the race detector, or watching would
	// hide races between a pool's users; see package race.
	mu    sync.Mutex
	open  Loan   // the head of a ring, oldest first, while anyone is watching
	taken uint64 // loans ever recorded
)

func lock() {
	race.Disable()
	mu.Lock()
}

func unlock() {
	mu.Unlock()
	race.Enable()
}

// Watching reports whether pools should call [Take]. It is one atomic load.
func Watching() bool { return watchers.Load() != 0 }

// Take records a loan at the caller's stack, so call it on the user's
// goroutine. It returns nil if nobody is watching.
//
//go:norace
func Take(what string) *Loan {
	l := &Loan{What: what, Taken: stack.Capture()}
	race.Release(unsafe.Pointer(l))
	lock()
	defer unlock()
	if !Watching() {
		return nil
	}
	taken++
	l.order, l.prev, l.next = taken, open.prev, &open
	l.prev.next, open.prev = l, l
	return l
}

// Return ends the loan. It does nothing on nil, or a second time.
func (l *Loan) Return() {
	if l != nil {
		lock()
		l.unlink()
		unlock()
	}
}

//go:norace
func (l *Loan) unlink() {
	if l.next != nil {
		l.prev.next, l.next.prev = l.next, l.prev
		l.prev, l.next = nil, nil
	}
}

// A Watch sees the loans that began after it.
type Watch struct{ since uint64 }

// Start begins a watch, which must be stopped once.
//
//go:norace
func Start() Watch {
	lock()
	defer unlock()
	if watchers.Add(1) == 1 {
		open.prev, open.next = &open, &open
	}
	return Watch{taken}
}

// Outstanding returns the watch's loans that have not ended, oldest first.
//
//go:norace
func (w Watch) Outstanding() (loans []*Loan) {
	lock()
	for l := open.next; l != &open; l = l.next {
		if l.order > w.since {
			loans = append(loans, l)
		}
	}
	unlock()
	for _, l := range loans {
		race.Acquire(unsafe.Pointer(l))
	}
	return loans
}

// Stop ends the watch.
//
//go:norace
func (Watch) Stop() {
	lock()
	defer unlock()
	if watchers.Add(-1) == 0 {
		for open.next != &open {
			open.next.unlink()
		}
	}
}
