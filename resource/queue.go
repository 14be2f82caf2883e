package resource

import (
	"sync/atomic"

	"github.com/repool/repool/internal/alarm"
)

// A waiter is one Acquire in line.
type waiter[T any] struct {
	// Guarded by Pool.mu.
	prev, next *waiter[T]
	queued     bool
	ticket     uint64 // rank of arrival, from 1
	since      alarm.Time

	// Whoever takes the waiter out of the queue sets one of these and then calls
	// wake, which passes them to the caller.
	entry  *entry[T]
	err    error
	gaveUp *waitError // the caller's context ended; it fills in the cause

	woken chan struct{} // has room for the one signal
	done  atomic.Value  // the context's Done channel, stored by the caller outside the lock
}

func (w *waiter[T]) wake() { w.woken <- struct{}{} }

// cancelled reports whether the caller's context has ended, whether or not the
// caller has noticed.
func (w *waiter[T]) cancelled() bool {
	done, _ := w.done.Load().(<-chan struct{})
	select {
	case <-done:
		return true
	default:
		return false
	}
}

// maxSpare is the most waiters that a queue keeps for reuse.
const maxSpare = 256

// A queue is the waiters in order of arrival. Any of them leaves in constant
// time. Spare waiters stay with their pool, as their channels belong to its
// synctest bubble.
type queue[T any] struct {
	len        int
	head, tail *waiter[T]
	tickets    uint64
	spare      []*waiter[T]
}

// push adds a waiter at the tail.
func (q *queue[T]) push(now alarm.Time) *waiter[T] {
	var w *waiter[T]
	if last := len(q.spare) - 1; last >= 0 {
		w, q.spare = q.spare[last], q.spare[:last]
	} else {
		w = &waiter[T]{woken: make(chan struct{}, 1)}
	}
	q.tickets++
	w.ticket, w.since, w.queued, w.prev = q.tickets, now, true, q.tail
	if q.tail == nil {
		q.head = w
	} else {
		q.tail.next = w
	}
	q.tail = w
	q.len++
	return w
}

func (q *queue[T]) remove(w *waiter[T]) {
	if w.prev == nil {
		q.head = w.next
	} else {
		w.prev.next = w.next
	}
	if w.next == nil {
		q.tail = w.prev
	} else {
		w.next.prev = w.prev
	}
	w.prev, w.next, w.queued = nil, nil, false
	q.len--
}

// at returns the waiter that has i others ahead of it.
func (q *queue[T]) at(i int) *waiter[T] {
	w := q.head
	for range i {
		w = w.next
	}
	return w
}

// recycle keeps a waiter that was served, once its Acquire has returned.
func (q *queue[T]) recycle(w *waiter[T]) {
	if len(q.spare) < maxSpare {
		w.entry = nil
		w.done.Store((<-chan struct{})(nil))
		q.spare = append(q.spare, w)
	}
}
