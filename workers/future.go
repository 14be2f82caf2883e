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
	in       *scope        // its own, or its Map's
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
	f := newFuture(ctx, p, new(scope), task)
	f.labelled = true
	err := errNilTask
	if task != nil {
		err = cmp.Or(p.check(), checkContext(ctx))
	}
	if err == nil {
		f.in.init(p)
		err = f.start()
	}
	if err != nil {
		f.finish(err)
	}
	return f
}

func newFuture[R any](ctx context.Context, p *Pool, in *scope, task func(context.Context) (R, error)) *Future[R] {
	return &Future[R]{pool: p, in: in, done: make(chan struct{}), ctx: ctx, task: task}
}

// Wait returns what the task returned. If ctx ends first it returns ctx's error;
// the task goes on, and a later Wait can still have its result.
//
// A task of the same pool lends its place to the future while it waits. It has
// one again before Wait returns, even if ctx has ended.
func (f *Future[R]) Wait(ctx context.Context) (R, error) {
	if !f.ready() {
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
	if f.ready() {
		return true
	}
	if self := f.pool.ownTask(); self != nil {
		return f.pool.waits.wait(self, f.in, f.ready, cancel)
	}
	select {
	case <-f.done:
		return true
	case <-cancel:
		return f.ready()
	}
}

func (f *Future[R]) ready() bool   { return isClosed(f.done) }
func (f *Future[R]) scope() *scope { return f.in }
func (f *Future[R]) start() error  { return f.pool.spawn(nestedTask{f.run, f}, f.in) }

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
