package resource

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/repool/repool/internal/alarm"
	"github.com/repool/repool/internal/leak"
)

// trustFor is how long after its last use or check a resource is lent without
// a Ping.
const trustFor = time.Second

// retired is the end of the lifetime of a resource that Retire or Shutdown ended.
const retired = -alarm.Never

// An entry is one resource, from the return of its Open until it is closed or
// hijacked. It is never reused for another, so a stale lease cannot reach one.
type entry[T any] struct {
	// ended counts the leases that have ended. A lease is live while it holds the
	// same number, and whoever advances it owns the entry until that is back in
	// the pool's hands.
	ended atomic.Uint64
	loan  *leak.Loan // owned by the holder of the lease

	// Guarded by pool.mu.
	lent      bool
	lentAt    alarm.Time
	order     uint64     // rank of its last release; 0 before the first
	checkedAt alarm.Time // when last opened, released or pinged
	idleUntil alarm.Time // end of its IdleTimeout
	expires   alarm.Time // end of its lifetime, or retired
	via       *waiter[T] // the waiter that received it, to recycle at Release
	slot      int        // index in pool.live

	// Immutable.
	trust time.Duration // trustFor, or Never without a Ping
	pool  *Pool[T]
	value T
}

// ready reports whether e may be lent as it is.
func (e *entry[T]) ready(now alarm.Time) bool {
	return now < e.expires && now-e.checkedAt <= e.trust
}

// The methods of Pool in this file need p.mu.

// admit makes the entry of a resource that has just opened.
func (p *Pool[T]) admit(v T, now alarm.Time) *entry[T] {
	e := &entry[T]{
		pool:      p,
		value:     v,
		trust:     alarm.Never,
		checkedAt: now,
		idleUntil: now + p.cfg.IdleTimeout,
		expires:   alarm.Never,
		slot:      len(p.live),
	}
	if p.cfg.Ping != nil {
		e.trust = trustFor
	}
	if life := p.cfg.MaxLifetime; life != alarm.Never {
		e.expires = now + life - rand.N(life/10+1)
	}
	p.live = append(p.live, e)
	return e
}

// forget frees the place of e, which must not be idle.
func (p *Pool[T]) forget(e *entry[T]) {
	last := len(p.live) - 1
	moved := p.live[last]
	p.live[e.slot], moved.slot = moved, e.slot
	p.live[last] = nil
	p.live = p.live[:last]
}

// wanted reports whether the pool keeps e when it comes back.
func (p *Pool[T]) wanted(e *entry[T], now alarm.Time) bool {
	return now < e.expires && len(p.live) <= p.max
}

// drop closes a sound resource that the pool no longer wants.
func (p *Pool[T]) drop(e *entry[T], now alarm.Time) {
	if now >= e.expires && e.expires != retired {
		p.totals.closedOld++
	}
	p.destroy(e)
}

func (p *Pool[T]) lend(e *entry[T], now alarm.Time) {
	e.lent, e.lentAt = true, now
	p.acquires++
}

func (p *Pool[T]) popIdle() *entry[T] {
	top := len(p.idle) - 1
	e := p.idle[top]
	p.idle[top] = nil
	p.idle = p.idle[:top]
	return e
}

// offer gives a resource that is known to be sound to the first waiter, or else
// puts it among the idle ones, where its last release ranks it.
func (p *Pool[T]) offer(e *entry[T], now alarm.Time) {
	if w := p.serve(e); w != nil {
		w.wake()
		return
	}
	i, _ := slices.BinarySearchFunc(p.idle, e.order+1, func(e *entry[T], order uint64) int {
		return cmp.Compare(e.order, order)
	})
	p.idle = slices.Insert(p.idle, i, e)
	p.sweepBy(max(now, p.due(e)))
}

// destroyIdle closes the idle resources for which doomed returns true. It asks
// about the one that has been idle longest first.
func (p *Pool[T]) destroyIdle(doomed func(*entry[T]) bool) {
	p.takeIdle(func(e *entry[T]) bool {
		if !doomed(e) {
			return false
		}
		p.destroy(e)
		return true
	})
}

// takeIdle calls take once for each idle resource, in order, and removes those
// for which it returns true.
func (p *Pool[T]) takeIdle(take func(*entry[T]) bool) {
	kept := p.idle[:0]
	for _, e := range p.idle {
		if !take(e) {
			kept = append(kept, e)
		}
	}
	clear(p.idle[len(kept):])
	p.idle = kept
}
