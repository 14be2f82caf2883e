package resource

import (
	"cmp"
	"context"
	"math"

	"github.com/repool/repool/internal/alarm"
)

// wait is the slow path of Acquire. It is called with p.mu held and unlocks it.
func (p *Pool[T]) wait(ctx context.Context) (Lease[T], error) {
	if p.closed {
		p.mu.Unlock()
		return Lease[T]{}, ErrClosed
	}
	now := p.clock.Exact()
	if p.queue.Len() == 0 {
		p.pace = pace{now, p.releases}
	}
	w := p.queue.push(now)
	p.totals.waits++
	for {
		p.clock.RingBy(w.since + p.cfg.AcquireTimeout)
		p.dispatch(now)
		p.mu.Unlock()

		e, err := p.await(ctx, w)
		if err != nil {
			return Lease[T]{}, err
		}
		if e.passesProbe(ctx) {
			return e.lease(), nil
		}
		p.mu.Lock()
		now = p.clock.Exact()
		p.reject(e)
		p.queue.restore(w, now)
		if p.closed {
			p.fail(w, ErrClosed, now)
		}
	}
}

// await blocks until w has its answer.
func (p *Pool[T]) await(ctx context.Context, w *waiter[T]) (*entry[T], error) {
	if done := ctx.Done(); done == nil {
		<-w.woken
	} else {
		w.done.Store(done)
		if deadline, ok := ctx.Deadline(); ok {
			w.deadline.Store(int64(p.clock.At(deadline)))
		}
		select {
		case <-w.woken:
		case <-done:
			p.leave(w)
			<-w.woken
		}
	}

	switch {
	case w.entry != nil:
		p.waking.Add(-1)
		return w.entry, nil
	case w.gaveUp != nil:
		w.gaveUp.cause = ctx.Err()
		return nil, w.gaveUp
	}
	return nil, w.err
}

// leave takes out a waiter whose context has ended, unless it has an answer.
func (p *Pool[T]) leave(w *waiter[T]) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if w.link.List() != nil {
		now := p.clock.Exact()
		p.dismiss(w, now)
		p.dispatch(now)
	}
}

// The methods below need p.mu.

// first returns the oldest waiter that still wants an answer, or nil.
func (p *Pool[T]) first() *waiter[T] {
	for p.queue.Len() > 0 && p.queue.Front().cancelled() {
		p.dismiss(p.queue.Front(), p.clock.Exact())
	}
	return p.queue.Front()
}

// serve lends e to the first waiter and returns that waiter, which the caller
// must wake. It returns nil if nobody is waiting.
func (p *Pool[T]) serve(e *entry[T]) *waiter[T] {
	w := p.first()
	if w != nil {
		now := p.clock.Exact()
		p.dequeue(w, now)
		p.lend(e, now)
		w.entry, e.via = e, w
		p.waking.Add(1)
	}
	return w
}

// deadline returns when w will give up.
func (p *Pool[T]) deadline(w *waiter[T]) alarm.Time {
	return min(w.since+p.cfg.AcquireTimeout, cmp.Or(alarm.Time(w.deadline.Load()), alarm.Never))
}

// convoy reports whether most of the lent resources are with waiters that have
// been served and have yet to get a processor.
func (p *Pool[T]) convoy() bool {
	waking := int(p.waking.Load())
	return waking > 1 && 2*waking > p.inUse()
}

func (p *Pool[T]) fail(w *waiter[T], err error, now alarm.Time) {
	p.dequeue(w, now)
	w.err = err
	w.wake()
}

// dismiss answers a waiter whose context has ended.
func (p *Pool[T]) dismiss(w *waiter[T], now alarm.Time) {
	w.gaveUp = p.timeout(w, nil, now)
	p.fail(w, nil, now)
}

// expireWaiters enforces AcquireTimeout. All waiters have the same, so they
// expire in order and need no timers of their own.
func (p *Pool[T]) expireWaiters(now alarm.Time) {
	for w := p.first(); w != nil; w = p.first() {
		if deadline := w.since + p.cfg.AcquireTimeout; now < deadline {
			p.clock.RingBy(deadline)
			return
		}
		p.fail(w, p.timeout(w, context.DeadlineExceeded, now), now)
	}
}

func (p *Pool[T]) dequeue(w *waiter[T], now alarm.Time) {
	w.link.Remove()
	// Thousands of waiters can fill a Duration in days. Stop there; do not wrap.
	p.totals.waitTime += min(max(now-w.uncounted, 0), math.MaxInt64-p.totals.waitTime)
}

// timeout counts a waiter that gives up, and explains why it had to.
func (p *Pool[T]) timeout(w *waiter[T], cause error, now alarm.Time) *waitError {
	p.totals.timeouts++
	return &waitError{
		cause:      cause,
		label:      p.label,
		waited:     now - w.since,
		max:        p.max,
		inUse:      p.inUse(),
		opening:    p.opening,
		pinging:    p.pinging,
		closing:    p.closing,
		waiting:    p.queue.Len(),
		openErr:    p.totals.lastOpenError,
		openErrAge: now - p.totals.lastOpenErrorAt,
	}
}
