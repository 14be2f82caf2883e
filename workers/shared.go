package workers

import (
	"context"
	"math"
	"runtime/pprof"
	"sync"
	"time"
)

// sharedIdleTimeout is short enough that a leak checker, which waits a little for
// goroutines to end, finds none of the shared pool's. A program that leaves a
// worker idle for longer gains nothing that it could measure from reusing it.
const sharedIdleTimeout = 100 * time.Millisecond

var shared = sync.OnceValue(func() *Pool { return newShared(sharedIdleTimeout) })

func newShared(idleTimeout time.Duration) *Pool {
	p := newPool(Config{Max: math.MaxInt, Queue: Unlimited, IdleTimeout: idleTimeout})
	p.shared = true
	return p
}

// sharedHere returns the shared pool. Its goroutines cannot serve a synctest
// bubble, so there it returns a new one like it, whose workers never idle.
func sharedHere() *Pool {
	if inBubble() {
		return newShared(0)
	}
	return shared()
}

// Go runs task as a go statement would, but on a goroutine of a shared pool with
// no limit, whose stack may already have grown. The task has no profiler labels.
// A panic in it crashes the program, and Go itself panics if task is nil.
//
// The pool's goroutines exit after a tenth of a second with no task, and a task
// must not leave one locked to its thread. In a [testing/synctest] bubble, Go is
// a plain go statement.
func Go(task func()) {
	if task == nil {
		panic(errNilTask)
	}
	if inBubble() {
		go task()
		return
	}
	_ = shared().Go(task) // never full and never closed
}

// WithContext is errgroup.WithContext, on the shared pool of [Go]. It returns an
// empty group, and a context derived from ctx. That context is cancelled, with
// the error as its cause, when a task of the group first fails, or else when Wait
// returns.
//
// As in errgroup, every task starts at once unless SetLimit is called, a panic
// crashes the program, and a task that calls runtime.Goexit has not failed. The
// tasks run under the profiler labels of ctx. Their goroutines are reused, so a
// task must undo runtime.LockOSThread before it returns.
func WithContext(ctx context.Context) (*Group, context.Context) {
	g := new(Group)
	derived, cancel := context.WithCancelCause(ctx)
	g.cancel = cancel
	pprof.ForLabels(ctx, func(string, string) bool {
		g.labels = ctx
		return false
	})
	return g, derived
}

// inBubble relies on time.Now having no monotonic reading in a synctest bubble.
// Round(0) strips that reading, and == sees the difference.
func inBubble() bool {
	now := time.Now()
	return now == now.Round(0) //nolint:staticcheck // Equal would not see it
}
