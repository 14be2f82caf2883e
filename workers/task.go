package workers

import (
	"context"
	"runtime/pprof"
)

// A task is what waits in the queue. Function values fit in an interface, so
// making one of a function allocates nothing.
type task struct {
	body  body
	group *Group // the group that it belongs to, if any
}

// A body is the user's code, in one of the shapes that the package takes.
type body interface{ run() error }

// A promise is the body of a future, which is told how it ended.
type promise interface {
	body
	resolve(error)
}

// plainFunc is a task of Go or TryGo.
type plainFunc func()

func (f plainFunc) run() error {
	f()
	return nil
}

// memberFunc is a task of a group.
type memberFunc func() error

func (f memberFunc) run() error { return f() }

// A submission is a task of Submit.
type submission struct {
	ctx context.Context
	f   func(context.Context)
}

func (s *submission) run() error {
	pprof.SetGoroutineLabels(s.ctx)
	s.f(s.ctx)
	return nil
}

// plain reports whether the task counts against the queue limit.
func (t task) plain() bool {
	switch t.body.(type) {
	case plainFunc, *submission:
		return true
	}
	return false
}

// report passes a nested task's outcome to whoever waits for it.
func (t task) report(err error) {
	if t.group != nil {
		t.group.finish(err)
	} else {
		t.body.(promise).resolve(err)
	}
}
