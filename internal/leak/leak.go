// Package leak records what has been taken from pools and not given back,
// while a test is watching.
package leak

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/repool/repool/internal/stack"
)

// A Loan is one value or lease that is out of its pool. It is immutable.
type Loan struct {
	What  string      // such as `a lease of pool "redis"`
	Taken stack.Trace // where
	order uint64
}

var (
	watchers atomic.Int32 // written under mu

	mu    sync.Mutex // guards the rest
	out   map[*Loan]struct{}
	taken uint64 // loans ever recorded
)

// Watching reports whether pools should call [Take]. It is one atomic load.
func Watching() bool { return watchers.Load() != 0 }

// Take records a loan at the caller's stack, so call it on the user's
// goroutine. It returns nil if nobody is watching.
func Take(what string) *Loan {
	l := &Loan{What: what, Taken: stack.Capture()}
	mu.Lock()
	defer mu.Unlock()
	if !Watching() {
		return nil
	}
	taken++
	l.order = taken
	out[l] = struct{}{}
	return l
}

// Return ends the loan. It does nothing on nil, or a second time.
func (l *Loan) Return() {
	if l != nil {
		l.remove()
	}
}

func (l *Loan) remove() {
	mu.Lock()
	defer mu.Unlock()
	delete(out, l)
}

// A Watch sees the loans that began after it.
type Watch struct{ since uint64 }

// Start begins a watch, which must be stopped once.
func Start() Watch {
	mu.Lock()
	defer mu.Unlock()
	if watchers.Add(1) == 1 {
		out = make(map[*Loan]struct{})
	}
	return Watch{taken}
}

// Outstanding returns the watch's loans that have not ended, oldest first.
func (w Watch) Outstanding() []*Loan {
	mu.Lock()
	defer mu.Unlock()
	var loans []*Loan
	for l := range out {
		if l.order > w.since {
			loans = append(loans, l)
		}
	}
	slices.SortFunc(loans, func(a, b *Loan) int { return cmp.Compare(a.order, b.order) })
	return loans
}

// Stop ends the watch.
func (Watch) Stop() {
	mu.Lock()
	defer mu.Unlock()
	if watchers.Add(-1) == 0 {
		out = nil
	}
}
