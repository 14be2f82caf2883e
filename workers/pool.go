package workers

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/repool/repool/internal/fifo"
	"github.com/repool/repool/internal/park"
	"github.com/repool/repool/internal/registry"
)

// A Pool runs tasks on reused goroutines, at most Max at once, taking them in
// the order that it accepted them. Make one with [New]. Its methods are safe
// for concurrent use.
//
// A goroutine serves many tasks, so a task must undo runtime.LockOSThread
// before it returns.
type Pool struct {
	// Fixed by New.
	onPanic    func(*PanicError)
	unregister func()        // nil without a Name
	closing    chan struct{} // closed when Shutdown begins
	ended      chan struct{} // closed when the last worker has finished after that

	room   park.Line // submitters waiting for room; signalled whenever ledger.hasRoom may change
	crew   park.Crew
	ledger ledger
	queue  fifo.Queue[task] // accepted tasks, plain and nested

	resizing sync.Mutex // keeps ledger.max and the crew's places equal
	shutdown sync.Once
	blocked  atomic.Int64
	rejected atomic.Uint64
	panics   atomic.Uint64
}

// New returns a pool, or an error that says what is wrong with c. It starts no
// goroutine until there is a task.
func New(c Config) (*Pool, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	return newPool(c), nil
}

func newPool(c Config) *Pool {
	p := &Pool{onPanic: c.OnPanic, closing: make(chan struct{}), ended: make(chan struct{})}
	p.ledger.queue = min(int64(c.queueLimit()), maxQueue)
	p.ledger.max.Store(int64(c.Max))
	p.queue.Init()
	p.crew.Init((*job)(p), c.Max, cmp.Or(c.IdleTimeout, defaultIdleTimeout))
	if c.Name != "" {
		p.unregister = registry.Add(&registry.Workers, c.Name, p, (*Pool).sample)
	}
	return p
}

// Go runs task on the pool, with no profiler labels. It blocks while the queue
// is full, and returns [ErrClosed] once Shutdown has begun. It allocates
// nothing, except to grow the pool or the queue.
func (p *Pool) Go(task func()) error {
	if task == nil {
		return errNilTask
	}
	if p.ledger.acceptPlain() != nil {
		if err := p.waitForRoom(context.Background()); err != nil {
			return err
		}
	}
	p.enqueue(plainFunc(task), nil)
	return nil
}

// TryGo is like [Pool.Go], but returns [ErrFull] instead of blocking.
func (p *Pool) TryGo(task func()) error {
	if task == nil {
		return errNilTask
	}
	if err := p.ledger.acceptPlain(); err != nil {
		if errors.Is(err, ErrFull) {
			p.rejected.Add(1)
		}
		return cmp.Or(p.check(), err)
	}
	p.enqueue(plainFunc(task), nil)
	return nil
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
	if p.ledger.acceptPlain() != nil {
		if err := p.waitForRoom(ctx); err != nil {
			return err
		}
	}
	p.enqueue(&submission{ctx, task}, nil)
	return nil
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

// waitForRoom returns nil once the ledger has accepted a plain task.
func (p *Pool) waitForRoom(ctx context.Context) error {
	err := p.check()
	if err != nil {
		return err
	}
	if isClosed(p.closing) {
		return ErrClosed
	}
	p.blocked.Add(1)
	defer p.blocked.Add(-1)
	settled := p.room.Wait(ctx.Done(), func() bool {
		if err = ctx.Err(); err != nil {
			return true
		}
		err = p.ledger.acceptPlain()
		return !errors.Is(err, ErrFull)
	})
	if !settled {
		return ctx.Err()
	}
	return err
}

// enqueue hands an accepted task to the workers.
func (p *Pool) enqueue(b body, g *Group) {
	p.queue.Push(task{b, g})
	p.crew.Wake()
}

// Resize sets Max. It interrupts nothing: after a shrink, running tasks finish,
// and no other starts until fewer than max run. Less than 1 is an error.
func (p *Pool) Resize(max int) error {
	if err := cmp.Or(p.check(), checkMax(max)); err != nil {
		return err
	}
	p.resizing.Lock()
	defer p.resizing.Unlock()
	p.crew.SetPlaces(max)
	p.ledger.max.Store(int64(max))
	p.room.Signal()
	return nil
}

// Shutdown refuses new tasks with [ErrClosed], those of blocked submitters too,
// and waits for the accepted ones. These may still start groups, futures and
// Maps on their own goroutine, but Go, TryGo and Submit refuse them as well.
//
// If ctx ends first, Shutdown returns its error and the work goes on. It may be
// called again. Once it has returned nil, every worker has finished.
func (p *Pool) Shutdown(ctx context.Context) error {
	if ctx == nil {
		return errNilContext
	}
	if err := p.check(); err != nil {
		return err
	}
	p.shutdown.Do(func() {
		p.ledger.close()
		close(p.closing)
		p.room.Signal()
		p.crew.Dismiss()
	})
	select {
	case <-p.ended:
	case <-ctx.Done():
		if !p.ledger.drained() {
			return ctx.Err()
		}
		<-p.ended // no task is left, only workers on their way out
	}
	return nil
}

// Close is [Pool.Shutdown] with no deadline. Called from one of the pool's own
// tasks, it never returns.
func (p *Pool) Close() error { return p.Shutdown(context.Background()) }

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
