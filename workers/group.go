package workers

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/repool/repool/internal/park"
)

// A Group is a set of tasks on a pool that work toward one result, as in
// golang.org/x/sync/errgroup. Make one with [Pool.Group]. Its tasks run with no
// profiler labels, and wait outside the pool's Queue limit.
type Group struct {
	pool   *Pool
	cancel context.CancelCauseFunc
	limit  int64                 // negative: none. Written only while the group is empty
	err    atomic.Pointer[error] // the first; set before its task counts as finished

	slots   park.WaitQueue // callers of Go, at the limit
	waiters park.WaitQueue // callers of Wait

	_        pad
	added    atomic.Int64 // written by Go
	_        pad
	finished atomic.Int64 // written by workers
}

// Group returns an empty group, and a context derived from ctx. That context is
// cancelled, with the error as its cause, when a task of the group first fails,
// or else when Wait returns.
func (p *Pool) Group(ctx context.Context) (*Group, context.Context) {
	ctx, cancel := context.WithCancelCause(ctx)
	return &Group{pool: p, cancel: cancel, limit: -1}, ctx
}

// SetLimit allows the group at most n unfinished tasks, queued or running. A
// negative n means no limit, and zero lets no task in. It panics if the group
// has unfinished tasks.
func (g *Group) SetLimit(n int) {
	if active := g.active(); active != 0 {
		panic(fmt.Errorf("workers: SetLimit on a group with %d unfinished tasks; call it before Go", active))
	}
	g.limit = int64(n)
}

// Go runs task on the pool, even if the group's context is done. It blocks only
// at the group's own limit, never on the pool. If the task is nil, or the pool
// refuses it with [ErrClosed], that fails the group like an error from the task.
func (g *Group) Go(task func() error) {
	if g.valid(task) && (g.claim() || g.waitForSlot()) {
		g.start(task)
	}
}

// TryGo is like [Group.Go], but does nothing at the group's limit. It reports
// whether the task will run.
func (g *Group) TryGo(task func() error) bool {
	return g.valid(task) && g.claim() && g.start(task)
}

// Wait returns the group's first error, or nil, once all its tasks have
// finished. A task of the same pool gives up its place while it waits.
func (g *Group) Wait() error {
	if !g.empty() {
		self := g.pool.stepAside()
		g.waiters.Wait(nil, g.empty)
		g.pool.stepBack(self)
	}
	var err error
	if first := g.err.Load(); first != nil {
		err = *first
	}
	if g.cancel != nil {
		g.cancel(err)
	}
	return err
}

// valid fails the group if it could never run task.
func (g *Group) valid(task func() error) bool {
	err := g.pool.check()
	if task == nil {
		err = errNilTask
	}
	if err != nil {
		g.fail(err)
	}
	return err == nil
}

// claim counts one more task, if the limit allows.
func (g *Group) claim() bool {
	if g.limit < 0 {
		g.added.Add(1)
		return true
	}
	for {
		n := g.added.Load()
		if n-g.finished.Load() >= g.limit {
			return false
		}
		if g.added.CompareAndSwap(n, n+1) {
			return true
		}
	}
}

// waitForSlot blocks until claim succeeds, or fails the group because Shutdown
// has refused the caller.
func (g *Group) waitForSlot() bool {
	self := g.pool.stepAside()
	var refused <-chan struct{}
	if self == nil {
		refused = g.pool.closing
	}
	claimed := g.slots.Wait(refused, g.claim)
	g.pool.stepBack(self)
	if !claimed {
		g.fail(ErrClosed)
	}
	return claimed
}

// start hands a claimed task to the pool.
func (g *Group) start(task func() error) bool {
	err := g.pool.spawn(nestedTask{task, g})
	if err != nil {
		g.finish(err)
	}
	return err == nil
}

func (g *Group) finish(err error) {
	if err != nil {
		g.fail(err)
	}
	g.finished.Add(1)
	g.slots.Signal()
	if g.waiters.Watched() && g.empty() {
		g.waiters.Signal()
	}
}

func (g *Group) fail(err error) {
	if g.err.Load() != nil {
		return
	}
	first := err // allocated here rather than on every call
	if g.err.CompareAndSwap(nil, &first) && g.cancel != nil {
		g.cancel(err)
	}
}

func (g *Group) active() int64 {
	finished := g.finished.Load() // first, so that it is never ahead
	return g.added.Load() - finished
}

func (g *Group) empty() bool { return g.active() == 0 }
