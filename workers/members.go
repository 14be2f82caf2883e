package workers

import (
	"sync"
	"sync/atomic"
)

// memberCalls keeps a group's own tasks from all waiting, in Go, for each other's
// slots. The last that would wait leaves its task here instead, as does a caller
// that a member waits for. The zero value is ready.
type memberCalls struct {
	anyDeferred atomic.Bool // written under mu

	mu       sync.Mutex // guards the rest
	waiting  int64
	deferred []func() error // each takes over the slot of a task that finishes
}

// beginWait counts the caller as waiting until endWait, if that leaves one of the
// group's limit of tasks free to finish. If not, it reports false.
func (m *memberCalls) beginWait(limit int64) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.waiting+1 >= limit {
		return false
	}
	m.waiting++
	return true
}

func (m *memberCalls) endWait() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.waiting--
}

func (m *memberCalls) addDeferred(task func() error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.deferred = append(m.deferred, task)
	m.anyDeferred.Store(true)
}

// takeDeferred removes the oldest deferred task, or returns nil.
func (m *memberCalls) takeDeferred() func() error {
	if !m.anyDeferred.Load() {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.deferred) == 0 {
		return nil
	}
	task := m.deferred[0]
	m.deferred[0] = nil
	if m.deferred = m.deferred[1:]; len(m.deferred) == 0 {
		m.deferred = nil
		m.anyDeferred.Store(false)
	}
	return task
}
