package workers

import (
	"github.com/repool/repool/internal/fifo"
	"github.com/repool/repool/internal/park"
)

// This file is what lets groups, futures and Map nest. It asks who the caller
// is only when about to refuse it or to block.

// A nestedTask is a task of a group, or of a future.
type nestedTask struct {
	run   func() error
	owner owner
}

// An owner is a group or a future, which is told how its task ended.
type owner interface{ finish(error) }

// spawn accepts a nested task whatever the queue limit. A closed pool takes one
// only from its own tasks: it cannot have ended while one of them runs.
func (p *Pool) spawn(t nestedTask) error {
	if p.plain.Pending() {
		p.keepPromises()
	}
	if !p.nested.Push(t, fifo.WhileOpen) {
		if p.workers.Self() == nil {
			return ErrClosed
		}
		p.nested.Push(t, fifo.EvenIfClosed)
	}
	p.workers.Wake()
	return nil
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

// stepAside gives up the caller's place, if it is one of the pool's tasks, and
// returns its worker; otherwise nil. Pass that to stepBack after the wait.
func (p *Pool) stepAside() *park.Worker {
	self := p.workers.Self()
	if self != nil {
		self.Leave()
		p.away.Add(1)
		p.room.Signal()
	}
	return self
}

// stepBack retakes a place, however long that takes.
func (p *Pool) stepBack(self *park.Worker) {
	if self != nil {
		p.away.Add(-1)
		self.Return()
	}
}
