package park

import (
	"sync"
	"sync/atomic"
)

// A Broadcast is where goroutines wait for a condition that lets them all go on,
// and that others change without a lock. Unlike a [WaitQueue] it cannot be
// cancelled, and allocates nothing. The zero value is ready.
type Broadcast struct {
	watched atomic.Bool // set, under mu, before a waiter looks at the condition

	mu   sync.Mutex
	cond sync.Cond
}

// Wait returns as soon as done reports true.
func (b *Broadcast) Wait(done func() bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cond.L == nil {
		b.cond.L = &b.mu
	}
	for b.watched.Store(true); !done(); b.watched.Store(true) {
		b.cond.Wait()
	}
}

// Watched reports whether Signal may wake anybody.
func (b *Broadcast) Watched() bool { return b.watched.Load() }

// Signal tells every waiter that the condition may have come true.
func (b *Broadcast) Signal() {
	b.mu.Lock()
	b.watched.Store(false)
	b.mu.Unlock()
	b.cond.Broadcast()
}
