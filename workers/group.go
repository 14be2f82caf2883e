package workers

import (
	"context"
	"fmt"
	"runtime/pprof"
	"sync/atomic"

	"github.com/repool/repool/internal/park"
)

// A Group is a set of tasks that work toward one result, with the methods of
// golang.org/x/sync/errgroup's.
//
// One from [Pool.Group] runs its tasks on that pool, with no profiler labels, and
// they wait outside the pool's Queue limit. One from [WithContext] runs them on
// the shared pool. So does the zero Group, which cancels nothing. Do not copy a
// Group after its first use.
type Group struct {
	// Fixed when the group is made.
	own    *Pool // nil: the shared pool
	cancel context.CancelCauseFunc
	labels context.Context // whose profiler labels the tasks get, or nil

	shared atomic.Pointer[Pool]  // what sharedHere gave, until Wait returns
	limit  atomic.Int64          // what SetLimit set, plus one; zero for none
	err    atomic.Pointer[error] // the first; set before its task counts as finished

	// Callers that have no place to lend.
	slots   park.WaitQueue // in Go, at the limit
	waiters park.Broadcast // in Wait

	tasks    scope
	finished atomic.Int64 // written by workers, as tasks.running is

	members memberCalls
	_       [32]byte
	added   atomic.Int64 // written by Go; a cache line away from finished
}

// Group returns an empty group, and a context derived from ctx. That context is
// cancelled, with the error as its cause, when a task of the group first fails,
// or else when Wait returns.
func (p *Pool) Group(ctx context.Context) (*Group, context.Context) {
	ctx, cancel := context.WithCancelCause(ctx)
	if p == nil {
		p = new(Pool) // refused, where nil would mean the shared pool
	}
	g := &Group{own: p, cancel: cancel}
	g.tasks.init(p)
	return g, ctx
}

// pool returns the pool that the group's tasks run on.
func (g *Group) pool() *Pool {
	if g.own != nil {
		return g.own
	}
	p := g.shared.Load()
	if p == nil {
		if p = sharedHere(); !g.shared.CompareAndSwap(nil, p) {
			return g.pool()
		}
	}
	return p
}

// SetLimit allows the group at most n tasks at once, running or in the pool's
// queue. A negative n means no limit, and zero lets no task in.
//
// Do not call it while the group has unfinished tasks. It then panics, except
// where errgroup does not: on the shared pool, if the old or the new limit is none.
func (g *Group) SetLimit(n int) {
	if active := g.active(); active != 0 && (g.own != nil || n >= 0 && g.limit.Load() != 0) {
		panic(fmt.Errorf("workers: SetLimit on a group with %d unfinished tasks; call it before Go", active))
	}
	g.limit.Store(min(max(int64(n), -1), maxQueue) + 1)
}

// Go runs task on the pool, even if the group's context is done. It blocks only
// at the group's own limit, never on the pool. If the task is nil, or the pool
// refuses it with [ErrClosed], that fails the group like an error from the task.
//
// The group's own tasks may call Go. Where they would all be left waiting for
// each other at the limit, the last call returns at once, and its task starts
// when the limit allows. In a group from [Pool.Group], so does a call from a task
// that one of the group's waits for, through futures, Maps or other groups.
func (g *Group) Go(task func() error) {
	if p := g.pool(); g.valid(p, task) && (g.claim() || g.waitForSlot(p, task)) {
		g.start(p, task)
	}
}

// TryGo is like [Group.Go], but does nothing at the group's limit. It reports
// whether the task will run.
func (g *Group) TryGo(task func() error) bool {
	p := g.pool()
	return g.valid(p, task) && g.claim() && g.start(p, task)
}

// Wait returns the group's first error, or nil, once all its tasks have
// finished. A task of the same pool lends them its place while it waits.
func (g *Group) Wait() error {
	if !g.empty() {
		p := g.pool()
		if self := p.ownTask(); self != nil {
			p.waits.wait(self, &g.tasks, g.empty, nil)
		} else {
			g.waiters.Wait(g.empty)
		}
	}
	g.shared.Store(nil)
	var err error
	if first := g.err.Load(); first != nil {
		err = *first
	}
	if g.cancel != nil {
		g.cancel(err)
	}
	return err
}

// valid fails the group if p could never run task.
func (g *Group) valid(p *Pool, task func() error) bool {
	err := p.check()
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
	limit := g.limit.Load() - 1
	if limit < 0 {
		g.added.Add(1)
		return true
	}
	for {
		n := g.added.Load()
		if n-g.finished.Load() >= limit {
			return false
		}
		if g.added.CompareAndSwap(n, n+1) {
			return true
		}
	}
}

// waitForSlot blocks until claim succeeds. It reports false if it has deferred
// task instead, or has failed the group because Shutdown refuses the caller.
func (g *Group) waitForSlot(p *Pool, task func() error) bool {
	self := p.workers.Self()
	if self != nil && self.Task.scope == &g.tasks {
		if !g.members.beginWait(g.limit.Load() - 1) {
			g.deferTask(p, task)
			return false
		}
		defer g.members.endWait()
	}
	switch {
	case p.shared:
		g.slots.Wait(nil, g.claim)
	case self != nil:
		if !p.waits.waitAtLimit(self, &g.tasks, g.claim) {
			g.deferTask(p, task)
			return false
		}
	case !g.slots.Wait(p.closing, g.claim):
		g.fail(ErrClosed)
		return false
	}
	return true
}

// deferTask leaves task to take over the next slot that comes free.
func (g *Group) deferTask(p *Pool, task func() error) {
	p.deferred.Add(1)
	g.members.addDeferred(task)
	if g.claim() { // one has come free meanwhile
		g.finish(nil)
		p.waits.refused(&g.tasks)
	}
}

// start hands a claimed task to the pool.
func (g *Group) start(p *Pool, task func() error) bool {
	if g.labels != nil {
		task = withLabels(g.labels, task)
	}
	err := p.spawn(nestedTask{task, g}, &g.tasks)
	if err != nil {
		g.finish(err)
		p.waits.refused(&g.tasks)
	}
	return err == nil
}

func withLabels(ctx context.Context, task func() error) func() error {
	return func() error {
		pprof.SetGoroutineLabels(ctx)
		return task()
	}
}

func (g *Group) scope() *scope { return &g.tasks }

func (g *Group) finish(err error) {
	if err != nil {
		g.fail(err)
	}
	if task := g.members.takeDeferred(); task != nil {
		p := g.pool()
		g.start(p, task)
		p.deferred.Add(-1)
		return
	}
	g.finished.Add(1)
	if g.members.anyDeferred.Load() && g.claim() { // deferTask came too soon to see the slot
		g.finish(nil)
		return
	}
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

func (g *Group) empty() bool { return !g.members.anyDeferred.Load() && g.active() == 0 }
