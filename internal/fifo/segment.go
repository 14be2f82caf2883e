package fifo

import (
	"sync/atomic"
	"unsafe"
	"weak"
)

// segmentBytes is the size of a segment's slots: 2 KiB, less the allocator's
// header. A slot takes at least 8 bytes, so there are at most 255.
const segmentBytes = 2040

// A segment holds the slots of consecutive positions.
type segment[T any] struct {
	slots []slot[T]    // fixed
	base  atomic.Int64 // position of slots[0]; written under Queue.mu, as it is linked

	// holds counts the slots that are not known to be spent, and one more until
	// head has left. Whoever takes it to zero recycles the segment.
	holds atomic.Int64

	// Guarded by Queue.mu.
	next  *segment[T]              // the one that follows in the queue
	below weak.Pointer[segment[T]] // the one that follows in Queue.surplus
	self  weak.Pointer[segment[T]] // kept once made, since making one is slow
}

// A slot passes one value from a position's producer to its consumer. It is
// spent once the later of the two has called take.
type slot[T any] struct {
	// state is a mark. One from an earlier position means "empty", so a reused
	// segment needs no reset.
	state atomic.Int64
	value T // the producer's, and the consumer's once the state is full
}

// The stages of a slot.
const (
	empty   = iota
	full    // the producer came first, and left the value
	skipped // the consumer came first, and will not be back
)

func mark(pos, stage int64) int64 { return pos<<2 | stage }

// settle moves an empty slot to the given stage. Of a position's producer and
// consumer, it succeeds for the first that calls it.
func (s *slot[T]) settle(pos, stage int64) bool {
	old := s.state.Load()
	return old <= mark(pos, empty) && s.state.CompareAndSwap(old, mark(pos, stage))
}

func (s *slot[T]) take() T {
	var zero T
	v := s.value
	s.value = zero
	return v
}

// at returns the slot of pos, or nil if s does not cover it.
func (s *segment[T]) at(pos int64) *slot[T] {
	if i := uint64(pos - s.base.Load()); i < uint64(len(s.slots)) {
		return &s.slots[i]
	}
	return nil
}

// limit returns the first position after s.
func (s *segment[T]) limit() int64 { return s.base.Load() + int64(len(s.slots)) }

// extend links a segment that starts at pos, unless another producer has.
func (q *Queue[T]) extend(pos int64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	last := q.tail.seg.Load()
	if last.limit() != pos {
		return
	}
	s := q.spare
	if s != nil {
		q.spare = nil
	} else if s = q.surplus.Value(); s != nil {
		q.surplus = s.below
	} else {
		s = &segment[T]{slots: make([]slot[T], max(1, segmentBytes/unsafe.Sizeof(slot[T]{})))}
	}
	s.holds.Store(int64(len(s.slots)) + 1)
	s.base.Store(pos)
	last.next = s
	q.tail.seg.Store(s)
}

// retire moves head to the segment that starts at pos, unless another consumer
// has. The caller saw tail beyond pos, so that segment exists.
func (q *Queue[T]) retire(pos int64) {
	q.mu.Lock()
	left := q.head.seg.Load()
	if left.limit() != pos {
		q.mu.Unlock()
		return
	}
	q.doneBefore.Store(q.doneAndPops()) // no claim can change it before the next line
	q.head.seg.Store(left.next)
	left.next = nil
	q.mu.Unlock()
	q.release(left, 1) // takes Init's empty segment below zero, so it is dropped
}

// release gives up n holds on s.
func (q *Queue[T]) release(s *segment[T], n int) {
	if s.holds.Add(int64(-n)) != 0 {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.spare == nil {
		q.spare = s
		return
	}
	if s.self == (weak.Pointer[segment[T]]{}) {
		s.self = weak.Make(s)
	}
	s.below, q.surplus = q.surplus, s.self
}
