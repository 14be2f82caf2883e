// Package fifo is an unbounded first-in, first-out queue for any number of
// producers and consumers.
//
// Every value gets a position, and positions only grow. The invariant is that
// head <= tail, that each position below tail was claimed by exactly one
// producer, and each below head by exactly one consumer. Those two alone touch
// the position's slot, and the slot's state settles whether the value passes
// between them. Neither ever waits for the other.
//
// Slots come in segments. Push and Pop are lock-free within a segment; stepping
// to the next one takes a short lock. Spent segments are reused, and all but
// two of them are held weakly, so a collection frees what a backlog took.
package fifo

import (
	"sync"
	"sync/atomic"
	"weak"
)

// A Queue holds values of type T. Call [Queue.Init] before any other method,
// and do not copy it afterwards. A Push happens before the Pop of its value.
type Queue[T any] struct {
	_    pad
	tail end[T] // advanced by producers
	_    pad
	head end[T] // advanced by consumers
	_    pad

	mu      sync.Mutex               // guards the rest, and every write of an end's seg
	cooling *segment[T]              // the latest that head left; a slow caller may still be in it
	spare   *segment[T]              // spent, and the next to be reused
	surplus weak.Pointer[segment[T]] // more spent ones, linked by below
}

// pad keeps its neighbours off one pair of cache lines.
type pad [128]byte

// An end is the next position to claim, and where to find it.
//
// Read pos before seg. If seg covers pos and the claim of pos then succeeds,
// seg is still that position's segment: it cannot be reused until the position
// is spent, and its next life covers only later positions.
type end[T any] struct {
	pos atomic.Uint64
	seg atomic.Pointer[segment[T]]
}

// Init makes q an empty queue.
func (q *Queue[T]) Init() {
	s := new(segment[T])
	q.head.seg.Store(s)
	q.tail.seg.Store(s)
}

// Push adds v at the back.
func (q *Queue[T]) Push(v T) {
	for {
		pos := q.tail.pos.Load()
		s := q.tail.seg.Load().at(pos)
		if s == nil {
			q.extend(pos)
			continue
		}
		if !q.tail.pos.CompareAndSwap(pos, pos+1) {
			continue
		}
		s.value = v
		if s.settle(pos, full) {
			return
		}
		s.spend(pos) // the consumer came first and went on; take a new position
	}
}

// Pop removes the value at the front, or reports that there is none. The queue
// keeps no reference to it.
func (q *Queue[T]) Pop() (v T, ok bool) {
	for {
		pos := q.head.pos.Load()
		s := q.head.seg.Load().at(pos)
		// A full slot saves reading tail, whose cache line the producers own.
		ready := s != nil && s.state.Load() == mark(pos, full)
		if !ready && q.tail.pos.Load() <= pos {
			return v, false
		}
		if s == nil {
			q.retire(pos)
			continue
		}
		if !q.head.pos.CompareAndSwap(pos, pos+1) {
			continue
		}
		if ready || !s.settle(pos, skipped) {
			v = s.value
			s.spend(pos)
			return v, true
		}
	}
}

// Pending reports whether there may be a value to pop. If not, every Push that
// returned before the call has had its value claimed by a Pop.
func (q *Queue[T]) Pending() bool {
	pos := q.head.pos.Load()
	if s := q.head.seg.Load().at(pos); s != nil && s.state.Load() == mark(pos, full) {
		return true
	}
	return q.tail.pos.Load() > pos
}
