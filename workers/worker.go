package workers

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/pprof"

	"github.com/repool/repool/internal/fifo"
	"github.com/repool/repool/internal/park"
)

// A source is a Pool as its workers see it.
type source Pool

func (s *source) Pending() bool { return s.plain.Pending() || (*Pool)(s).nestedPending() }

func (s *source) Ended() {
	if s.unregister != nil {
		s.unregister()
	}
	close(s.ended)
}

func (s *source) Work(self *park.Worker[workerTask]) {
	w := worker{
		pool: (*Pool)(s), self: self,
		plain:  s.plain.NewReader(s.workers.PlaceWanted()),
		nested: s.nested.NewReader(s.workers.PlaceWanted()),
	}
	defer w.unwind()
	unlabel() // a goroutine starts with its creator's labels
	for w.serve(); w.busy; w.serve() {
		w.abort()
	}
}

// A workerTask is the nested task that a worker runs, or is to run next. It is
// counted in scope.running. It is zero while the worker runs a plain task.
type workerTask struct {
	nestedTask
	scope *scope
}

// A worker is the state of one of the pool's goroutines, and belongs to it.
type worker struct {
	pool   *Pool
	self   *park.Worker[workerTask]
	plain  fifo.Reader[func()]
	nested fifo.Reader[nestedTask]

	// The current task.
	busy     bool
	panicked error // its *PanicError, once it has one
}

// serve runs tasks until the worker must end, or until it has recovered the
// panic of one, which is then still current.
func (w *worker) serve() {
	p := w.pool
	if p.onPanic != nil {
		defer w.catch()
	}
	for {
		switch {
		case w.self.Task.run != nil:
			w.busy = true
			w.finishNested(w.self.Task.run(), true)
			continue
		case !w.self.Placed():
		case p.nestedPending() && !p.plainsTurn() && w.takeNested(), w.runPlain():
			continue
		case w.self.ShouldYield():
			runtime.Gosched()
			continue
		}
		w.plain.FlushIfPassed()
		w.nested.FlushIfPassed()
		if !w.self.Park() {
			return
		}
	}
}

// runPlain runs plain tasks for as long as the next one is easy to have, and
// reports whether there was any.
func (w *worker) runPlain() bool {
	p := w.pool
	task, ok := w.plain.Pop()
	if !ok {
		return false
	}
	w.self.Found()
	for w.busy = true; ok; task, ok = w.plain.DoneAndPop() {
		p.room.Signal()
		task()
		unlabel() // any task may have set labels
		if p.nestedPending() {
			break
		}
	}
	w.finishPlain()
	return true
}

// takeNested makes a nested task the worker's next, if there is one.
func (w *worker) takeNested() bool {
	ws := &w.pool.waits
	var task workerTask
	t, ok := w.nested.PopUnless(&ws.inUse)
	if ok {
		task = workerTask{t, t.owner.scope()}
		task.scope.running.Add(1)
		ws.changed(task.scope)
	} else if task, ok = ws.next(); !ok {
		return false
	}
	w.self.Task = task
	w.self.Found()
	return true
}

func (w *worker) finishPlain() {
	w.busy = false
	w.pool.plain.MarkDone()
	w.pool.room.Signal()
}

// finishNested counts the task before it tells the owner, so that whoever waited
// for it finds the pool's figures and its room up to date.
//
// If a task waits for the finished one, the place goes on to that task's work.
// The worker is then left with its next task, or with no place; always the latter
// if it does not stay.
func (w *worker) finishNested(err error, stays bool) {
	p, task := w.pool, w.self.Task
	w.busy, w.self.Task = false, workerTask{}
	unlabel()
	var withheld int64
	if task.scope.watched.Load() {
		withheld = 1
		p.waits.vacated.Add(-1) // no submitter may count on the place meanwhile
	}
	p.nested.MarkDone()
	p.room.Signal()
	task.owner.finish(err)
	task.scope.running.Add(-1)
	if withheld > 0 || task.scope.watched.Load() {
		p.waits.finished(task.scope, w.self, stays, withheld)
	}
}

// abort finishes a task that did not return.
func (w *worker) abort() {
	err := w.panicked
	w.panicked = nil
	if err == nil && !w.pool.shared {
		err = ErrGoexit
	}
	if w.self.Task.run == nil {
		unlabel()
		w.finishPlain()
	} else {
		w.finishNested(err, false)
	}
}

func unlabel() { pprof.SetGoroutineLabels(context.Background()) }

// catch is deferred to pass a task's panic to OnPanic.
func (w *worker) catch() {
	if !w.busy || !panicking() {
		return
	}
	e := &PanicError{Value: recover(), Stack: debug.Stack()}
	w.panicked = e
	w.pool.panics.Add(1)
	w.pool.onPanic(e)
}

// unwind is deferred to finish a task that took the goroutine with it by
// runtime.Goexit. The worker set then fills the worker's place.
//
// A task that is crashing the program is left unfinished: whoever waits for it
// could otherwise exit first, and hide the crash.
func (w *worker) unwind() {
	if w.busy {
		if panicking() {
			w.self.Crash()
			return
		}
		w.abort()
	}
	w.plain.Flush()
	w.nested.Flush()
}

// panicking reports whether a panic, rather than runtime.Goexit, is running the
// deferred function that calls it. Asking recover would stop the panic, and
// panicking anew would change the crash report.
func panicking() bool {
	var pcs [8]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs[:])])
	for {
		frame, more := frames.Next()
		if frame.Function == "runtime.gopanic" {
			return true
		}
		if frame.Function == "runtime.Goexit" || !more {
			return false
		}
	}
}
