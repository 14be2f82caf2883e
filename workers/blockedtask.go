package workers

import (
	"sync"

	"github.com/repool/repool/internal/fifo"
)

// A blockedTask gives the blocked submitters of a pool with no queue their share
// of turns. They wait for a free place, and there is none while nested tasks have
// a backlog. So the first in line leaves its task here while it sleeps, and a
// worker that is about to take a plain task may accept it in the submitter's stead.
//
// Only the first in Pool.room calls leave and reclaim, and it reclaims before it
// gives up its turn. The zero value holds no task.
type blockedTask struct {
	mu       sync.Mutex // guards the rest
	task     func()
	accepted bool // the task that was left has gone into the queue
}

func (b *blockedTask) leave(task func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.task = task
}

// reclaim takes the task back, and reports whether it was accepted.
func (b *blockedTask) reclaim() (accepted bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	accepted, b.task, b.accepted = b.accepted, nil, false
	return accepted
}

// admit moves the task to q, if there is one and q is open.
func (b *blockedTask) admit(q *fifo.Queue[func()]) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.task == nil || !q.Push(b.task, fifo.WhileOpen) {
		return false
	}
	b.task, b.accepted = nil, true
	return true
}
