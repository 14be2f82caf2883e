package resource

import (
	"sync/atomic"

	"github.com/repool/repool/internal/alarm"
	"github.com/repool/repool/internal/linked"
)

// A waiter is one Acquire in line.
type waiter[T any] struct {
	// Guarded by Pool.mu.
	link      linked.Link[waiter[T]]
	ticket    uint64 // rank of arrival, from 1
	since     alarm.Time
	uncounted alarm.Time // since when its wait is missing from the totals

	// Whoever takes the waiter out of the queue sets one of these and then calls
	// wake, which passes them to the caller.
	entry  *entry[T]
	err    error
	gaveUp *waitError // the caller's context ended; it fills in the cause

	woken chan struct{} // has room for the one signal

	// Of the caller's context, stored by the caller outside the lock.
	done     atomic.Value // its Done channel
	deadline atomic.Int64 // an alarm.Time, or 0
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
	linked.List[waiter[T]]
	tickets uint64
	spare   []*waiter[T]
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
	w.ticket, w.since, w.uncounted = q.tickets, now, now
	q.PushBack(w, &w.link)
	return w
}

// restore puts back a waiter that was served in vain, where its ticket ranks it.
func (q *queue[T]) restore(w *waiter[T], now alarm.Time) {
	w.entry, w.uncounted = nil, now
	for next := q.Front(); next != nil; next = next.link.Next() {
		if next.ticket > w.ticket {
			q.Insert(w, &w.link, &next.link)
			return
		}
	}
	q.PushBack(w, &w.link)
}

// at returns the waiter that has i others ahead of it, or nil.
func (q *queue[T]) at(i int) *waiter[T] {
	if i >= q.Len() {
		return nil
	}
	w := q.Front()
	for range i {
		w = w.link.Next()
	}
	return w
}

// recycle keeps a waiter that was served, once its Acquire has returned.
func (q *queue[T]) recycle(w *waiter[T]) {
	if len(q.spare) < maxSpare {
		w.entry = nil
		w.done.Store((<-chan struct{})(nil))
		w.deadline.Store(0)
		q.spare = append(q.spare, w)
	}
}
