package park

import (
	"time"

	"github.com/repool/repool/internal/goid"
)

// A Worker is one goroutine of a [Crew]. Only that goroutine calls its methods.
type Worker struct {
	crew *Crew
	// wake carries one message for each time that the worker joins a list, from
	// whoever removes it: true with a place, false to end.
	wake chan bool

	// The worker's own.
	placed    bool
	searching bool
	crashing  bool

	// Guarded by crew.mu.
	prev, next *Worker
	idleSince  time.Duration // from crew.epoch
}

// live is a worker's goroutine. It starts as the searcher.
func (c *Crew) live() {
	w := &Worker{crew: c, wake: make(chan bool, 1), placed: true, searching: true}
	id := goid.Current()
	c.mu.Lock()
	if c.members == nil {
		c.members = make(map[goid.ID]*Worker)
	}
	c.members[id] = w
	c.mu.Unlock()

	defer w.end(id)
	c.job.Work(w)
}

// Crash says that the worker is taking the program down with a panic. It then
// never counts as ended, so that nobody goes on as if its work were done.
func (w *Worker) Crash() { w.crashing = true }

func (w *Worker) end(id goid.ID) {
	if w.crashing {
		return
	}
	c := w.crew
	c.mu.Lock()
	if w.placed {
		w.vacate()
	}
	delete(c.members, id)
	if c.workers--; c.workers == 0 {
		c.members = nil // a map never shrinks
	}
	c.unlockOrEnd()
}

// Found tells the crew that the worker has taken work. Call it before doing the
// work, which may block.
func (w *Worker) Found() {
	if w.searching {
		w.passSearchOn()
	}
}

func (w *Worker) passSearchOn() {
	w.crew.lingerer.found()
	w.searching = false
	w.crew.searching.Store(false)
	w.crew.recheck()
}

// vacate gives up the worker's place, and its search. The caller holds the lock.
func (w *Worker) vacate() {
	w.crew.held--
	if w.searching {
		w.crew.searching.Store(false)
	}
	w.placed, w.searching = false, false
}

// Linger reports whether a worker that has found no work should call
// runtime.Gosched and look again, as the searcher. If not, it must Park.
//
// The yield is left to the caller because returning through frames is slow after
// a goroutine switch: yielding here adds a tenth to a task's round trip.
func (w *Worker) Linger() bool {
	c := w.crew
	if w.searching {
		return c.lingerer.again(c.crowded.Load())
	}
	if c.crowded.Load() || c.searching.Load() || !c.searching.CompareAndSwap(false, true) {
		return false
	}
	w.searching = true
	return c.lingerer.begin()
}

// Park gives up the worker's place and sleeps. It returns true with a place,
// to search for work, or false if the worker must end.
func (w *Worker) Park() bool {
	c := w.crew
	var now time.Duration
	if c.idleTimeout >= 0 {
		now = time.Since(c.epoch)
	}
	c.mu.Lock()
	w.vacate()
	stay := !c.dismissed
	if stay {
		w.idleSince = now
		c.idle.pushBack(w)
		if c.idleTimeout >= 0 {
			c.arm(c.idleTimeout)
		}
	}
	c.unlock() // may wake w itself
	if !stay || !<-w.wake {
		return false
	}
	w.placed, w.searching = true, true
	return true
}

// Leave gives up the worker's place while it waits for something else.
func (w *Worker) Leave() {
	c := w.crew
	c.mu.Lock()
	w.vacate()
	c.unlock()
}

// Return waits for a place, after Leave. Returning workers are served in
// order, and before any new work.
func (w *Worker) Return() {
	c := w.crew
	c.mu.Lock()
	c.returning.pushBack(w)
	c.unlock()
	w.placed = <-w.wake
}

// A list is a doubly linked list of workers. A worker is in at most one.
type list struct{ front, back *Worker }

func (l *list) pushBack(w *Worker) {
	w.prev = l.back
	if l.back == nil {
		l.front = w
	} else {
		l.back.next = w
	}
	l.back = w
}

func (l *list) remove(w *Worker) {
	if w.prev == nil {
		l.front = w.next
	} else {
		w.prev.next = w.next
	}
	if w.next == nil {
		l.back = w.prev
	} else {
		w.next.prev = w.prev
	}
	w.prev, w.next = nil, nil
}
