// Package alarm provides a clock that is nearly free to read under load, and
// one timer that serves any number of deadlines.
//
// Reading the system clock costs more than a pool's whole fast path. A [Clock]
// is exact while it is read now and then; once it is read in quick succession
// it repeats its last reading until its timer rings, one [Tick] later. So a
// quiet clock needs no timer, and none needs a goroutine.
package alarm

import "time"

// A Time is the time since a [Clock] was initialized.
type Time = time.Duration

const (
	// Never is later than every reading. A reading plus Never does not overflow.
	Never Time = 1 << 61

	// Tick is the most that [Clock.Now] lags, if the timer rings on time.
	Tick = 10 * time.Millisecond

	// burst is how many readings within a Tick make the clock hold still.
	burst = 128
)

// A Clock must be guarded by its owner's lock, except for [Clock.Exact] and
// [Clock.At]. It belongs to the synctest bubble in which it was initialized.
type Clock struct {
	lag  time.Duration // Tick while Now repeats held; otherwise 0
	held Time          // the reading that ended the last burst
	left int           // readings until the end of this one

	start time.Time   // immutable
	ring  func()      // immutable
	timer *time.Timer // nil until first needed
	due   Time        // when the timer rings; Never if it is not set
	rings int         // calls of ring that are set up and have not reached Rang
	off   bool
}

// Init starts the clock at zero. The timer calls ring on a goroutine of its
// own; ring must take the owner's lock and call [Clock.Rang].
func (c *Clock) Init(ring func()) {
	*c = Clock{start: time.Now(), left: burst, due: Never, ring: ring}
}

// Exact reads the system clock.
func (c *Clock) Exact() Time { return time.Since(c.start) }

// At returns the reading that the clock has at t, or [Never] if that is later.
func (c *Clock) At(t time.Time) Time { return min(t.Sub(c.start), Never) }

// Now returns the time, at most [Clock.Lag] behind.
func (c *Clock) Now() Time {
	if c.lag != 0 {
		return c.held
	}
	return c.read()
}

// Lag returns how far the latest result of [Clock.Now] may be behind.
func (c *Clock) Lag() time.Duration { return c.lag }

func (c *Clock) read() Time {
	now := c.Exact()
	if c.left--; c.left == 0 {
		if now-c.held < Tick && !c.off {
			c.lag = Tick
			c.RingBy(now + Tick)
		}
		c.held, c.left = now, burst
	}
	return now
}

// RingBy makes the timer ring no later than t. A ring, which may come sooner,
// forgets every deadline: the owner sets those that it still needs again.
func (c *Clock) RingBy(t Time) {
	if t < c.due {
		c.set(t)
	}
}

func (c *Clock) set(t Time) {
	if c.off {
		return
	}
	c.due = t
	if wait := t - c.Exact(); c.timer == nil {
		c.timer = time.AfterFunc(wait, c.ring)
	} else if c.timer.Reset(wait) {
		return // the ring that was set up has only moved
	}
	c.rings++
}

// Rang records a call of ring and returns the exact time.
func (c *Clock) Rang() Time {
	c.rings--
	c.due, c.lag = Never, 0
	return c.Exact()
}

// Stop turns the timer off for good. It reports whether every ring has reached
// [Clock.Rang]; if not, the last one can call Stop again to find out.
func (c *Clock) Stop() (quiet bool) {
	c.off, c.lag = true, 0
	if c.timer != nil && c.timer.Stop() {
		c.rings--
	}
	return c.rings == 0
}
