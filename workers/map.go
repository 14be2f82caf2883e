package workers

import (
	"cmp"
	"context"
	"fmt"
	"iter"
)

// Map runs task on p for each value of in, and yields what the tasks return in
// the order of in. It takes at most limit values ahead of the reader. Nothing
// runs until the sequence is ranged over, and in is read on that goroutine: no
// result is yielded while in blocks.
//
// Tasks wait outside the pool's Queue limit, and run with no profiler labels.
// Map goes on after a task's error. It stops short only when it cannot start a
// task, because ctx is done, the pool is closed or an argument is invalid: it
// then yields the results of the tasks that it did start, and that error last.
//
// Leaving the loop early, by a panic too, cancels the context of the tasks that
// are ahead and waits for them.
func Map[T, R any](ctx context.Context, p *Pool, limit int, in iter.Seq[T],
	task func(context.Context, T) (R, error)) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		var zero R
		if err := checkMap(ctx, p, limit, in, task); err != nil {
			yield(zero, err)
			return
		}
		ctx, cancel := context.WithCancel(ctx)
		var ahead window[R]
		defer func() {
			cancel()
			for ahead.len() > 0 {
				ahead.pop()
			}
		}()
		yieldNext := func() bool {
			f := ahead.pop()
			return yield(f.value, f.err)
		}

		var refused error
		for v := range in {
			f := newFuture(ctx, p, func(ctx context.Context) (R, error) { return task(ctx, v) })
			if refused = f.start(); refused != nil {
				break
			}
			ahead.push(f)
			// A result that is ready goes out now, since in may be slow to fill the window.
			if (ahead.len() == limit || ahead.ready()) && !yieldNext() {
				return
			}
		}
		for ahead.len() > 0 {
			if !yieldNext() {
				return
			}
		}
		if refused != nil {
			yield(zero, refused)
		}
	}
}

func checkMap[T, R any](ctx context.Context, p *Pool, limit int, in iter.Seq[T],
	task func(context.Context, T) (R, error)) error {
	switch {
	case limit < 1:
		return fmt.Errorf("workers: Map's limit is %d; set it to the most tasks that may be ahead of the reader", limit)
	case in == nil:
		return errNilInput
	case task == nil:
		return errNilTask
	}
	return cmp.Or(p.check(), checkContext(ctx))
}

// A window is the futures that Map has started and not yet yielded, oldest
// first. Its memory follows their number, whatever the limit.
type window[R any] struct{ futures []*Future[R] }

func (w *window[R]) len() int          { return len(w.futures) }
func (w *window[R]) push(f *Future[R]) { w.futures = append(w.futures, f) }
func (w *window[R]) ready() bool       { return isClosed(w.futures[0].done) }

// pop removes the oldest future, once it has its result.
func (w *window[R]) pop() *Future[R] {
	f := w.futures[0]
	w.futures[0], w.futures = nil, w.futures[1:]
	f.await(nil)
	return f
}
