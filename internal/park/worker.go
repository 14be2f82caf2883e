package park

import (
	"time"

	"github.com/repool/repool/internal/goid"
	"github.com/repool/repool/internal/linked"
)

// A Worker is one goroutine of a [WorkerSet]. Only that goroutine calls its
// methods, unless they say otherwise.
type Worker[T any] struct {
	// Task is the worker's own, except that whoever wakes it from Park sets it:
	// to the argument of [WorkerSet.StartOn], or else to zero.
	Task T

	set *WorkerSet[T]
	// wake carries one message for each time that the worker sleeps.
	wake chan message

	// The worker's own.
	placed    bool
	searching bool
	crashing  bool

	// Guarded by set.mu.
	link      linked.Link[Worker[T]] // on set.idle or set.returning
	idleSince time.Duration          // from set.epoch
}

// A message wakes a worker. All but exit come with a place.
type message uint8

const (
	exit   message = iota
	search         // look for work, as the searcher
	resume         // work on Task
)

// run is a worker's goroutine.
func (s *WorkerSet[T]) run(m message, task T) {
	w := &Worker[T]{Task: task, set: s, wake: make(chan message, 1), placed: true, searching: m == search}
	id := goid.Current()
	s.mu.Lock()
	if s.byID == nil {
		s.byID = make(map[goid.ID]*Worker[T])
	}
	s.byID[id] = w
	s.mu.Unlock()

	defer w.end(id)
	s.source.Work(w)
}

// Crash says that the worker is taking the program down with a panic. It then
// never counts as ended, so that nobody goes on as if its work were done.
func (w *Worker[T]) Crash() { w.crashing = true }

func (w *Worker[T]) end(id goid.ID) {
	if w.crashing {
		return
	}
	s := w.set
	s.mu.Lock()
	w.vacate()
	delete(s.byID, id)
	if s.size--; s.size == 0 {
		s.byID = nil // a map never shrinks
	}
	s.unlockOrEnd()
}

// Found tells the set that the worker has taken work. Call it before doing the
// work, which may block.
func (w *Worker[T]) Found() {
	if w.searching {
		w.passSearchOn()
	}
}

func (w *Worker[T]) passSearchOn() {
	w.set.yields.found()
	w.searching = false
	w.set.searching.Store(false)
	w.set.recheck()
}

// vacate gives up the worker's place and its search, if it has them. The caller
// holds the lock.
func (w *Worker[T]) vacate() {
	if w.placed {
		w.set.held--
	}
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
func (w *Worker[T]) ShouldYield() bool {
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

// Park gives up the worker's place, if it has one, and sleeps. It returns true
// with a place, for Task or to search for work, or false if the worker must end.
func (w *Worker[T]) Park() bool {
	s := w.set
	var now time.Duration
	if s.idleTimeout > 0 {
		now = time.Since(s.epoch)
	}
	s.mu.Lock()
	w.vacate()
	stay := !s.closed && s.idleTimeout != 0
	if stay {
		w.idleSince = now
		s.idle.PushBack(w, &w.link)
		if s.idleTimeout > 0 {
			s.arm(s.idleTimeout)
		}
	}
	s.unlock() // may wake w itself
	if !stay {
		return false
	}
	m := <-w.wake
	w.placed, w.searching = m != exit, m == search
	return w.placed
}
