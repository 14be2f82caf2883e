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
	for p.queue.Len() > 0 && len(p.idle) > 0 || p.short() && (p.places() < p.max || len(p.jobs) > 0) {
		s := p.survey(now)
		if !p.useIdle(&s, now) && !p.openMore(&s, now) && !p.retryHung(&s, now) {
			p.clock.RingBy(s.changes)
			break
		}
	}
	if len(p.readyCalls) > 0 && p.filled() {
		p.answerReady(nil)
	}
}

// short reports whether the pool could use another resource.
func (p *Pool[T]) short() bool { return p.queue.Len() > 0 || len(p.idle) < p.cfg.MinIdle+p.aging }

// A supply is what the jobs under way can be expected to deliver.
type supply struct {
	youngOpens int // these fill the ramp's window
	opens      int // those that waiters count on
	pings      int // young Pings for waiters
	slowPings  int // the older ones
	doubtIdle  bool

	// Jobs within their timeout and not known to be hung, which MinIdle counts on.
	timelyOpens, timelyPings int

	newest    *job // of the timely Opens
	overtaken *job // one of the jobs that are known to be hung
	hungPing  *job // one of the Pings that may be

	changes alarm.Time // when time alone next changes any of this
}

// changesAt reports whether t is still to come, and if so notes it.
func (s *supply) changesAt(t, now alarm.Time) bool {
	if now < t {
		s.changes = min(s.changes, t)
	}
	return now < t
}

// survey weighs the jobs by their age. Waiters count on a young job. They count
// on an older Open if the latest was about as slow, or while no other has worked
// and the waiter that it began for, or an earlier one, is still in line. So a slow
// Open is not repeated for its own caller, yet a hung one starves nobody else.
func (p *Pool[T]) survey(now alarm.Time) supply {
	s := supply{changes: alarm.Never}
	before := func(t alarm.Time) bool { return s.changesAt(t, now) }
	head := p.queue.Front()
	for _, j := range p.jobs {
		switch {
		case !before(j.deadline):
		case j.kind != opening:
			s.timelyPings++
			if j.kind == checking && before(j.slowAt) {
				s.pings++
			} else if j.kind == checking {
				s.slowPings++
			}
			if !before(p.ramp.hungAt(j)) {
				s.hungPing = j
			}
			if !before(p.ramp.overdueAt(j)) && p.ramp.overtaken(j, now) {
				s.overtaken = j
			}
		case !before(p.ramp.overdueAt(j)) && p.ramp.overtaken(j, now):
			s.overtaken = j
		default:
			s.timelyOpens++
			if s.newest == nil || j.started > s.newest.started {
				s.newest = j
			}
			if before(j.slowAt) {
				s.youngOpens++
				s.opens++
			} else if head != nil && (head.ticket <= j.ticket && j.opens == p.totals.opens || before(j.started+2*p.ramp.latest)) {
				s.opens++
			}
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
func (p *Pool[T]) useIdle(s *supply, now alarm.Time) bool {
	if p.queue.Len() == 0 || len(p.idle) == 0 || s.pings >= min(p.queue.Len()+s.slowPings, highLimit) {
		return false
	}
	switch e := p.popIdle(); {
	case p.ready(e, now):
		p.offer(e, now, false)
	case now >= e.expires:
		p.drop(e, now)
	default:
		p.startPing(e, checking)
	}
	return true
}

// mayOpen reports whether there is room for another Open.
func (p *Pool[T]) mayOpen(s *supply) bool {
	return p.places() < p.max && (p.ramp.proven || s.timelyOpens < unprovenLimit)
}

// openMore starts an Open if one is needed and allowed, and reports whether it did.
func (p *Pool[T]) openMore(s *supply, now alarm.Time) bool {
	// A retry stands in for a job that hangs, so all it needs is a place.
	retry := p.ramp.retryDue && p.awaited() && p.places() < p.max
	if !retry && !p.mayOpen(s) {
		return false
	}
	expected := s.opens
	if !s.doubtIdle {
		expected += s.pings + len(p.idle)
	}
	spare := p.lastingIdle(now) + s.timelyOpens + s.timelyPings - p.queue.Len()
	backingOff := p.ramp.backoff > 0 && (now < p.ramp.retryAt || s.timelyOpens > 0)
	needed := p.queue.Len() > expected || spare < p.cfg.MinIdle && !backingOff
	if !retry && (!needed || s.youngOpens >= p.window(s, now)) {
		return false
	}
	p.startOpen(p.queue.at(expected))
	return true
}

// awaited reports whether any caller waits for a resource to open.
func (p *Pool[T]) awaited() bool { return p.queue.Len() > 0 || len(p.readyCalls) > 0 }

// retryHung makes way for a fresh Open if callers wait for jobs that hang, and
// reports whether it did anything.
//
// Until another Open works, a hung job cannot be told from a slow one. So just one
// place is used for fresh attempts, the other jobs keep their timeouts, and one
// that is alone is never cut off. The first attempt that works shows that the older
// jobs are hung, and they give up their places.
func (p *Pool[T]) retryHung(s *supply, now alarm.Time) bool {
	if !p.awaited() {
		return false
	}
	if s.overtaken != nil && p.places() >= p.max {
		s.overtaken.cut(now)
		return true
	}
	if p.ramp.retryDue || s.newest != nil && s.changesAt(p.ramp.hungAt(s.newest), now) {
		return false
	}
	switch room := p.mayOpen(s); {
	case s.timelyOpens > 1 && (s.newest.retry || !room):
		s.newest.cut(now)
	case s.hungPing != nil && !room && s.timelyOpens+s.timelyPings > 1:
		s.hungPing.cut(now)
	case s.newest == nil || !room:
		return false
	}
	p.ramp.retryDue = true
	return true
}
