package workers

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/pprof"

	"github.com/repool/repool/internal/park"
)

// A job is a Pool as its crew sees it.
type job Pool

func (j *job) Pending() bool { return j.queue.Pending() }
func (j *job) Drained() bool { return j.ledger.drained() }

func (j *job) Ended() {
	if j.unregister != nil {
		j.unregister()
	}
	close(j.ended)
}

func (j *job) Work(self *park.Worker) {
	w := worker{pool: (*Pool)(j), self: self}
	defer w.unwind()
	unlabel() // a goroutine starts with its creator's labels
	for w.serve(); w.current.body != nil; w.serve() {
		w.finish(w.panicked)
	}
}

// A worker is the state of one of the pool's goroutines, and belongs to it.
type worker struct {
	pool     *Pool
	self     *park.Worker
	current  task  // zero between tasks
	panicked error // the current task's *PanicError, once it has one
}

// serve runs tasks until the worker must end, or until it has recovered the
// panic of one, which is then still current.
func (w *worker) serve() {
	p := w.pool
	if p.onPanic != nil {
		defer w.catch()
	}
	for {
		for !p.crew.Crowded() && w.take() {
			w.finish(w.current.body.run())
		}
		if !w.self.Park() {
			return
		}
	}
}

// take makes the next task current, if there is one.
func (w *worker) take() (ok bool) {
	p := w.pool
	if w.current, ok = p.queue.Pop(); !ok {
		return false
	}
	w.self.Found()
	if p.crew.Over() {
		// The pool has just shrunk, perhaps before this task was submitted.
		w.self.Leave()
		w.self.Return()
	}
	if w.current.plain() {
		p.ledger.plainStarted.Add(1)
		p.room.Signal()
	} else {
		p.ledger.nestedStarted.Add(1)
	}
	return true
}

// finish ends the current task. It counts the task before reporting it, so that
// whoever waited for it finds the pool's figures and its room up to date.
func (w *worker) finish(err error) {
	p, t := w.pool, w.current
	w.current, w.panicked = task{}, nil
	unlabel() // any task may have set labels
	p.ledger.finished.Add(1)
	p.room.Signal()
	if !t.plain() {
		t.report(err)
	}
}

func unlabel() { pprof.SetGoroutineLabels(context.Background()) }

// catch is deferred to pass a task's panic to OnPanic.
func (w *worker) catch() {
	if w.current.body == nil || !panicking() {
		return
	}
	e := &PanicError{Value: recover(), Stack: debug.Stack()}
	w.panicked = e
	w.pool.panics.Add(1)
	w.pool.onPanic(e)
}

// unwind is deferred to finish a task that took the goroutine with it by
// runtime.Goexit. The crew then fills the worker's place.
//
// A task that is crashing the program is left unfinished: whoever waits for it
// could otherwise exit first, and hide the crash.
func (w *worker) unwind() {
	switch {
	case w.current.body == nil || panicking():
	case w.panicked != nil:
		w.finish(w.panicked)
	default:
		w.finish(ErrGoexit)
	}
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
