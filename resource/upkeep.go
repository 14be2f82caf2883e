package resource

import (
	"time"

	"github.com/repool/repool/internal/alarm"
)

const (
	// holdBack is the longest that the heartbeat of the last lendable resource
	// waits for the heartbeats of the others.
	holdBack = 100 * time.Millisecond

	// Sweeps are a millisecond apart, so that a tiny MaxLifetime or Heartbeat does
	// not become a busy loop. Each reads every idle resource, so the pause grows by
	// a millisecond for each sweepBatch of them, up to maxSweepPause.
	sweepBatch    = 64
	maxSweepPause = 100 * time.Millisecond
)

// upkeep is what the pool's one timer calls. Each step sets the timer again for
// its own next deadline.
func (p *Pool[T]) upkeep() {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := p.clock.Rang()
	p.expireWaiters(now)
	if now >= p.sweepAt {
		p.sweep(now)
	}
	p.clock.RingBy(p.sweepAt)
	p.keepOneChecked(now)
	p.dispatch(now)
}

// The methods below need p.mu.

// due returns when an idle resource next needs attention.
func (p *Pool[T]) due(e *entry[T]) alarm.Time {
	return min(e.renewAt, e.idleUntil, e.checkedAt+p.cfg.Heartbeat)
}

// sweepBy arranges a sweep at about t, or sooner.
func (p *Pool[T]) sweepBy(t alarm.Time) {
	pause := min(time.Duration(1+len(p.idle)/sweepBatch)*time.Millisecond, maxSweepPause)
	p.sweepAt = min(p.sweepAt, max(t, p.sweptAt+pause))
	p.clock.RingBy(p.sweepAt)
}

// sweep closes the idle resources that are too old or unneeded, and starts the
// heartbeats that are due.
func (p *Pool[T]) sweep(now alarm.Time) {
	p.sweptAt, p.sweepAt = now, alarm.Never
	p.sweepOld(now)

	// Resources that are away for a heartbeat count as idle, or slow Pings could
	// hide a surplus for ever.
	surplus := len(p.idle) + max(p.survey(now).timelyPings-p.queue.Len(), 0) - p.cfg.MinIdle
	p.destroyIdle(func(e *entry[T]) bool {
		// A successor is no surplus, and the resource that it replaces closes by age.
		if surplus > p.aging && now >= e.idleUntil && now < e.renewAt {
			surplus--
			p.totals.closedIdle++
			return true
		}
		return false
	})

	next := alarm.Never
	left := len(p.idle)
	p.takeIdle(func(e *entry[T]) bool {
		beatAt := e.checkedAt + p.cfg.Heartbeat
		if left == 1 && p.pinging > 0 && p.ready(e, now) {
			beatAt += holdBack
		}
		if now >= beatAt {
			p.startPing(e, beating)
			left--
			return true
		}
		next = min(next, beatAt, e.next(now))
		if now < e.idleUntil { // otherwise MinIdle has spared it
			next = min(next, e.idleUntil)
		}
		return false
	})
	p.sweepBy(next)
}
