package workers

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/repool/repool/internal/park"
)

// waits keeps track of the pool's tasks that wait for a group, future or Map.
//
// The invariant: a scope has a place for each of its waiters, either reserved or
// under one of its running tasks. A waiter brings its place to the scope. So does
// each task of the scope as it finishes, and only a surplus leaves again. Hence:
//
//   - A task that has begun can always go on, whatever the others block on. What
//     it waits for has a place, and when that is done the place is the waiter's.
//   - Every chain of waiting tasks ends in a place of its own, so at most Max
//     chains are under way, however many tasks are queued.
//
// Places are short only after a shrink, or for a wait that ends before the work
// does. Such a waiter takes the first place to come, in its scope or anywhere.
//
// See places.go for what becomes of a place that a scope has.
type waits struct {
	pool *Pool

	// Anybody may read these.
	waiting atomic.Int64 // waiters
	vacated atomic.Int64 // places that waiters have left and not asked back, less those reserved

	mu sync.Mutex // guards the rest; taken before the worker set's lock
	backlog
	idle     map[*scope]struct{}      // scopes that are left with reserved places
	onOlder  int64                    // waiters for an older scope than their own, other than keepers
	atLimit  int                      // waiters that have atLimit set
	searches uint64                   // the latest mark for scope.search
	vacating int64                    // what unlock adds to vacated
	finisher *park.Worker[workerTask] // the caller of finished, until it has a place again
}

// A waiter is one wait by one of the pool's tasks.
type waiter struct {
	// Fixed.
	worker  *park.Worker[workerTask]
	from    *scope // of the waiting task; nil for a plain one
	on      *scope
	ready   func() bool // reports whether the wait is over, and may claim what it was for
	atLimit bool        // breakCycles may end it

	// Guarded by waits.mu. The worker may read them once it has been resumed.
	onOlder  bool // counted in waits.onOlder
	keeper   bool // counted in on.keepers
	enqueued bool // the wait is over, and the worker has asked for a free place
	removed  bool // it has its place, and no longer counts
}

func newWaiter(self *park.Worker[workerTask], on *scope, ready func() bool) *waiter {
	return &waiter{worker: self, from: self.Task.scope, on: on, ready: ready}
}

func (ws *waits) init(p *Pool) {
	ws.pool = p
	ws.backlog.init(&p.nested)
}

// unlock ends every change, and tells blocked submitters of it.
func (ws *waits) unlock() {
	if ws.vacating != 0 {
		ws.vacated.Add(ws.vacating)
		ws.vacating = 0
		ws.pool.room.Signal()
	}
	ws.mu.Unlock()
}

// wait lends the place of the caller, self, to s until ready reports true or
// cancel is closed, and reports whether ready came first. It returns with a place.
// ready must claim nothing.
func (ws *waits) wait(self *park.Worker[workerTask], s *scope, ready func() bool, cancel <-chan struct{}) bool {
	w := newWaiter(self, s, ready)
	if !ws.begin(w) {
		return true
	}
	select {
	case <-self.Resumed():
		ws.end(w)
		return true
	case <-cancel:
		inTime := ready()
		ws.interrupt(w)
		return inTime
	}
}

// begin is the first half of wait. It reports false if the wait is over already.
// Otherwise call end after a receive from the worker's Resumed, or else interrupt.
func (ws *waits) begin(w *waiter) bool {
	s := w.on
	ws.mu.Lock()
	defer ws.unlock()
	s.watched.Store(true)
	if w.ready() {
		ws.update(s)
		return false
	}
	ws.add(w)
	w.worker.Detach()
	ws.reserve(s, 1)
	ws.sort()
	ws.breakCycles(w)
	ws.assign(s, true)
	return true
}

// interrupt ends a wait that may not be over, and returns with a place.
func (ws *waits) interrupt(w *waiter) {
	ws.mu.Lock()
	if !w.removed {
		ws.endEarly(w)
	}
	ws.unlock()
	<-w.worker.Resumed()
	ws.end(w)
}

// endEarly finds w a place, whether or not it is ready.
func (ws *waits) endEarly(w *waiter) {
	if ws.resume(w) {
		w.on.unlist(w)
		ws.assign(w.on, true)
	}
}

// end finishes the wait of a worker that has been given a place.
func (ws *waits) end(w *waiter) {
	w.worker.Attach()
	if w.removed {
		return
	}
	ws.mu.Lock()
	defer ws.unlock()
	w.on.unlist(w)
	ws.remove(w)
	ws.assign(w.on, true)
}

// add counts w in.
func (ws *waits) add(w *waiter) {
	s := w.on
	s.waiters = append(s.waiters, w)
	ws.waiting.Add(1)
	ws.vacating++
	if w.atLimit {
		ws.atLimit++
	}
	switch {
	case w.from == s:
		s.running.Add(-1) // a member at its group's limit has no place to leave to others
	case w.from == nil || s.born >= w.from.born:
	case ws.onOlder < ws.pool.max.Load():
		w.onOlder = true
		ws.onOlder++
	default:
		// Tasks that each wait for the one before would make one endless chain.
		w.keeper = true
		s.keepers++
	}
}

// remove undoes add, except that the caller takes w off its scope's list.
func (ws *waits) remove(w *waiter) {
	w.removed = true
	ws.waiting.Add(-1)
	if w.atLimit {
		ws.atLimit--
	}
	if w.enqueued {
		w.on.enqueued--
	} else {
		ws.vacating--
	}
	switch {
	case w.from == w.on:
		w.on.running.Add(1)
	case w.onOlder:
		ws.onOlder--
	case w.keeper:
		w.on.keepers--
	}
}

// resumeReady calls resume for each waiter of s that can go on.
func (ws *waits) resumeReady(s *scope) {
	s.waiters = slices.DeleteFunc(s.waiters, func(w *waiter) bool { return (w.enqueued || w.ready()) && ws.resume(w) })
}

// resume gives w a reserved place, if there is one, and reports whether it did.
// The caller must then take w off its scope's list. Otherwise w asks for a free
// place, and stays a waiter until it has one.
func (ws *waits) resume(w *waiter) bool {
	s := w.on
	if ws.shed(s); s.reserved > 0 && (!w.enqueued || w.worker.Dequeue()) {
		ws.reserve(s, -1)
		ws.remove(w)
		w.worker.Resume()
		return true
	}
	if !w.enqueued {
		w.enqueued = true
		s.enqueued++
		ws.vacating--
		w.worker.Enqueue()
	}
	return false
}

// changed is called after a task of s was added, or was started by a worker
// that took it from Pool.nested.
func (ws *waits) changed(s *scope) {
	if s.watched.Load() {
		ws.review(s)
	}
}

func (ws *waits) review(s *scope) {
	ws.mu.Lock()
	defer ws.unlock()
	if len(s.waiters) > 0 { // so the pool cannot end while tasks are between two queues
		ws.sort()
		ws.assign(s, true)
	}
}

// refused is called after a task that s was to have has been given up.
func (ws *waits) refused(s *scope) {
	if s.watched.Load() {
		ws.mu.Lock()
		defer ws.unlock()
		ws.resumeReady(s)
		ws.assign(s, true)
	}
}

// finished brings s the place of self, which has finished one of its tasks. If
// self stays, it gets the first place that is left, with or without a task. The
// caller has taken withheld from vacated, for this to put back.
func (ws *waits) finished(s *scope, self *park.Worker[workerTask], stays bool, withheld int64) {
	ws.mu.Lock()
	defer ws.unlock()
	ws.vacating += withheld
	self.Detach()
	ws.reserve(s, 1)
	if stays {
		ws.finisher = self
	}
	ws.resumeReady(s)
	ws.assign(s, ws.uncontested(s))
	ws.finisher = nil
}

// uncontested reports whether a free place would come straight back to s.
func (ws *waits) uncontested(s *scope) bool {
	p := ws.pool
	return ws.holdsOnly(s) && !p.plain.Pending() && p.blocked.Load() == 0 && !p.workers.PlaceWanted().Load()
}

// next returns a task of the backlog, for a worker with a place that is free.
func (ws *waits) next() (workerTask, bool) {
	if !ws.inUse.Load() {
		return workerTask{}, false
	}
	ws.mu.Lock()
	defer ws.unlock()
	s := ws.choose()
	if s == nil || ws.pool.workers.PlaceWanted().Load() {
		return workerTask{}, false
	}
	s.moveTo(s.link.List()) // to the back
	return ws.take(s), true
}

// resized gives up the reserved places that a shrink has taken away.
func (ws *waits) resized() {
	ws.mu.Lock()
	defer ws.unlock()
	for s := range ws.idle {
		ws.assign(s, true)
	}
}
