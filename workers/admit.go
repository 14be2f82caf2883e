package workers

import (
	"context"
	"errors"

	"github.com/repool/repool/internal/fifo"
)

// This file decides which plain tasks to accept. The queues' positions are the
// counts, so accepting a task is the one compare-and-swap that claims its slot.
// That also orders it against Shutdown: it is either queued, or refused.

// maxQueue stands for Unlimited. It keeps every limit below fifo.WhileOpen.
const maxQueue = fifo.WhileOpen / 4

// offer accepts a plain task, or returns ErrFull or ErrClosed.
func (p *Pool) offer(task func()) error {
	for limit := p.roomUpTo.Load(); !p.plain.Push(task, limit); {
		tail, closed := p.plain.Tail()
		if closed {
			return ErrClosed
		}
		if limit = p.roomAfter(tail); limit <= tail {
			return ErrFull
		}
	}
	p.workers.Wake()
	return nil
}

// roomAfter returns the position up to which plain tasks fit. That is beyond
// tail if there is any room.
func (p *Pool) roomAfter(tail int64) int64 {
	if roomUpTo := p.plain.Head() + p.queueLimit; roomUpTo > tail {
		p.roomUpTo.Store(roomUpTo)
		return roomUpTo
	}
	// The queue looks full, but tasks that free places are about to take do not count.
	return p.placesUpTo() + p.queueLimit
}

// placesUpTo returns the position up to which plain tasks have a place, if all
// nested ones have.
func (p *Pool) placesUpTo() int64 {
	// Reading completed before vacated keeps a task that moves on from counting twice.
	gone := p.completed() + p.voids()
	gone += p.waits.vacated.Load()
	nested, _ := p.nested.Tail()
	return gone - nested + min(p.max.Load(), maxQueue)
}

// put accepts a plain task, waiting for room until ctx ends. The pool's own
// tasks do not wait: room may never come while they hold their places.
func (p *Pool) put(ctx context.Context, task func()) error {
	err := p.offer(task)
	if err == nil || !errors.Is(err, ErrFull) {
		return err
	}
	if err := p.check(); err != nil {
		return err
	}
	if p.workers.Self() != nil {
		if !p.plain.Push(task, fifo.WhileOpen) {
			return ErrClosed
		}
		p.workers.Wake()
		return nil
	}
	p.blocked.Add(1)
	defer p.blocked.Add(-1)
	left := false
	settled := p.room.Wait(ctx.Done(), func() bool {
		if left && p.blockedTask.reclaim() {
			err = nil
			return true
		}
		if err = ctx.Err(); err != nil {
			return true
		}
		if err = p.offer(task); !errors.Is(err, ErrFull) {
			return true
		}
		if left = p.queueLimit == 0 && p.nestedPending(); left {
			p.blockedTask.leave(task)
		}
		return false
	})
	if !settled {
		return ctx.Err()
	}
	return err
}

func (p *Pool) completed() int64 { return p.plain.Done() + p.nested.Done() }
func (p *Pool) voids() int64     { return p.plain.Voids() + p.nested.Voids() }

// claimed returns how many positions of both queues submitters have taken.
func (p *Pool) claimed() int64 {
	plain, _ := p.plain.Tail()
	nested, _ := p.nested.Tail()
	return plain + nested
}

// allFinished reports whether every accepted task has finished.
func (p *Pool) allFinished() bool {
	gone := p.completed() + p.voids() // first, so that it is never ahead
	return p.deferred.Load() == 0 && gone == p.claimed()
}
