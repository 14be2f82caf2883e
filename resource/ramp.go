package resource

import (
	"math/rand/v2"
	"time"

	"github.com/repool/repool/internal/alarm"
)

const (
	// The window is how many Opens may be young at once. It starts small, so that
	// a short burst is served by the resources at hand, and doubles with each
	// round of Opens that leaves demand unmet, up to half the pool's size, kept
	// between lowLimit and highLimit. Pool.window widens it where there is need.
	startWindow = 4
	lowLimit    = 16
	highLimit   = 256

	// unprovenLimit is the most Opens under way until one shows that the server is up.
	unprovenLimit = 25

	// In weighing an Open against a wait, it is taken to last at least this long.
	minOpenTime = 60 * time.Millisecond

	// An Open or Ping is young until it has taken twice as long as recent Opens,
	// and at least minPatience.
	minPatience = 250 * time.Millisecond

	// An Open may be hung once it has taken twice as long as is usual, and at least
	// minHung. That bounds how long recovery lags behind the network.
	minHung = 2250 * time.Millisecond

	// While Opens fail, MinIdle tries again after a pause that doubles.
	minBackoff = 100 * time.Millisecond
	maxBackoff = 5 * time.Second
)

// A ramp decides how fast a pool opens resources.
type ramp struct {
	window   int
	patience time.Duration
	proven   bool          // an Open has worked since demand was last met, and since the last that failed
	latest   time.Duration // how long the last Open that worked took
	usual    time.Duration // the same, but it grows slowly
	grewAt   alarm.Time    // when usual last did, or 0 before the first Open
	provenAt alarm.Time    // the latest start of an Open that worked
	retryDue bool          // the Opens under way seem hung, so the next place goes to a fresh one
	backoff  time.Duration // 0 unless the last Open failed
	retryAt  alarm.Time    // the end of that pause
}

func newRamp() ramp { return ramp{window: startWindow, patience: minPatience} }

// succeeded records an Open that worked, in a pool that now has size resources.
func (r *ramp) succeeded(j *job, now alarm.Time, size int) {
	if !j.cold { // otherwise the waiters have had no resources at hand to try
		r.window = min(r.window+1, max(size/2, lowLimit), highLimit)
	}
	took := now - j.started
	// Opens that sit out an outage and then work say nothing of the next. So those
	// that were under way together count once, and at most double what is usual.
	switch {
	case r.grewAt == 0:
		r.usual, r.grewAt = took, now
	case took <= r.usual:
		r.usual = took
	case j.started >= r.grewAt:
		r.usual, r.grewAt = min(took, 2*max(r.usual, minOpenTime)), now
	}
	r.patience = max(minPatience, 2*min(r.usual, r.patience)) // and a freak first Open does not set this
	r.latest, r.provenAt = took, max(r.provenAt, j.started)
	r.proven, r.retryDue, r.backoff = true, false, 0
}

// hungAt returns from when a job that has not returned may be hung.
func (r *ramp) hungAt(j *job) alarm.Time { return j.started + max(minHung, 2*r.usual) }

// overdueAt returns from when a job has lasted much longer than the last Open did.
func (r *ramp) overdueAt(j *job) alarm.Time { return j.started + max(minHung, 2*r.latest) }

// overtaken reports whether j is known to be hung: it is overdue, and an Open that
// began later has worked.
func (r *ramp) overtaken(j *job, now alarm.Time) bool {
	return j.started < r.provenAt && now >= r.overdueAt(j)
}

func (r *ramp) failed(now alarm.Time) {
	r.rest()
	if r.backoff == 0 || now >= r.retryAt { // Opens that fail together count once
		r.backoff = min(max(2*r.backoff, minBackoff), maxBackoff)
		r.retryAt = now + r.backoff - rand.N(r.backoff/4)
	}
}

// rest makes the next burst start slowly again.
func (r *ramp) rest() { r.window, r.proven = startWindow, false }

// A pace is the start of a measurement of how fast releases serve the line.
type pace struct {
	since    alarm.Time
	releases uint64 // Pool.releases then
}

// The methods of Pool below need p.mu.

// cold reports whether waiters have nothing to hope for but an Open.
func (p *Pool[T]) cold() bool { return len(p.live) == 0 && !p.ramp.proven }

// window returns how many Opens may be young at once. Beyond the ramp's own, it
// allows one for each waiter that releases would not serve as soon, but only once
// the line has lasted long enough to show that, or its deadlines leave no time.
func (p *Pool[T]) window(s *supply, now alarm.Time) int {
	if p.cold() {
		return unprovenLimit
	}
	window := max(p.ramp.window, min(p.cfg.MinIdle, highLimit))
	head := p.queue.Front()
	if head == nil || s.youngOpens < window {
		return window
	}

	openTime := max(p.ramp.latest, minOpenTime)
	step := openTime / 16
	s.changesAt(now+step, now)
	span, left := now-p.pace.since, p.deadline(head)-now
	if span < step || now-head.since < openTime/2 && left > 2*openTime {
		return window
	}
	released := p.releases - p.pace.releases
	if span > 2*openTime { // let the past fade
		p.pace = pace{now - span/2, p.releases - released/2}
	}
	unserved := p.queue.Len() - int(min(float64(released)*float64(openTime)/float64(span), float64(p.queue.Len())))
	rounds := int(min(max(left/openTime, 1), highLimit)) // of Opens, before the first waiter gives up
	return max(window, min(unserved, max(highLimit, (unserved+rounds-1)/rounds)))
}
