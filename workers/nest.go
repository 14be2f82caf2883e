package workers

import "github.com/repool/repool/internal/park"

// This file is what lets groups, futures and Map nest. It asks who the caller
// is only when about to refuse it or to block.

// spawn accepts a nested task whatever the queue limit. A closed pool takes one
// only from its own tasks.
func (p *Pool) spawn(b body, g *Group) error {
	if !p.ledger.acceptNested() {
		if p.crew.Self() == nil {
			return ErrClosed
		}
		p.ledger.acceptChild()
	}
	p.enqueue(b, g)
	return nil
}

// stepAside gives up the caller's place, if it is one of the pool's tasks, and
// returns its worker; otherwise nil. Pass that to stepBack after the wait.
func (p *Pool) stepAside() *park.Worker {
	self := p.crew.Self()
	if self != nil {
		self.Leave()
		p.ledger.away.Add(1)
		p.room.Signal()
	}
	return self
}

// stepBack retakes a place, however long that takes.
func (p *Pool) stepBack(self *park.Worker) {
	if self != nil {
		p.ledger.away.Add(-1)
		self.Return()
	}
}
