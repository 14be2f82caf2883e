package resource

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/repool/repool/internal/alarm"
	"github.com/repool/repool/internal/netprobe"
	"github.com/repool/repool/internal/registry"
)

// A Pool lends resources of type T, each to one caller at a time. Make one with
// [New]. Its methods may be called from any goroutine, and the end of a lease
// happens before the next lease of the same resource begins.
//
// A resource that is a [net.Conn] is checked with no field set. It is closed if its
// read deadline had passed at Release, or if it has unread bytes or has lost its
// peer when it is about to be lent. Bytes that wait for its first lease are taken
// for a greeting. Every lease begins with no deadline set.
//
// A pool has no goroutine of its own while no callback runs. It belongs to the
// synctest bubble in which it was made, if any.
type Pool[T any] struct {
	waking atomic.Int32 // waiters that have been served and have not run since

	// mu guards everything down to cfg. What the fast path writes comes first, to
	// share its cache line.
	mu       sync.Mutex
	idle     []*entry[T] // by entry.order; the last is lent first
	acquires uint64
	releases uint64
	failures uint64 // resources found broken; stays 0 without a Ping

	queue   queue[T]
	clock   alarm.Clock
	max     int
	live    []*entry[T] // idle, lent or being pinged
	sweepAt alarm.Time  // when upkeep next looks at idle
	aging   int         // idle resources that needed a successor then

	jobs       []*job // the Opens and Pings under way whose result is still wanted
	opening    int    // calls of Open under way, wanted or not
	pinging    int    // likewise of Ping
	closing    int    // likewise of Close
	ramp       ramp
	pace       pace
	tries      tries
	readyCalls []chan error // calls of Ready that wait; each has room for its answer
	sweptAt    alarm.Time
	totals     totals
	closed     bool // Shutdown has been called
	drained    bool // and has nothing left to wait for

	trials netprobe.Trials // safe for concurrent use

	// The rest is immutable.
	cfg        Config[T]
	label      string        // names the pool in messages
	done       chan struct{} // closed once drained and unlisted
	unregister func()        // nil without a Name
}

// New returns a pool, or an error that names the field of cfg that is wrong.
// It does not wait for the resources of MinIdle to open: [Pool.Ready] does.
func New[T any](cfg Config[T]) (*Pool[T], error) {
	if err := cfg.validate(); err != nil {
		return nil, err
	}
	cfg.setDefaults()
	p := &Pool[T]{
		cfg:     cfg,
		label:   label[T](cfg.Name),
		max:     cfg.Max,
		sweepAt: alarm.Never,
		ramp:    newRamp(),
		done:    make(chan struct{}),
	}
	p.clock.Init(p.upkeep)
	if cfg.Name != "" {
		p.unregister = registry.Add(&registry.Resources, cfg.Name, p, (*Pool[T]).sample)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dispatch(p.clock.Exact())
	return p, nil
}

// Acquire lends the idle resource that was released last. If there is none it
// waits, behind earlier callers, for a release or for a new resource, whichever
// comes first. The caller must end the lease.
//
// The error is ctx.Err() if ctx is done already, and [ErrClosed] after
// [Pool.Shutdown]. If an Open fails while this caller is first in line, the
// error wraps Open's. If ctx or AcquireTimeout ends the wait, it describes the
// state of the pool and wraps ctx.Err() or [context.DeadlineExceeded].
func (p *Pool[T]) Acquire(ctx context.Context) (Lease[T], error) {
	if err := ctx.Err(); err != nil {
		return Lease[T]{}, err
	}
	p.mu.Lock()
	for len(p.idle) > 0 && p.queue.Len() == 0 {
		top := len(p.idle) - 1
		e, now := p.idle[top], p.clock.Now()
		if !p.ready(e, now) {
			break
		}
		p.popIdle()
		p.lend(e, now)
		if top < p.cfg.MinIdle+p.aging {
			p.dispatch(now)
		}
		p.mu.Unlock()
		if e.probe == nil || e.passesProbe(ctx) {
			return e.lease(), nil
		}
		p.mu.Lock()
		p.reject(e)
	}
	return p.wait(ctx)
}

// Retire replaces every resource, for example after a failover or a change of
// credentials. Idle ones are closed now, lent ones when they come back, and
// Opens under way are cancelled. No lease that begins after Retire has a
// resource whose Open began before it. New ones open as callers and MinIdle
// need them.
func (p *Pool[T]) Retire() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.retireAll()
	p.ramp = newRamp()
	p.dispatch(p.clock.Exact())
}

func (p *Pool[T]) retireAll() {
	for _, e := range p.live {
		e.lifetime = retired
	}
	for len(p.idle) > 0 {
		p.destroy(p.popIdle())
	}
	for len(p.jobs) > 0 {
		p.abandon(p.jobs[0])
	}
}

// Resize changes Max. It interrupts no lease: a surplus that is lent closes as
// it comes back. The error is [ErrClosed] after [Pool.Shutdown], or says that
// max is under 1.
func (p *Pool[T]) Resize(max int) error {
	if max < 1 {
		return badMax(max)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return ErrClosed
	}
	p.max = max

	room := max - len(p.live)
	for _, j := range slices.Clone(p.jobs) {
		if j.kind == opening {
			if room--; room < 0 {
				p.abandon(j)
			}
		}
	}
	p.destroyIdle(func(*entry[T]) bool { return len(p.live) > max })
	p.dispatch(p.clock.Exact())
	return nil
}

// Shutdown closes the pool. Callers of Acquire, waiting ones too, get
// [ErrClosed]; Opens and Pings are cancelled; idle resources are closed now and
// lent ones when they come back.
//
// It returns nil once every lease has ended and every callback has returned. If
// ctx ends first it returns ctx.Err() and the closing goes on. It may be called
// again. Errors from Close are only counted, in [Stats].
func (p *Pool[T]) Shutdown(ctx context.Context) error {
	p.mu.Lock()
	p.closed = true
	now := p.clock.Exact()
	for p.queue.Len() > 0 {
		p.fail(p.queue.Front(), ErrClosed, now)
	}
	p.answerReady(ErrClosed)
	p.retireAll()
	p.checkDrained()
	drained := p.drained
	p.mu.Unlock()

	if drained {
		<-p.done // a matter of moments, so it does not compete with ctx
		return nil
	}
	select {
	case <-p.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Close is [Pool.Shutdown] with no deadline.
func (p *Pool[T]) Close() error { return p.Shutdown(context.Background()) }

// checkDrained ends a shutdown if nothing is left to wait for.
func (p *Pool[T]) checkDrained() {
	if quiet := p.clock.Stop(); !quiet || p.places() > 0 || p.drained {
		return
	}
	p.drained = true
	if p.unregister == nil {
		close(p.done)
		return
	}
	go func() { // the registry takes p.mu
		p.unregister()
		close(p.done)
	}()
}

// places returns how many of Max are taken.
func (p *Pool[T]) places() int { return len(p.live) + p.opening + p.closing }
