package workers

import (
	"sync"

	"github.com/repool/repool/internal/fifo"
)

// A lobby gives the blocked submitters of a pool with no queue their share of
// turns. They wait for a free place, and there is none while nested tasks have a
// backlog. So the first in line leaves its task here while it sleeps, and a
// worker that is about to take a plain task may accept it in the submitter's stead.
//
// Only the first in Pool.room calls leave and reclaim, and it reclaims before it
// gives up its turn. The zero value is an empty lobby.
type lobby struct {
	mu       sync.Mutex // guards the rest
	task     func()
	accepted bool // the task that was left has gone into the queue
}

func (l *lobby) leave(task func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.task = task
}

// reclaim empties the lobby, and reports whether its task was accepted.
func (l *lobby) reclaim() (accepted bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	accepted, l.task, l.accepted = l.accepted, nil, false
	return accepted
}

// admit moves the task to q, if there is one and q is open.
func (l *lobby) admit(q *fifo.Queue[func()]) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.task == nil || !q.Push(l.task, fifo.WhileOpen) {
		return false
	}
	l.task, l.accepted = nil, true
	return true
}
