package workers

import (
	"cmp"
	"context"
	"runtime"
	"runtime/debug"
	"runtime/pprof"

	"github.com/repool/repool/internal/fifo"
	"github.com/repool/repool/internal/park"
)

// A source is a Pool as its workers see it.
type source Pool

func (s *source) Pending() bool { return s.plain.Pending() || s.nested.Pending() }

func (s *source) Ended() {
	if s.unregister != nil {
		s.unregister()
	}
	close(s.ended)
}

func (s *source) Work(self *park.Worker) {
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

// A worker is the state of one of the pool's goroutines, and belongs to it.
type worker struct {
	pool   *Pool
	self   *park.Worker
	plain  fifo.Reader[func()]
	nested fifo.Reader[nestedTask]

	// The current task.
	busy     bool
	owner    owner // nil for a plain task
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
		if p.nested.Pending() && !p.plainsTurn() && w.runNested() {
			continue
		}
		if w.runPlain() {
			continue
		}
		if w.self.ShouldYield() {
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
		if p.nested.Pending() {
			break
		}
	}
	w.finishPlain()
	return true
}

func (w *worker) runNested() bool {
	task, ok := w.nested.Pop()
	if !ok {
		return false
	}
	w.self.Found()
	w.busy, w.owner = true, task.owner
	w.finishNested(task.run())
	return true
}

func (w *worker) finishPlain() {
	w.busy = false
	w.pool.plain.MarkDone()
	w.pool.room.Signal()
}

// finishNested counts the task before it tells the owner, so that whoever waited
// for it finds the pool's figures and its room up to date.
func (w *worker) finishNested(err error) {
	owner := w.owner
	w.busy, w.owner = false, nil
	unlabel()
	w.pool.nested.MarkDone()
	w.pool.room.Signal()
	owner.finish(err)
}

// abort finishes a task that did not return.
func (w *worker) abort() {
	err := cmp.Or(w.panicked, ErrGoexit)
	w.panicked = nil
	if w.owner == nil {
		unlabel()
		w.finishPlain()
	} else {
		w.finishNested(err)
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
