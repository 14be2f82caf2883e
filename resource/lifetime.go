package resource

import (
	"math/rand/v2"

	"github.com/repool/repool/internal/alarm"
)

// A lifetime is when MaxLifetime acts on one resource. The three times differ
// only in a pool with a MinIdle.
type lifetime struct {
	renewAt alarm.Time // MinIdle stops counting it, and so opens a successor
	expires alarm.Time // it closes, unless MinIdle still waits for that successor
	limit   alarm.Time // it closes
}

var (
	endless = lifetime{alarm.Never, alarm.Never, alarm.Never}
	retired = lifetime{-alarm.Never, -alarm.Never, -alarm.Never} // by Retire or Shutdown
)

// The methods below need p.mu.

// newLifetime returns the lifetime of a resource that has just opened. It expires
// in the last tenth of MaxLifetime, at random, so that resources that opened
// together do not close together.
func (p *Pool[T]) newLifetime(now alarm.Time) lifetime {
	life := p.cfg.MaxLifetime
	if life == alarm.Never {
		return endless
	}
	limit := now + life
	if p.cfg.MinIdle == 0 {
		limit -= rand.N(life/10 + 1)
		return lifetime{limit, limit, limit}
	}
	margin := life / 50
	expires := limit - margin - rand.N(life/10-margin+1)
	lead := min(2*p.ramp.latest+margin, life/2) // enough for the successor's Open
	return lifetime{min(expires, limit-lead), expires, limit}
}

// sweepOld closes the idle resources that are too old, and counts in p.aging those
// that stay for now but need a successor.
func (p *Pool[T]) sweepOld(now alarm.Time) {
	p.aging = 0
	left := len(p.idle)
	p.takeIdle(func(e *entry[T]) bool {
		if now < e.renewAt {
			return false
		}
		// In a pool that is full, a successor needs the place of one that has expired.
		if now >= e.limit || now >= e.expires && (left > p.cfg.MinIdle || len(p.live) >= p.max) {
			p.drop(e, now)
			left--
			return true
		}
		p.aging++
		return false
	})
}

// next returns the first of the three times that is after now.
func (l lifetime) next(now alarm.Time) alarm.Time {
	switch {
	case now < l.renewAt:
		return l.renewAt
	case now < l.expires:
		return l.expires
	}
	return l.limit
}

// lastingIdle returns how many idle resources need no successor.
func (p *Pool[T]) lastingIdle(now alarm.Time) int {
	n := len(p.idle)
	if p.aging > 0 {
		for _, e := range p.idle {
			if now >= e.renewAt {
				n--
			}
		}
	}
	return n
}
