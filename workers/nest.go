package workers

import (
	"github.com/repool/repool/internal/fifo"
	"github.com/repool/repool/internal/park"
)

// This file accepts the tasks of groups, futures and Map, and shares the free
// places between them and the plain ones.

// A nestedTask is a task of a group, or of a future.
type nestedTask struct {
	run   func() error
	owner owner
}

// An owner is a group or a future, which is told how its task ended.
type owner interface {
	finish(error)
	scope() *scope
}

// spawn accepts a task of s whatever the queue limit. A closed pool takes one
// only from its own tasks: it cannot have ended while one of them runs.
func (p *Pool) spawn(t nestedTask, s *scope) error {
	if p.plain.Pending() {
		p.keepPromises()
	}
	if !p.nested.Push(t, fifo.WhileOpen) {
		if p.workers.Self() == nil {
			return ErrClosed
		}
		p.nested.Push(t, fifo.EvenIfClosed)
	}
	p.waits.changed(s)
	p.workers.Wake()
	return nil
}

// nestedPending reports whether a nested task may be waiting to start.
func (p *Pool) nestedPending() bool { return p.nested.Pending() || p.waits.inUse.Load() }

// ownTask returns the caller's worker if the caller holds a place that it must
// lend while it waits, and otherwise nil.
func (p *Pool) ownTask() *park.Worker[workerTask] {
	if p.shared {
		return nil // there are places for all
	}
	return p.workers.Self()
}

// keepPromises stops later nested tasks from overtaking the plain ones that have
// a free place, and only wait for a worker to get there.
func (p *Pool) keepPromises() {
	tail, _ := p.plain.Tail()
	upTo := min(tail, p.placesUpTo())
	for old := p.promised.Load(); old < upTo && !p.promised.CompareAndSwap(old, upTo); {
		old = p.promised.Load()
	}
}

// plainShare is how often a plain task goes first while nested ones wait.
const plainShare = 16

// plainsTurn chooses the queue for a worker, when a nested task waits. Running
// those first frees the goroutines that wait for them before more pile up.
func (p *Pool) plainsTurn() bool {
	if p.plain.Pending() {
		return p.plain.Head() < p.promised.Load() || p.passed.Add(1)%plainShare == 0
	}
	return p.queueLimit == 0 && p.blockedTasksTurn()
}

// blockedTasksTurn is plainsTurn for a task whose submitter is blocked. If it reports
// true it has queued that task, for the caller to take.
func (p *Pool) blockedTasksTurn() bool {
	if p.blocked.Load() == 0 || p.workers.PlaceWanted().Load() {
		return false
	}
	// The turn is kept until it is used, as there is no task while its submitter is awake.
	if p.passed.Add(1) < plainShare || !p.blockedTask.admit(&p.plain) {
		return false
	}
	p.passed.Store(0)
	p.room.Signal()
	p.workers.Wake()
	return true
}
