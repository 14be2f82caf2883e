package workers

import (
	"cmp"
	"context"
	"errors"
	"runtime/pprof"
	"sync"
	"sync/atomic"

	"github.com/repool/repool/internal/fifo"
	"github.com/repool/repool/internal/park"
	"github.com/repool/repool/internal/registry"
)

// A Pool runs tasks on reused goroutines, at most Max at once. Make one with
// [New]. Its methods are safe for concurrent use.
//
// Tasks from Go, TryGo and Submit are taken in the order that they were
// accepted. So are those of one group or Map. Groups, futures and Map mostly go
// first, since somebody waits for them. Both kinds get turns at a place that is
// free, but a task that has begun keeps one for itself and what it waits for.
//
// A goroutine serves many tasks, so a task must undo runtime.LockOSThread
// before it returns.
type Pool struct {
	// Fixed by New.
	queueLimit int64
	onPanic    func(*PanicError)
	shared     bool          // it serves Go and WithContext
	unregister func()        // nil without a Name
	closing    chan struct{} // closed when Shutdown begins
	ended      chan struct{} // closed when the last worker has finished after that

	room    park.WaitQueue // submitters that wait for room; signalled whenever roomAfter may grow
	workers park.WorkerSet[workerTask]

	plain  fifo.Queue[func()]     // tasks of Go, TryGo and Submit, within queueLimit
	nested fifo.Queue[nestedTask] // tasks of groups, futures and Map, outside it

	_        pad
	roomUpTo atomic.Int64 // a position up to which plain is known to have room; submitters'
	max      atomic.Int64 // the workers' places; written under resizing
	_        pad

	waits waits
	_     pad

	resizing    sync.Mutex
	shutdown    sync.Once
	blockedTask blockedTask
	promised    atomic.Int64  // plain tasks below this position go before nested ones
	passed      atomic.Uint32 // times that a worker had both kinds of task to choose from
	deferred    atomic.Int64  // tasks that groups hold in their memberCalls
	blocked     atomic.Int64
	rejected    atomic.Uint64
	panics      atomic.Uint64
}

// pad keeps its neighbours off one pair of cache lines.
type pad [128]byte

// New returns a pool, or an error that says what is wrong with c. It starts no
// goroutine until there is a task.
func New(c Config) (*Pool, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	c.IdleTimeout = cmp.Or(c.IdleTimeout, defaultIdleTimeout)
	return newPool(c), nil
}

// newPool takes an IdleTimeout of zero to mean that workers never idle.
func newPool(c Config) *Pool {
	p := &Pool{onPanic: c.OnPanic, closing: make(chan struct{}), ended: make(chan struct{})}
	p.queueLimit = min(int64(c.queueLimit()), maxQueue)
	p.max.Store(int64(c.Max))
	p.plain.Init()
	p.nested.Init()
	p.workers.Init((*source)(p), c.Max, c.IdleTimeout)
	p.waits.init(p)
	if c.Name != "" {
		p.unregister = registry.Add(&registry.Workers, c.Name, p, (*Pool).sample)
	}
	return p
}

// Go runs task on the pool, with no profiler labels. It blocks while the queue
// is full, and returns [ErrClosed] once Shutdown has begun. It allocates
// nothing, except to grow the pool or the queue.
//
// A call from one of the pool's own tasks never blocks, since the room that it
// would wait for may depend on that task. It goes past the Queue limit instead.
func (p *Pool) Go(task func()) error {
	if task == nil {
		return errNilTask
	}
	if p.plain.Push(task, p.roomUpTo.Load()) { // the usual case of put
		if p.workers.NeedsWake() {
			p.workers.Wake()
		}
		return nil
	}
	return p.put(context.Background(), task)
}

// TryGo is like [Pool.Go], but returns [ErrFull] when the queue is full, to the
// pool's own tasks too.
func (p *Pool) TryGo(task func()) error {
	if task == nil {
		return errNilTask
	}
	err := p.offer(task)
	if err != nil && errors.Is(err, ErrFull) {
		p.rejected.Add(1)
		return cmp.Or(p.check(), err)
	}
	return err
}

// Submit is like [Pool.Go], but passes ctx to the task and runs it under ctx's
// profiler labels. It returns ctx's error if ctx is done, or ends while Submit
// waits for room. A task that was accepted runs even if ctx ends first.
func (p *Pool) Submit(ctx context.Context, task func(context.Context)) error {
	if task == nil {
		return errNilTask
	}
	if err := checkContext(ctx); err != nil {
		return err
	}
	return p.put(ctx, func() {
		pprof.SetGoroutineLabels(ctx)
		task(ctx)
	})
}

func checkContext(ctx context.Context) error {
	if ctx == nil {
		return errNilContext
	}
	return ctx.Err()
}

// check refuses a pool that New did not make.
func (p *Pool) check() error {
	if p == nil || p.ended == nil {
		return errNoPool
	}
	return nil
}

// Resize sets Max. It interrupts nothing: after a shrink, running tasks finish,
// and no other starts until fewer than max run. Less than 1 is an error.
func (p *Pool) Resize(max int) error {
	if err := cmp.Or(p.check(), checkMax(max)); err != nil {
		return err
	}
	p.resizing.Lock()
	defer p.resizing.Unlock()
	p.workers.SetPlaces(max)
	p.max.Store(int64(max))
	p.waits.resized()
	p.room.Signal()
	return nil
}

// Shutdown refuses new tasks with [ErrClosed], those of blocked submitters too,
// and waits for the accepted ones. These may still start groups, futures and
// Maps on their own goroutine, but Go, TryGo and Submit refuse them as well.
//
// If ctx ends first, Shutdown returns its error and the work goes on. It may be
// called again. Once it has returned nil, every worker has finished.
//
// One of the pool's own tasks cannot wait for itself. Called from one, Shutdown
// begins the shutdown and at once returns an error that says so.
func (p *Pool) Shutdown(ctx context.Context) error {
	if ctx == nil {
		return errNilContext
	}
	if err := p.check(); err != nil {
		return err
	}
	p.shutdown.Do(func() {
		p.nested.Close()
		p.plain.Close()
		close(p.closing)
		p.room.Signal()
		p.workers.Close()
	})
	if p.workers.Self() != nil {
		return errOwnTask
	}
	select {
	case <-p.ended:
	case <-ctx.Done():
		if !isClosed(p.ended) && !p.allFinished() {
			return ctx.Err()
		}
		<-p.ended // no task is left, only workers on their way out
	}
	return nil
}

// Close is [Pool.Shutdown] with no deadline.
func (p *Pool) Close() error { return p.Shutdown(context.Background()) }

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
