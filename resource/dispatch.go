package resource

import "github.com/repool/repool/internal/alarm"

// This file decides what the pool does next. Everything in it needs p.mu.

// dispatch starts whatever waiters and MinIdle call for. It must follow every
// change that adds demand, frees a place or ends a job.
func (p *Pool[T]) dispatch(now alarm.Time) {
	if p.closed {
		p.checkDrained()
		return
	}
	for p.queue.len > 0 && len(p.idle) > 0 || p.short() && p.places() < p.max {
		s := p.survey(now)
		if !p.useIdle(s, now) && !p.openMore(s, now) {
			p.clock.RingBy(s.changes)
			return
		}
	}
}

// short reports whether the pool could use another resource.
func (p *Pool[T]) short() bool { return p.queue.len > 0 || len(p.idle) < p.cfg.MinIdle }

// A supply is what the jobs under way can be expected to deliver.
type supply struct {
	youngOpens int // these fill the ramp's window
	opens      int // those that waiters count on
	pings      int // young Pings for waiters
	slowPings  int // the older ones
	doubtIdle  bool

	// Jobs within their timeout, which MinIdle counts on.
	timelyOpens, timelyPings int

	changes alarm.Time // when time alone next changes any of this
}

// survey weighs the jobs by their age. Waiters count on a young job. They count
// on an older Open only while the one that it began for, or an earlier one, is
// still in line, or if the latest Open was about as slow. So a slow Open is not
// repeated for its own caller, yet a hung one does not starve those that follow.
func (p *Pool[T]) survey(now alarm.Time) supply {
	s := supply{changes: alarm.Never}
	before := func(t alarm.Time) bool {
		if now < t {
			s.changes = min(s.changes, t)
		}
		return now < t
	}
	head := p.queue.head
	for _, j := range p.jobs {
		if !before(j.deadline) {
			continue
		}
		if j.kind == opening {
			s.timelyOpens++
		} else {
			s.timelyPings++
		}
		switch {
		case j.kind == opening && before(j.slowAt):
			s.youngOpens++
			s.opens++
		case j.kind == opening && head != nil && before(j.hungAt) &&
			(head.ticket <= j.ticket || before(j.started+2*p.ramp.latest)):
			s.opens++
		case j.kind == checking && before(j.slowAt):
			s.pings++
		case j.kind == checking:
			s.slowPings++
		}
	}
	// Idle resources die together, so when Pings hang or keep failing, the others
	// are a poor bet.
	if head != nil && s.pings+len(p.idle) > 0 {
		s.doubtIdle = s.slowPings > 0 || !before(head.since+p.ramp.patience)
	}
	if p.ramp.backoff > 0 {
		before(p.ramp.retryAt)
	}
	return s
}

// useIdle lends, pings or closes the top idle resource on behalf of the waiters,
// and reports whether it did. Each slow Ping earns an extra one, to find a sound
// resource among dead ones in few rounds.
func (p *Pool[T]) useIdle(s supply, now alarm.Time) bool {
	if p.queue.len == 0 || len(p.idle) == 0 || s.pings >= min(p.queue.len+s.slowPings, highLimit) {
		return false
	}
	switch e := p.popIdle(); {
	case e.ready(now):
		p.offer(e, now)
	case now >= e.expires:
		p.drop(e, now)
	default:
		p.startPing(e, checking)
	}
	return true
}

// openMore starts an Open if one is needed and allowed, and reports whether it did.
func (p *Pool[T]) openMore(s supply, now alarm.Time) bool {
	if p.places() >= p.max || s.youngOpens >= p.ramp.window {
		return false
	}
	expected := s.opens
	if !s.doubtIdle {
		expected += s.pings + len(p.idle)
	}
	if p.queue.len > expected {
		p.startOpen(p.queue.at(expected))
		return true
	}

	spare := len(p.idle) + s.timelyOpens + s.timelyPings - p.queue.len
	backingOff := p.ramp.backoff > 0 && (now < p.ramp.retryAt || s.timelyOpens > 0)
	if spare < p.cfg.MinIdle && !backingOff {
		p.startOpen(nil)
		return true
	}
	return false
}
