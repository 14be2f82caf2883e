package resource

import (
	"context"
	"fmt"
	"time"

	"github.com/repool/repool/internal/alarm"
	"github.com/repool/repool/internal/netprobe"
)

// This file runs Open, Ping and Close, each on a goroutine of its own. The
// methods that start or end a call need p.mu.

type jobKind uint8

const (
	opening  jobKind = iota
	checking         // a Ping before lending
	beating          // a Ping for Heartbeat
)

// A job is a call of Open or Ping. Pool.mu guards it.
type job struct {
	kind      jobKind
	cancel    context.CancelFunc
	abandoned bool // the pool cancelled it; it is no longer in Pool.jobs
	cutOff    bool // the pool cancelled it to make room, but would still take its resource
	slot      int  // index in Pool.jobs

	// Of an Open.
	ticket uint64 // of the waiter that it began for, if any
	opens  uint64 // totals.opens when it began
	cold   bool   // it began in a pool that had no resource
	retry  bool   // it began because the others seemed hung

	started, slowAt, deadline alarm.Time
}

func (p *Pool[T]) addJob(kind jobKind, timeout time.Duration) (*job, context.Context) {
	now := p.clock.Exact()
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	j := &job{
		kind:     kind,
		cancel:   cancel,
		slot:     len(p.jobs),
		started:  now,
		slowAt:   now + p.ramp.patience,
		deadline: now + timeout,
	}
	p.jobs = append(p.jobs, j)
	return j, ctx
}

// endJob stops counting on j, and reports whether the pool still did.
func (p *Pool[T]) endJob(j *job) bool {
	if j.abandoned {
		return false
	}
	j.cancel()
	last := len(p.jobs) - 1
	moved := p.jobs[last]
	p.jobs[j.slot], moved.slot = moved, j.slot
	p.jobs[last] = nil
	p.jobs = p.jobs[:last]
	return true
}

// abandon cancels j. It keeps its place until the callback returns.
func (p *Pool[T]) abandon(j *job) {
	p.endJob(j)
	j.abandoned = true
}

// cut cancels a job that seems hung, to free its place.
func (j *job) cut(now alarm.Time) {
	j.cancel()
	j.cutOff, j.deadline = true, now
}

// startOpen opens a resource because of w or, if that is nil, for MinIdle.
func (p *Pool[T]) startOpen(w *waiter[T]) {
	j, ctx := p.addJob(opening, p.cfg.OpenTimeout)
	if w != nil {
		j.ticket = w.ticket
	}
	j.opens, j.cold = p.totals.opens, p.cold()
	j.retry, p.ramp.retryDue = p.ramp.retryDue, false
	p.opening++
	var e *entry[T]
	go p.call(
		func() error {
			v, err := p.cfg.Open(ctx)
			if err == nil {
				e = p.newEntry(v)
			}
			return err
		},
		func(err error, now alarm.Time) { p.opened(j, e, err, now) })
}

func (p *Pool[T]) opened(j *job, e *entry[T], err error, now alarm.Time) {
	p.opening--
	wanted := p.endJob(j)
	switch {
	case err == nil:
		p.totals.opens++
		if !wanted {
			p.admit(e, now)
			p.destroy(e)
			break
		}
		if len(p.live) == 0 {
			p.pace = pace{now, p.releases} // nothing could be released until now
		}
		p.ramp.succeeded(j, now, len(p.live)+1)
		p.admit(e, now)
		p.offer(e, now, true) // to a waiter even if its lifetime is over, so that there is progress
		if !p.short() || len(p.live) >= p.max {
			p.ramp.rest()
		}
	case wanted && !j.cutOff:
		p.totals.openErrors++
		p.totals.lastOpenError, p.totals.lastOpenErrorAt = err, now
		if p.ramp.overtaken(j, now) {
			break // it tells of an outage that is over
		}
		p.ramp.failed(now)
		failure := &openError{p.label, err}
		p.answerReady(failure)
		if w := p.first(); w != nil {
			p.fail(w, failure, now)
		}
	}
}

// An openError is what a failed Open gives the oldest waiter, and Ready.
type openError struct {
	label string
	cause error
}

func (e *openError) Unwrap() error { return e.cause }

func (e *openError) Error() string {
	return fmt.Sprintf("resource: Open failed in %s: %v", e.label, e.cause)
}

// startPing checks e, which the caller has taken from the idle resources.
func (p *Pool[T]) startPing(e *entry[T], kind jobKind) {
	j, ctx := p.addJob(kind, p.cfg.PingTimeout)
	p.pinging++
	ctx = netprobe.WithHistory(ctx, netprobe.History{Trials: &p.trials, Unused: e.order == 0}) // for PingConn
	go p.call(
		func() error {
			// Ping must not take a reply that was left unread for its own, and leave that.
			if e.probe != nil {
				if err := e.probe.BeforeUse(ctx); err != nil {
					return err
				}
			}
			err := p.cfg.Ping(ctx, e.value)
			if err == nil && e.probe != nil {
				e.probe.ClearDeadlines()
			}
			return err
		},
		func(err error, now alarm.Time) { p.pinged(j, e, err, now) })
}

func (p *Pool[T]) pinged(j *job, e *entry[T], err error, now alarm.Time) {
	p.pinging--
	if p.endJob(j) && err != nil {
		p.totals.pingErrors++
		p.doubtIdle()
	}
	if err != nil {
		p.destroy(e)
		return
	}
	if !p.wanted(e, now) {
		p.drop(e, now)
		return
	}
	if j.cutOff {
		p.ramp.retryDue = false // no place has come free for it
	}
	p.vouchFor(e, now)
	p.offer(e, now, false)
	if n := len(p.idle); n > 0 && j.kind == beating {
		p.sweepBy(p.due(p.idle[n-1])) // it may have been held back for e's sake
	}
}

// destroy closes e, which must not be idle. Its place is free once Close returns.
func (p *Pool[T]) destroy(e *entry[T]) {
	p.forget(e)
	p.closing++
	go p.call(func() error { return p.cfg.Close(e.value) }, p.destroyed)
}

func (p *Pool[T]) destroyed(err error, _ alarm.Time) {
	p.closing--
	p.totals.closes++
	if err != nil {
		p.totals.closeErrors++
	}
}

// call runs a user's callback, and then finish under p.mu. A callback that calls
// runtime.Goexit has failed. One that panics crashes the program before any
// caller hears of it.
func (p *Pool[T]) call(callback func() error, finish func(error, alarm.Time)) {
	err := errGoexit
	defer func() {
		if v := recover(); v != nil {
			panic(v)
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		now := p.clock.Exact()
		finish(err, now)
		if p.aging > 0 {
			p.sweepBy(now) // a successor may have come, or need a place
		}
		p.dispatch(now)
	}()
	err = callback()
}
