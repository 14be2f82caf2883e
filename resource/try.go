package resource

import (
	"context"
	"slices"
	"time"

	"github.com/repool/repool/internal/alarm"
)

const (
	// maxPrepared is the longest that the pool stays prepared for a call of TryAcquire:
	// after the last, and again around the time when the next is due.
	maxPrepared = 2 * time.Minute

	// prepareStep is how often it looks meanwhile. It is not a round figure, so that
	// the Pings do not fall in step with a caller's ticker.
	prepareStep = 230 * time.Millisecond
)

// tries is what a pool with a Ping knows of the calls of TryAcquire.
type tries struct {
	last        alarm.Time
	from, until alarm.Time // the next is due between these
}

// TryAcquire lends an idle resource that needs no Ping, or returns false. It
// never waits, overtakes no waiting caller and opens nothing for its own caller.
//
// If every idle resource needs a Ping, it starts one, so that a later call
// succeeds. For calls that come over a second apart, the pool keeps one resource
// checked for up to two minutes after each, and around the time when the next is due.
func (p *Pool[T]) TryAcquire() (Lease[T], bool) {
	p.mu.Lock()
	now := p.clock.Now()
	if p.cfg.Ping != nil {
		p.expectTry(now)
	}
	for e := p.takeReady(now); e != nil; e = p.takeReady(now) {
		p.lend(e, now)
		p.dispatch(now)
		p.mu.Unlock()
		if e.passesProbe(context.Background()) {
			return e.lease(), true
		}
		p.mu.Lock()
		now = p.clock.Now()
		p.reject(e)
		p.dispatch(now)
	}
	p.checkOne(now)
	p.mu.Unlock()
	return Lease[T]{}, false
}

// The methods below need p.mu.

// takeReady takes the idle resource that was released last among those that need
// no Ping. It returns nil if there is none, or if callers are waiting.
func (p *Pool[T]) takeReady(now alarm.Time) *entry[T] {
	if p.queue.Len() > 0 {
		return nil
	}
	for i, e := range slices.Backward(p.idle) {
		if p.ready(e, now) {
			p.idle = slices.Delete(p.idle, i, i+1)
			return e
		}
	}
	return nil
}

// expectTry takes the pause before this call of TryAcquire as a guide to the next.
// After a short one nothing is needed: a lease or a Ping now still counts then.
func (p *Pool[T]) expectTry(now alarm.Time) {
	pause := now - p.tries.last
	p.tries = tries{last: now}
	if pause > trustFor {
		leeway := min(pause, maxPrepared/2)
		p.tries.from, p.tries.until = now+pause-leeway, now+pause+leeway
		p.clock.RingBy(now + prepareStep)
	}
}

// keepOneChecked prepares for a call of TryAcquire, for as long as one is expected.
func (p *Pool[T]) keepOneChecked(now alarm.Time) {
	if now >= p.tries.until {
		return
	}
	if now >= p.tries.last+maxPrepared && now < p.tries.from {
		p.clock.RingBy(p.tries.from)
		return
	}
	if !slices.ContainsFunc(p.idle, func(e *entry[T]) bool { return p.ready(e, now+prepareStep) }) {
		p.checkOne(now)
	}
	p.clock.RingBy(now + prepareStep)
}

// checkOne pings the top idle resource, unless the result of another Ping is near.
func (p *Pool[T]) checkOne(now alarm.Time) {
	if p.cfg.Ping != nil && p.queue.Len() == 0 && len(p.idle) > 0 && p.survey(now).pings == 0 {
		p.startPing(p.popIdle(), checking)
	}
}
