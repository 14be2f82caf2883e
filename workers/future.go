package workers

import (
	"cmp"
	"context"
	"runtime/pprof"
)

// A Future is the result of a task started by [Async]. Any number of goroutines
// may wait for it, any number of times.
type Future[R any] struct {
	pool     *Pool
	labelled bool          // the task runs under ctx's profiler labels
	done     chan struct{} // closed once the result is set

	// The worker's until done is closed, and read-only after.
	ctx   context.Context
	task  func(context.Context) (R, error)
	value R
	err   error
}

// Async runs task on p, passing it ctx and under ctx's profiler labels. It never
// blocks: the task waits outside the pool's Queue limit.
//
// If ctx is already done, the pool is closed or task is nil, the task never
// runs, and [Future.Wait] returns that error.
func Async[R any](ctx context.Context, p *Pool, task func(context.Context) (R, error)) *Future[R] {
	f := newFuture(ctx, p, task)
	f.labelled = true
	if err := f.start(); err != nil {
		f.finish(err)
	}
	return f
}

func newFuture[R any](ctx context.Context, p *Pool, task func(context.Context) (R, error)) *Future[R] {
	return &Future[R]{pool: p, done: make(chan struct{}), ctx: ctx, task: task}
}

// Wait returns what the task returned. If ctx ends first it returns ctx's error;
// the task goes on, and a later Wait can still have its result.
//
// A task of the same pool gives up its place while it waits, and retakes one
// before Wait returns, even if ctx has ended.
func (f *Future[R]) Wait(ctx context.Context) (R, error) {
	if !isClosed(f.done) {
		var zero R
		if err := checkContext(ctx); err != nil {
			return zero, err
		}
		if !f.await(ctx.Done()) {
			return zero, ctx.Err()
		}
	}
	return f.value, f.err
}

// await reports whether the result came before cancel, which may be nil, closed.
func (f *Future[R]) await(cancel <-chan struct{}) bool {
	if isClosed(f.done) {
		return true
	}
	self := f.pool.stepAside()
	defer f.pool.stepBack(self)
	select {
	case <-f.done:
		return true
	case <-cancel:
		return isClosed(f.done)
	}
}

func (f *Future[R]) start() error {
	if f.task == nil {
		return errNilTask
	}
	if err := cmp.Or(f.pool.check(), checkContext(f.ctx)); err != nil {
		return err
	}
	return f.pool.spawn(nestedTask{f.run, f})
}

func (f *Future[R]) run() (err error) {
	if f.labelled {
		pprof.SetGoroutineLabels(f.ctx)
	}
	f.value, err = f.task(f.ctx)
	return err
}

func (f *Future[R]) finish(err error) {
	f.ctx, f.task, f.err = nil, nil, err
	close(f.done)
}
