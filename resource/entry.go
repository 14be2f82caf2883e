package resource

import (
	"cmp"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"github.com/repool/repool/internal/alarm"
	"github.com/repool/repool/internal/leak"
	"github.com/repool/repool/internal/netprobe"
)

// trustFor is how long after its last use or check a resource is lent without
// a Ping.
const trustFor = time.Second

// An entry is one resource, from the return of its Open until it is closed or
// hijacked. It is never reused for another, so a stale lease cannot reach one.
type entry[T any] struct {
	// ended counts the leases that have ended. A lease is live while it holds the
	// same number, and whoever advances it owns the entry until that is back in
	// the pool's hands.
	ended atomic.Uint64
	loan  *leak.Loan // owned by the holder of the lease

	// probe is nil unless the resource is a net.Conn. Whoever has the resource, for
	// a lease or a Ping, may use it.
	probe *netprobe.Probe

	// probing is true from when a connection is lent until its probe has passed, so
	// that Stats does not count a lease that may never begin.
	probing atomic.Bool

	// Guarded by pool.mu.
	lent      bool
	lentAt    alarm.Time
	order     uint64     // rank of its last release; 0 before the first
	checkedAt alarm.Time // when last opened, released or pinged
	failures  uint64     // pool.failures at that time
	idleUntil alarm.Time // end of its IdleTimeout
	lifetime
	via  *waiter[T] // the waiter that received it, to recycle at Release
	slot int        // index in pool.live

	// Immutable.
	trust time.Duration // trustFor, or Never without a Ping
	pool  *Pool[T]
	value T
}

// newEntry makes the entry of a resource that has just opened. It may call the
// resource's methods, so p.mu must not be held.
func (p *Pool[T]) newEntry(v T) *entry[T] {
	e := &entry[T]{pool: p, value: v, trust: alarm.Never}
	if p.cfg.Ping != nil {
		e.trust = trustFor
	}
	if conn, ok := any(v).(net.Conn); ok {
		e.probe = netprobe.Watch(conn, &p.trials)
	}
	return e
}

// The methods of Pool below need p.mu.

// ready reports whether e may be lent without a Ping.
func (p *Pool[T]) ready(e *entry[T], now alarm.Time) bool {
	return now < e.limit && now-e.checkedAt <= e.trust && e.failures == p.failures
}

// vouchFor records that e has just worked.
func (p *Pool[T]) vouchFor(e *entry[T], now alarm.Time) { e.checkedAt, e.failures = now, p.failures }

// doubtIdle has each idle resource pinged before it is lent: what broke one
// resource may have broken them all.
func (p *Pool[T]) doubtIdle() {
	if p.cfg.Ping != nil {
		p.failures++
	}
}

// admit gives a place to a resource that has just opened.
func (p *Pool[T]) admit(e *entry[T], now alarm.Time) {
	p.vouchFor(e, now)
	e.idleUntil = now + p.cfg.IdleTimeout
	e.lifetime = p.newLifetime(now)
	e.slot = len(p.live)
	p.live = append(p.live, e)
}

// forget frees the place of e, which must not be idle.
func (p *Pool[T]) forget(e *entry[T]) {
	last := len(p.live) - 1
	moved := p.live[last]
	p.live[e.slot], moved.slot = moved, e.slot
	p.live[last] = nil
	p.live = p.live[:last]
}

// wanted reports whether the pool keeps e when it comes back. One that has expired
// stays, within its limit, only if MinIdle needs it.
func (p *Pool[T]) wanted(e *entry[T], now alarm.Time) bool {
	return len(p.live) <= p.max && (now < e.expires || now < e.limit && p.queue.Len() == 0 && len(p.idle) < p.cfg.MinIdle)
}

// drop closes a sound resource that the pool no longer wants.
func (p *Pool[T]) drop(e *entry[T], now alarm.Time) {
	if now >= e.expires && e.lifetime != retired {
		p.totals.closedOld++
	}
	p.destroy(e)
}

// lend hands e out. The taker must call passesProbe.
func (p *Pool[T]) lend(e *entry[T], now alarm.Time) {
	e.lent, e.lentAt = true, now
	p.acquires++
	if e.probe != nil {
		e.probing.Store(true)
	}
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
func (p *Pool[T]) offer(e *entry[T], now alarm.Time, justOpened bool) {
	if w := p.serve(e); w != nil {
		if justOpened {
			// If its probe could fail, a server that hangs up at once would be dialled
			// in a loop, and the waiter would hear nothing of it.
			e.probing.Store(false)
		}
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
