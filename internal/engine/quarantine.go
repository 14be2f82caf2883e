package engine

import (
	"sync"

	"github.com/repool/repool/internal/race"
)

// In a checked build, a value waits for this many further Gets and Puts before
// it can be lent again, unless more than this many bytes, or half the budget, are
// waiting. A late write then lands on a value that is being watched, not on its
// next user.
const (
	holdCalls = 64
	holdBytes = 4 << 20
)

// A quarantine is a queue of values that are idle, and paid for, but not yet in
// their bins.
type quarantine[T any] struct {
	mu         sync.Mutex // guards the rest; taken before any other lock
	head, tail *inmate[T]
	n          int
	bytes      int64
	calls      uint64 // Gets and Puts so far
}

type inmate[T any] struct {
	Item[T]
	bin  *Bin[T]
	due  uint64 // the call at which it leaves
	age  int
	next *inmate[T]
}

// hold is keep for a checked build.
//
//go:norace
func (s *Store[T]) hold(b *Bin[T], it Item[T]) {
	if !s.budget.take(it.Size) {
		s.Count(overBudget)
		return
	}
	s.Count(kept)
	q := &s.held
	q.mu.Lock()
	in := &inmate[T]{Item: it, bin: b, due: q.calls + holdCalls}
	if q.head == nil {
		q.head = in
	} else {
		q.tail.next = in
	}
	q.tail = in
	q.n++
	q.bytes += int64(it.Size)
	q.mu.Unlock()
}

// advance counts a call and moves the values that are due to their bins. It
// panics if one of them has been written to.
//
//go:norace
func (s *Store[T]) advance() {
	q, most := &s.held, int64(holdBytes)
	if s.budget.max != 0 {
		most = min(most, s.budget.max/2)
	}
	var damaged *inmate[T]
	race.Disable()
	q.mu.Lock()
	q.calls++
	for q.head != nil && (q.head.due <= q.calls || q.bytes > most) {
		in := q.remove()
		if in.Ticket.Damaged() {
			damaged = in
			s.discard(in)
			break
		}
		l := s.enter(in.bin)
		l.shelveOne(in.Item, s.uniformSize)
		l.leave()
	}
	q.mu.Unlock()
	race.Enable()
	if damaged != nil {
		damaged.Ticket.End() // panics
	}
}

// expireHeld is expire for the quarantine.
//
//go:norace
func (s *Store[T]) expireHeld(maxAge int) (left bool) {
	q := &s.held
	q.mu.Lock()
	for in := q.head; in != nil; in = in.next {
		in.age++
	}
	for q.head != nil && q.head.age > maxAge {
		s.discard(q.remove())
	}
	left = q.head != nil
	q.mu.Unlock()
	return left
}

//go:norace
func (s *Store[T]) discard(in *inmate[T]) {
	s.budget.give(in.Size)
	s.Count(expired)
}

// remove takes the oldest value. The caller holds q.mu.
//
//go:norace
func (q *quarantine[T]) remove() *inmate[T] {
	in := q.head
	if q.head = in.next; q.head == nil {
		q.tail = nil
	}
	q.n--
	q.bytes -= int64(in.Size)
	return in
}

//go:norace
func (q *quarantine[T]) size() (n int, bytes int64) {
	q.mu.Lock()
	n, bytes = q.n, q.bytes
	q.mu.Unlock()
	return n, bytes
}
