// Package park puts goroutines to sleep and wakes them, losing no wake-up: a
// [WorkerSet] does so for workers that wait for work, a [WaitQueue] or a
// [Broadcast] for callers that wait for a condition.
//
// All rest on one rule. The sleeper announces itself and then looks at the
// condition once more; the waker changes the condition and then looks for an
// announcement. Atomics are sequentially consistent, so one sees the other.
package park

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/repool/repool/internal/goid"
	"github.com/repool/repool/internal/linked"
)

// A Source is what a [WorkerSet] works on.
type Source[T any] interface {
	// Pending reports whether work may be waiting. It takes no lock.
	Pending() bool
	// Work is the life of a worker. It starts with a place, and returns when
	// [Worker.Park] says so. It may also end by runtime.Goexit.
	Work(*Worker[T])
	// Ended is called once, when a closed set has no work and no worker.
	Ended()
}

// A WorkerSet is a set of worker goroutines that share a limited number of
// places. A worker needs a place to work. T is what a worker knows of its task.
//
// The invariant: while work is pending and a place is free, a worker is
// searching, or somebody is about to call Wake. At most one worker searches at
// a time, and it wakes the next only if it finds work and sees more. So a burst
// costs its producer one wake-up, and a lasting backlog still fills every place.
//
// Call [WorkerSet.Init] before any other method.
type WorkerSet[T any] struct {
	// Summaries of the fields under mu, written only by unlock. They let a busy
	// set work without the lock.
	placeFree   atomic.Bool // a place is free
	placeWanted atomic.Bool // more places are held than exist, or a worker waits to retake one

	// searching is set by compare-and-swap, for a worker with a place. Only that
	// worker clears it.
	searching atomic.Bool

	// Fixed by Init.
	source      Source[T]
	idleTimeout time.Duration
	epoch       time.Time

	_ [128]byte // the fields above are read for each task

	yields yieldPolicy // belongs to the searcher

	mu        sync.Mutex // guards the rest
	places    int
	held      int
	size      int                    // started and not yet ended
	byID      map[goid.ID]*Worker[T] // those of them that have begun to run
	idle      linked.List[Worker[T]] // parked, the most recent at the back
	returning linked.List[Worker[T]] // waiting to retake a place, the first at the front
	idleTimer *time.Timer            // runs expire
	armed     bool                   // expire will run
	closed    bool
	ended     bool
}

// Init prepares a set with no worker. A worker that has been parked for
// idleTimeout ends, at once if that is zero. If it is negative, the worker stays.
func (s *WorkerSet[T]) Init(source Source[T], places int, idleTimeout time.Duration) {
	s.source, s.idleTimeout, s.epoch = source, idleTimeout, time.Now()
	s.SetPlaces(places)
}

// unlock ends every change. It hands free places to returning workers, and
// publishes the summaries. It then looks for work, since a Wake may have passed
// on the old ones.
func (s *WorkerSet[T]) unlock() {
	for s.held < s.places && s.returning.Front() != nil {
		w := s.returning.Front()
		w.link.Remove()
		s.held++
		w.wake <- resume
	}
	publish(&s.placeFree, s.held < s.places && !s.ended)
	publish(&s.placeWanted, s.held > s.places || s.returning.Front() != nil)
	s.mu.Unlock()
	s.recheck()
}

// publish leaves the cache line shared when nothing changes.
func publish(b *atomic.Bool, v bool) {
	if b.Load() != v {
		b.Store(v)
	}
}

// Wake sees to it that a worker will look for work. Call it after adding some.
func (s *WorkerSet[T]) Wake() {
	if s.NeedsWake() {
		s.startSearch()
	}
}

// NeedsWake reports whether Wake has anything to do. Unlike Wake, it is inlined.
func (s *WorkerSet[T]) NeedsWake() bool { return !s.searching.Load() && s.placeFree.Load() }

func (s *WorkerSet[T]) recheck() {
	if s.NeedsWake() && s.source.Pending() {
		s.startSearch()
	}
}

// startSearch gives a free place to a worker, unless one is searching.
func (s *WorkerSet[T]) startSearch() {
	s.mu.Lock()
	if !s.placeFree.Load() || !s.searching.CompareAndSwap(false, true) {
		s.mu.Unlock()
		return
	}
	s.held++
	var none T
	s.unlockAndStart(search, none)
}

// unlockAndStart gives a place that is held to the worker that parked last, whose
// stack is the warmest, or else to a new one.
func (s *WorkerSet[T]) unlockAndStart(m message, task T) {
	if w := s.idle.Back(); w != nil {
		w.link.Remove()
		s.unlock()
		w.Task = task
		w.wake <- m
		return
	}
	s.size++
	s.unlock()
	go s.run(m, task)
}

// PlaceWanted is set while workers must park rather than take more work, because
// their places are wanted. Only read it.
func (s *WorkerSet[T]) PlaceWanted() *atomic.Bool { return &s.placeWanted }

// SetPlaces changes the number of places. It takes none from its holder.
func (s *WorkerSet[T]) SetPlaces(n int) {
	s.mu.Lock()
	s.places = n
	s.unlock()
}

// Self returns the worker that the caller is, or nil if it is not of this set.
func (s *WorkerSet[T]) Self() *Worker[T] {
	id := goid.Current()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byID[id]
}

// Size returns how many workers exist, and how many places are held.
func (s *WorkerSet[T]) Size() (workers, placed int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.size, s.held
}

// Close makes workers end instead of parking. Wake goes on starting them
// until there is no worker and no pending work, so from now on only workers may
// add work.
func (s *WorkerSet[T]) Close() {
	s.mu.Lock()
	s.closed = true
	if s.idleTimer != nil {
		s.idleTimer.Stop()
	}
	for s.idle.Front() != nil {
		s.release(s.idle.Front())
	}
	s.unlockOrEnd()
}

// unlockOrEnd is unlock, for a caller that may have been the last to matter.
func (s *WorkerSet[T]) unlockOrEnd() {
	last := s.closed && !s.ended && s.size == 0 && !s.source.Pending()
	if last {
		s.ended = true
	}
	s.unlock()
	if last {
		s.source.Ended()
	}
}

// release tells an idle worker to end.
func (s *WorkerSet[T]) release(w *Worker[T]) {
	w.link.Remove()
	w.wake <- exit
}

// arm sets the timer to d, unless it is already set for an earlier worker.
func (s *WorkerSet[T]) arm(d time.Duration) {
	switch {
	case s.armed:
	case s.idleTimer == nil:
		s.idleTimer = time.AfterFunc(d, s.expire)
	default:
		s.idleTimer.Reset(d)
	}
	s.armed = true
}

// expire releases the workers that have been idle too long. One timer serves
// them all, and it rests while none is idle.
func (s *WorkerSet[T]) expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.armed = false
	now := time.Since(s.epoch)
	for w := s.idle.Front(); w != nil; w = s.idle.Front() {
		if idle := now - w.idleSince; idle < s.idleTimeout {
			s.arm(s.idleTimeout - idle)
			return
		}
		s.release(w)
	}
}
