package workers

import (
	"slices"
	"sync/atomic"

	"github.com/repool/repool/internal/linked"
)

// A scope is the tasks that can be waited for together: those of one group, one
// future or one run of Map. It costs two atomic additions a task until one of the
// pool's own tasks waits for it. The rest is then the business of [waits].
type scope struct {
	// watched is set, under waits.mu, while there are waiters or lenders. Whoever
	// adds, starts or finishes a task does so first and then reads watched; a waiter
	// sets it first and then looks at the tasks. So one sees the other.
	watched atomic.Bool

	// born orders scopes by age. One that a task makes is younger than its own.
	born int64

	// Guarded by waits.mu.
	queue    *taskQueue // moved here from Pool.nested; nil if empty
	waiters  []*waiter
	keepers  int                // waiters whose place must not go to other work
	enqueued int                // waiters whose wait is over, but who have no place yet
	reserved int                // detached places, kept for the waiters
	lenders  []*scope           // one for each place that is borrowed
	link     linked.Link[scope] // it is on a list while it has a queue
	search   uint64             // the last of waits.searches to come by

	// running counts the tasks that have started and not finished. Each has a
	// place, or will have one back from what it waits for. It is last, to be far
	// from watched.
	running atomic.Int64
}

func (s *scope) init(p *Pool) { s.born, _ = p.nested.Tail() }

// surplus is how many more places s has than waiters.
func (s *scope) surplus() int { return int(s.running.Load()) + s.reserved - len(s.waiters) }

func (s *scope) unlist(w *waiter) {
	i := slices.Index(s.waiters, w)
	s.waiters = slices.Delete(s.waiters, i, i+1)
}

type scopeList = linked.List[scope]

// moveTo puts s at the back of l, or on no list if l is nil.
func (s *scope) moveTo(l *scopeList) {
	s.link.Remove()
	if l != nil {
		l.PushBack(s, &s.link)
	}
}
