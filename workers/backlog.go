package workers

import (
	"sync/atomic"

	"github.com/repool/repool/internal/fifo"
)

// A backlog is nested tasks that have not started, sorted by scope.
//
// Every nested task enters by Pool.nested, and while no task waits for another,
// workers take it straight from there with no lock. But a task that waits must
// find the tasks of one scope, so it first moves them all here.
//
// It is guarded by waits.mu, except that anybody may read the first two fields.
type backlog struct {
	// inUse is set before a task is moved here, until none is left. It keeps
	// workers from taking later tasks from source meanwhile.
	inUse  atomic.Bool
	queued atomic.Int64 // tasks in all the scopes' queues

	source *fifo.Queue[nestedTask]
	reader fifo.Reader[nestedTask]
	never  atomic.Bool // the reader's halt

	// The scopes that have a queue, each list served in rotation.
	awaited scopeList // those with a waiter
	others  scopeList
	turns   uint
}

// othersShare is how often the other scopes go first while awaited ones have tasks.
const othersShare = 16

func (b *backlog) init(source *fifo.Queue[nestedTask]) {
	b.source, b.reader = source, source.NewReader(&b.never)
}

// sort moves the tasks that are in source now to their scopes.
func (b *backlog) sort() {
	tail, _ := b.source.Tail()
	if b.source.Head() >= tail {
		return
	}
	b.inUse.Store(true)
	var moved int64
	for b.source.Head() < tail {
		t, ok := b.reader.Pop()
		if !ok {
			break
		}
		s := t.owner.scope()
		s.queue = s.queue.push(t)
		b.file(s)
		moved++
	}
	b.count(moved)
	b.reader.Flush()
}

func (b *backlog) count(tasks int64) {
	if b.queued.Add(tasks) == 0 {
		b.inUse.Store(false)
	}
}

// file puts s on the list that it belongs on, if it is not there.
func (b *backlog) file(s *scope) {
	l := &b.others
	if s.queue == nil {
		l = nil
	} else if len(s.waiters) > 0 {
		l = &b.awaited
	}
	if s.link.List() != l {
		s.moveTo(l)
	}
}

// take removes the oldest task of s, and counts it as running.
func (b *backlog) take(s *scope) workerTask {
	var t nestedTask
	if t, s.queue = s.queue.pop(); s.queue == nil {
		s.moveTo(nil)
	}
	s.running.Add(1)
	b.count(-1)
	return workerTask{t, s}
}

// choose returns the scope whose turn it is to have a free place, or nil.
func (b *backlog) choose() *scope {
	s := b.awaited.Front()
	if b.turns++; s == nil || b.turns%othersShare == 0 {
		b.sort()
		if s = b.others.Front(); s == nil {
			s = b.awaited.Front()
		}
	}
	return s
}

// holdsOnly reports whether no scope but s has a task waiting to start.
func (b *backlog) holdsOnly(s *scope) bool {
	return b.queued.Load() == int64(s.queue.len()) && !b.source.Pending()
}
