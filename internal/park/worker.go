package park

import (
	"time"

	"github.com/repool/repool/internal/goid"
)

// A Worker is one goroutine of a [WorkerSet]. Only that goroutine calls its methods.
type Worker struct {
	set *WorkerSet
	// wake carries one message for each time that the worker joins a list, from
	// whoever removes it: true with a place, false to end.
	wake chan bool

	// The worker's own.
	placed    bool
	searching bool
	crashing  bool

	// Guarded by set.mu.
	prev, next *Worker
	idleSince  time.Duration // from set.epoch
}

// run is a worker's goroutine. It starts as the searcher.
func (s *WorkerSet) run() {
	w := &Worker{set: s, wake: make(chan bool, 1), placed: true, searching: true}
	id := goid.Current()
	s.mu.Lock()
	if s.byID == nil {
		s.byID = make(map[goid.ID]*Worker)
	}
	s.byID[id] = w
	s.mu.Unlock()

	defer w.end(id)
	s.source.Work(w)
}

// Crash says that the worker is taking the program down with a panic. It then
// never counts as ended, so that nobody goes on as if its work were done.
func (w *Worker) Crash() { w.crashing = true }

func (w *Worker) end(id goid.ID) {
	if w.crashing {
		return
	}
	s := w.set
	s.mu.Lock()
	if w.placed {
		w.vacate()
	}
	delete(s.byID, id)
	if s.size--; s.size == 0 {
		s.byID = nil // a map never shrinks
	}
	s.unlockOrEnd()
}

// Found tells the set that the worker has taken work. Call it before doing the
// work, which may block.
func (w *Worker) Found() {
	if w.searching {
		w.passSearchOn()
	}
}

func (w *Worker) passSearchOn() {
	w.set.yields.found()
	w.searching = false
	w.set.searching.Store(false)
	w.set.recheck()
}

// vacate gives up the worker's place, and its search. The caller holds the lock.
func (w *Worker) vacate() {
	w.set.held--
	if w.searching {
		w.set.searching.Store(false)
	}
	w.placed, w.searching = false, false
}

// ShouldYield reports whether a worker that has found no work should call
// runtime.Gosched and look again, as the searcher. If not, it must Park.
//
// The yield is left to the caller because returning through frames is slow after
// a goroutine switch: yielding here adds a tenth to a task's round trip.
func (w *Worker) ShouldYield() bool {
	s := w.set
	if w.searching {
		return s.yields.again(s.placeWanted.Load())
	}
	if s.placeWanted.Load() || s.searching.Load() || !s.searching.CompareAndSwap(false, true) {
		return false
	}
	w.searching = true
	return s.yields.begin()
}

// Park gives up the worker's place and sleeps. It returns true with a place,
// to search for work, or false if the worker must end.
func (w *Worker) Park() bool {
	s := w.set
	var now time.Duration
	if s.idleTimeout >= 0 {
		now = time.Since(s.epoch)
	}
	s.mu.Lock()
	w.vacate()
	stay := !s.closed
	if stay {
		w.idleSince = now
		s.idle.pushBack(w)
		if s.idleTimeout >= 0 {
			s.arm(s.idleTimeout)
		}
	}
	s.unlock() // may wake w itself
	if !stay || !<-w.wake {
		return false
	}
	w.placed, w.searching = true, true
	return true
}

// Leave gives up the worker's place while it waits for something else.
func (w *Worker) Leave() {
	s := w.set
	s.mu.Lock()
	w.vacate()
	s.unlock()
}

// Return waits for a place, after Leave. Returning workers are served in
// order, and before any new work.
func (w *Worker) Return() {
	s := w.set
	s.mu.Lock()
	s.returning.pushBack(w)
	s.unlock()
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
