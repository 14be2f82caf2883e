package workers

import "github.com/repool/repool/internal/park"

// This file ends waits that could last for ever. A task that waits at a group's
// limit waits for the group's members, and they may be waiting for that task: for
// its future, its own group, or a slot in that. Of the waits in such a cycle only
// the one at the limit can be given up, by deferring the task that it was to add.

// waitAtLimit is wait for a slot in the group whose tasks are s. It reports false,
// with no slot claimed, if the wait has become part of a cycle.
func (ws *waits) waitAtLimit(self *park.Worker[workerTask], s *scope, claim func() bool) (claimed bool) {
	w := newWaiter(self, s, func() bool { claimed = claim(); return claimed })
	w.atLimit = w.from != nil && w.from != s // nobody waits for a plain task, and members have memberCalls
	if ws.begin(w) {
		<-self.Resumed()
		ws.end(w)
	}
	return claimed
}

// breakCycles ends the waits at a limit in every cycle that w has closed. The
// caller holds mu.
func (ws *waits) breakCycles(w *waiter) {
	if ws.atLimit == 0 || w.from == w.on {
		return
	}
	ws.searches += 2
	search := cycleSearch{closing: w, seen: ws.searches - 1, onCycle: ws.searches}
	search.follow(w)
	for _, found := range search.atLimit {
		if !found.removed && !found.enqueued {
			ws.endEarly(found)
		}
	}
}

// A cycleSearch goes from a new waiter to the tasks that wait for it, and so on.
type cycleSearch struct {
	closing       *waiter
	seen, onCycle uint64    // marks for scope.search
	atLimit       []*waiter // the result
}

// follow reports whether what the new waiter waits for depends on the task of w.
func (c *cycleSearch) follow(w *waiter) bool {
	s := w.from
	if s == nil || s == w.on || w.enqueued {
		return false
	}
	if s == c.closing.on {
		s.search = c.onCycle
	}
	if s.search < c.seen {
		s.search = c.seen
		for _, next := range s.waiters {
			if c.follow(next) {
				s.search = c.onCycle
			}
		}
	}
	if s.search == c.onCycle && w.atLimit {
		c.atLimit = append(c.atLimit, w)
	}
	return s.search == c.onCycle
}
