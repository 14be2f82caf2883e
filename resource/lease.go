package resource

import (
	"context"
	"runtime"

	"github.com/repool/repool/internal/leak"
)

// A Lease is the right to use one resource until Release, Discard or Hijack
// ends it. It ends once, for all its copies, so a deferred Release is safe after
// any of the three, and a stale copy never touches the next holder.
//
// The zero Lease has ended.
type Lease[T any] struct {
	history history // empty unless built with -tags repoolcheck
	entry   *entry[T]
	number  uint64 // entry.ended while the lease lasts
}

// lease begins the lease of an entry that the pool has lent to this goroutine.
func (e *entry[T]) lease() Lease[T] {
	if leak.Watching() {
		e.recordLoan()
	}
	return Lease[T]{history: newHistory(), entry: e, number: e.ended.Load()}
}

// passesProbe checks a connection that the pool has lent to this goroutine. If it
// fails, the caller must reject the entry.
func (e *entry[T]) passesProbe(ctx context.Context) bool {
	if e.probing.Load() {
		if e.probe.BeforeUse(ctx) != nil {
			return false
		}
		e.probing.Store(false)
	}
	return true
}

// reject undoes the lending of a connection that failed its probe, and closes it.
// It needs p.mu.
func (p *Pool[T]) reject(e *entry[T]) {
	p.acquires--
	p.totals.discards++
	p.doubtIdle()
	p.destroy(e)
}

func (e *entry[T]) recordLoan() { e.loan = leak.Take("a lease of " + e.pool.label) }

// Value returns the resource, which must not be used once the lease has ended.
// It panics if the lease has ended.
func (l Lease[T]) Value() T {
	if l.entry == nil || l.entry.ended.Load() != l.number {
		panic(l.misuse("Value"))
	}
	return l.entry.value
}

// Release gives the resource back for reuse. It is closed instead if Reusable says
// so, if the pool no longer wants it, or if it is a net.Conn whose read deadline
// has passed; Release does not wait for that. It does nothing if the lease has ended.
func (l Lease[T]) Release() {
	if !l.end("Release") {
		return
	}
	e := l.entry
	p := e.pool
	if p.cfg.Reusable != nil && !p.vet(e) {
		return
	}
	if e.probe != nil && e.probe.AfterUse() != nil {
		p.discard(e)
		return
	}

	p.mu.Lock()
	now := p.clock.Now()
	if e.via != nil {
		p.queue.recycle(e.via)
		e.via = nil
	}
	e.lent = false
	if !p.wanted(e, now) {
		p.drop(e, now)
		p.dispatch(now)
		p.mu.Unlock()
		return
	}
	p.releases++
	e.order = p.releases
	p.vouchFor(e, now)
	e.idleUntil = now + p.clock.Lag() + p.cfg.IdleTimeout
	if p.queue.Len() > 0 {
		if w := p.serve(e); w != nil {
			p.dispatch(now)
			convoy := p.convoy()
			p.mu.Unlock()
			w.wake()
			if convoy {
				// The line is short of processors, not of resources, and would last for
				// as long as each releaser runs on to join it. Let the waiter go first.
				runtime.Gosched()
			}
			return
		}
	}
	p.idle = append(p.idle, e)
	if due := p.due(e); due < p.sweepAt {
		p.sweepBy(due)
	}
	p.mu.Unlock()
}

// vet asks Reusable about e, and discards e unless the answer is true: also if
// Reusable panics.
func (p *Pool[T]) vet(e *entry[T]) (reusable bool) {
	defer func() {
		if !reusable {
			p.discard(e)
		}
	}()
	return p.cfg.Reusable(e.value)
}

// Discard closes a resource that is broken, without waiting for that. If the
// pool has a Ping, the resources that are idle get one before they are lent.
// Discard does nothing if the lease has ended.
func (l Lease[T]) Discard() {
	if l.end("Discard") {
		l.entry.pool.discard(l.entry)
	}
}

// discard closes a resource whose lease has ended, and casts doubt on the others.
func (p *Pool[T]) discard(e *entry[T]) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.doubtIdle()
	p.totals.discards++
	p.destroy(e)
	p.dispatch(p.clock.Now())
}

// Hijack takes the resource out of the pool and frees its place. Closing it is
// now the caller's job. It panics if the lease has ended.
func (l Lease[T]) Hijack() T {
	if !l.end("Hijack") {
		panic(l.misuse("Hijack"))
	}
	p := l.entry.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	p.forget(l.entry)
	p.dispatch(p.clock.Now())
	return l.entry.value
}

// end ends the lease and reports whether this call was the one that did.
func (l Lease[T]) end(method string) bool {
	e := l.entry
	if e == nil {
		return false
	}
	l.history.end(method)
	if !e.ended.CompareAndSwap(l.number, l.number+1) {
		return false
	}
	if e.loan != nil {
		e.loan.Return()
		e.loan = nil
	}
	return true
}

// misuse returns the panic message for a call on a lease that has ended.
func (l Lease[T]) misuse(method string) string {
	if l.entry == nil {
		return "resource: " + method + " on a zero Lease; check the result of Acquire or TryAcquire first"
	}
	return "resource: " + method + " on a lease of " + l.entry.pool.label + " that has ended" + l.history.String()
}
