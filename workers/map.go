package workers

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/repool/repool/internal/park"
)

// Map runs task on p for each value of in, and yields what the tasks return in
// the order of in. It takes at most limit values ahead of the reader. Nothing
// runs until the sequence is ranged over, and in is read on that goroutine: no
// result is yielded while in blocks. For an input that pauses, use [MapChan].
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
	return mapWith(ctx, p, limit, in != nil, task, func(m *mapping[T, R]) error {
		for v := range in {
			if err := m.ctx.Err(); err != nil {
				return err
			}
			if err := m.start(v); err != nil {
				return err
			}
			// A result that is ready goes out now, since in may be slow to reach the limit.
			if (len(m.ahead) == limit || m.ahead[0].ready()) && !m.yieldNext() {
				break
			}
		}
		return nil
	})
}

// MapChan is [Map] for a stream: it yields each result as soon as it is next and
// ready, also while in has no value. It ends when in is closed and every result
// has been yielded.
//
// If ctx ends first, MapChan receives no more, yields the results of all that it
// has received, and then ctx's error. It receives only while the loop runs, and
// does not drain in, so a sender should also watch a context.
func MapChan[T, R any](ctx context.Context, p *Pool, limit int, in <-chan T,
	task func(context.Context, T) (R, error)) iter.Seq2[R, error] {
	return mapWith(ctx, p, limit, in != nil, task, func(m *mapping[T, R]) error {
		for {
			if err := m.ctx.Err(); err != nil {
				return err
			}
			switch v, open, received := m.receive(in); {
			case received && !open:
				return nil
			case received:
				if err := m.start(v); err != nil {
					return err
				}
			}
			if n := len(m.ahead); (n == limit || n > 0 && m.ahead[0].ready()) && !m.yieldNext() {
				return nil
			}
		}
	})
}

// mapWith is what Map and MapChan share. feed starts the tasks, and returns what
// made it stop short, if anything did.
func mapWith[T, R any](ctx context.Context, p *Pool, limit int, hasInput bool,
	task func(context.Context, T) (R, error), feed func(*mapping[T, R]) error) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		var zero R
		if err := checkMap(ctx, p, limit, hasInput, task != nil); err != nil {
			yield(zero, err)
			return
		}
		ctx, cancel := context.WithCancel(ctx)
		m := &mapping[T, R]{ctx: ctx, pool: p, task: task, yield: yield}
		m.tasks.init(p)
		defer func() {
			cancel()
			for len(m.ahead) > 0 {
				m.pop()
			}
		}()
		err := feed(m)
		for !m.left && len(m.ahead) > 0 {
			m.yieldNext()
		}
		if !m.left && err != nil {
			yield(zero, err)
		}
	}
}

func checkMap(ctx context.Context, p *Pool, limit int, hasInput, hasTask bool) error {
	switch {
	case limit < 1:
		return fmt.Errorf("workers: Map's limit is %d; set it to the most tasks that may be ahead of the reader", limit)
	case !hasInput:
		return errNilInput
	case !hasTask:
		return errNilTask
	}
	return cmp.Or(p.check(), checkContext(ctx))
}

// A mapping is one run of Map or MapChan. Apart from tasks, it belongs to the
// goroutine of the loop.
type mapping[T, R any] struct {
	ctx   context.Context
	pool  *Pool
	task  func(context.Context, T) (R, error)
	yield func(R, error) bool
	left  bool         // the loop has been left
	ahead []*Future[R] // started and not yet yielded, oldest first
	tasks scope
}

func (m *mapping[T, R]) start(v T) error {
	task := m.task
	f := newFuture(m.ctx, m.pool, &m.tasks, func(ctx context.Context) (R, error) { return task(ctx, v) })
	err := f.start()
	if err == nil {
		m.ahead = append(m.ahead, f)
	}
	return err
}

// pop removes the oldest future, once it has its result.
func (m *mapping[T, R]) pop() *Future[R] {
	f := m.ahead[0]
	m.ahead[0], m.ahead = nil, m.ahead[1:]
	f.await(nil)
	return f
}

// yieldNext reports whether the loop goes on.
func (m *mapping[T, R]) yieldNext() bool {
	f := m.pop()
	m.left = !m.yield(f.value, f.err)
	return !m.left
}

// receive receives from in, unless the oldest future is ready or the context ends
// first. A value that is there already wins, which keeps the pool busy while a
// slow loop works through its results.
func (m *mapping[T, R]) receive(in <-chan T) (v T, open, received bool) {
	select {
	case v, open = <-in:
		return v, open, true
	default:
	}
	var oldest <-chan struct{}
	if len(m.ahead) > 0 {
		f := m.ahead[0]
		if f.ready() {
			return v, false, false
		}
		if self := m.pool.ownTask(); self != nil {
			return m.receiveInTask(self, in)
		}
		oldest = f.done
	}
	select {
	case v, open = <-in:
		received = true
	case <-oldest:
	case <-m.ctx.Done():
	}
	return v, open, received
}

// receiveInTask is the wait of receive for a loop that holds a place, and lends it.
func (m *mapping[T, R]) receiveInTask(self *park.Worker[workerTask], in <-chan T) (v T, open, received bool) {
	ws := &m.pool.waits
	w := newWaiter(self, &m.tasks, m.ahead[0].ready)
	if !ws.begin(w) {
		return v, false, false
	}
	select {
	case <-self.Resumed():
		ws.end(w)
		return v, false, false
	case v, open = <-in:
		received = true
	case <-m.ctx.Done():
	}
	ws.interrupt(w)
	return v, open, received
}
