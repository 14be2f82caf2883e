// Package park puts goroutines to sleep and wakes them, losing no wake-up: a
// [Crew] does so for workers that wait for work, a [Line] for callers that wait
// for a condition.
//
// Both rest on one rule. The sleeper announces itself and then looks at the
// condition once more; the waker changes the condition and then looks for an
// announcement. Atomics are sequentially consistent, so one sees the other.
package park

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/repool/repool/internal/goid"
)

// A Job is what a [Crew] works on.
type Job interface {
	// Pending reports whether work may be waiting. It takes no lock.
	Pending() bool
	// Work is the life of a worker. It starts with a place, and returns when
	// [Worker.Park] says so. It may also end by runtime.Goexit.
	Work(*Worker)
	// Ended is called once, when a dismissed crew has no work and no worker.
	Ended()
}

// A Crew is a set of worker goroutines that share a limited number of places.
// A worker needs a place to work.
//
// The invariant: while work is pending and a place is free, a worker is
// searching, or somebody is about to call Wake. At most one worker searches at
// a time, and it wakes the next only if it finds work and sees more. So a burst
// costs its producer one wake-up, and a lasting backlog still fills every place.
//
// Call [Crew.Init] before any other method.
type Crew struct {
	// Summaries of the fields under mu, written only by unlock. They let a busy
	// crew work without the lock.
	vacancy atomic.Bool // a place is free
	crowded atomic.Bool // more places are held than exist, or a worker waits to retake one

	// searching is set by compare-and-swap, for a worker with a place. Only that
	// worker clears it.
	searching atomic.Bool

	// Fixed by Init.
	job         Job
	idleTimeout time.Duration
	epoch       time.Time

	_ [128]byte // the fields above are read for each task

	lingerer lingerer // belongs to the searcher

	mu        sync.Mutex // guards the rest
	places    int
	held      int
	workers   int                 // started and not yet ended
	members   map[goid.ID]*Worker // those of them that have begun to run
	idle      list                // parked, the most recent at the back
	returning list                // waiting to retake a place, the first at the front
	reaper    *time.Timer         // runs expire
	armed     bool                // expire will run
	dismissed bool
	ended     bool
}

// Init prepares a crew with no worker. A worker that has been parked for
// idleTimeout ends; if that is negative, it stays.
func (c *Crew) Init(job Job, places int, idleTimeout time.Duration) {
	c.job, c.idleTimeout, c.epoch = job, idleTimeout, time.Now()
	c.SetPlaces(places)
}

// unlock ends every change. It hands free places to returning workers, and
// publishes the summaries. It then looks for work, since a Wake may have passed
// on the old ones.
func (c *Crew) unlock() {
	for c.held < c.places && c.returning.front != nil {
		w := c.returning.front
		c.returning.remove(w)
		c.held++
		w.wake <- true
	}
	publish(&c.vacancy, c.held < c.places && !c.ended)
	publish(&c.crowded, c.held > c.places || c.returning.front != nil)
	c.mu.Unlock()
	c.recheck()
}

// publish leaves the cache line shared when nothing changes.
func publish(b *atomic.Bool, v bool) {
	if b.Load() != v {
		b.Store(v)
	}
}

// Wake sees to it that a worker will look for work. Call it after adding some.
func (c *Crew) Wake() {
	if !c.searching.Load() && c.vacancy.Load() {
		c.startSearch()
	}
}

func (c *Crew) recheck() {
	if !c.searching.Load() && c.vacancy.Load() && c.job.Pending() {
		c.startSearch()
	}
}

// startSearch gives a place to the worker that parked last, whose stack is the
// warmest, or else to a new one.
func (c *Crew) startSearch() {
	c.mu.Lock()
	if !c.vacancy.Load() || !c.searching.CompareAndSwap(false, true) {
		c.mu.Unlock()
		return
	}
	c.held++
	if w := c.idle.back; w != nil {
		c.idle.remove(w)
		c.unlock()
		w.wake <- true
		return
	}
	c.workers++
	c.unlock()
	go c.live()
}

// Crowded is set while workers must park rather than take more work, because
// their places are wanted. Only read it.
func (c *Crew) Crowded() *atomic.Bool { return &c.crowded }

// SetPlaces changes the number of places. It takes none from its holder.
func (c *Crew) SetPlaces(n int) {
	c.mu.Lock()
	c.places = n
	c.unlock()
}

// Self returns the worker that the caller is, or nil if it is not of this crew.
func (c *Crew) Self() *Worker {
	id := goid.Current()
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.members[id]
}

// Size returns how many workers exist, and how many of them hold a place.
func (c *Crew) Size() (workers, placed int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.workers, c.held
}

// Dismiss makes workers end instead of parking. Wake goes on starting them
// until there is no worker and no pending work, so from now on only workers may
// add work.
func (c *Crew) Dismiss() {
	c.mu.Lock()
	c.dismissed = true
	if c.reaper != nil {
		c.reaper.Stop()
	}
	for c.idle.front != nil {
		c.release(c.idle.front)
	}
	c.unlockOrEnd()
}

// unlockOrEnd is unlock, for a caller that may have been the last to matter.
func (c *Crew) unlockOrEnd() {
	last := c.dismissed && !c.ended && c.workers == 0 && !c.job.Pending()
	if last {
		c.ended = true
	}
	c.unlock()
	if last {
		c.job.Ended()
	}
}

// release tells an idle worker to end.
func (c *Crew) release(w *Worker) {
	c.idle.remove(w)
	w.wake <- false
}

// arm sets the timer to d, unless it is already set for an earlier worker.
func (c *Crew) arm(d time.Duration) {
	switch {
	case c.armed:
	case c.reaper == nil:
		c.reaper = time.AfterFunc(d, c.expire)
	default:
		c.reaper.Reset(d)
	}
	c.armed = true
}

// expire releases the workers that have been idle too long. One timer serves
// them all, and it rests while none is idle.
func (c *Crew) expire() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.armed = false
	now := time.Since(c.epoch)
	for w := c.idle.front; w != nil; w = c.idle.front {
		if idle := now - w.idleSince; idle < c.idleTimeout {
			c.arm(c.idleTimeout - idle)
			return
		}
		c.release(w)
	}
}
