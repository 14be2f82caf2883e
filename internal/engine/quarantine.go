package engine

import (
	"sync"

	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/race"
)

// In a checked store, a value waits for this many further Gets and Puts before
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
	head, tail *heldItem[T]
	n          int // apart from parts
	bytes      int64
	calls      uint64 // Gets and Puts so far
}

type heldItem[T any] struct {
	Item[T]
	bin  *Bin[T]
	due  uint64 // the call at which it leaves
	age  int
	next *heldItem[T]
}

//go:norace
func (q *quarantine[T]) add(b *Bin[T], it Item[T]) {
	q.mu.Lock()
	held := &heldItem[T]{Item: it, bin: b, due: q.calls + holdCalls}
	if q.head == nil {
		q.head = held
	} else {
		q.tail.next = held
	}
	q.tail = held
	if q.bytes += int64(it.Size); !b.Parts {
		q.n++
	}
	q.mu.Unlock()
}

// remove takes the oldest value. The caller holds q.mu.
//
//go:norace
func (q *quarantine[T]) remove() *heldItem[T] {
	held := q.head
	if q.head = held.next; q.head == nil {
		q.tail = nil
	}
	if q.bytes -= int64(held.Size); !held.bin.Parts {
		q.n--
	}
	return held
}

//go:norace
func (q *quarantine[T]) size() (n int, bytes int64) {
	if q != nil {
		q.mu.Lock()
		n, bytes = q.n, q.bytes
		q.mu.Unlock()
	}
	return n, bytes
}

// advanceQuarantine counts a call and moves the values that are due to their bins.
// It panics if one of them has been written to.
//
//go:norace
func (s *Store[T]) advanceQuarantine() {
	q := s.quarantine
	if !check.Enabled || q == nil {
		return
	}
	most := int64(holdBytes)
	if s.budget != nil {
		most = min(most, s.budget.max/2)
	}
	var damaged *heldItem[T]
	race.Disable()
	q.mu.Lock()
	q.calls++
	for q.head != nil && (q.head.due <= q.calls || q.bytes > most) {
		held := q.remove()
		if held.Ticket.Damaged() {
			damaged = held
			s.discard(held)
			break
		}
		p := s.enter(held.bin)
		p.addShared(held.Item, s.uniformSize, held.Size)
		held.bin.leave(p)
	}
	q.mu.Unlock()
	race.Enable()
	if damaged != nil {
		damaged.Ticket.End() // panics
	}
}

// expireQuarantine is expire for the values that are held back.
//
//go:norace
func (s *Store[T]) expireQuarantine(maxAge int) (left bool) {
	q := s.quarantine
	if q == nil {
		return false
	}
	q.mu.Lock()
	for held := q.head; held != nil; held = held.next {
		held.age++
	}
	for q.head != nil && q.head.age > maxAge {
		s.discard(q.remove())
	}
	left = q.head != nil
	q.mu.Unlock()
	return left
}

//go:norace
func (s *Store[T]) discard(held *heldItem[T]) {
	s.budget.give(held.Size)
	s.Count(held.bin, expired)
}
