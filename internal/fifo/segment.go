package fifo

import (
	"sync/atomic"
	"weak"
)

// segmentSlots makes a segment of three-word values fill a 2 KiB allocation.
const segmentSlots = 62

// A segment holds the slots of consecutive positions.
type segment[T any] struct {
	base atomic.Uint64 // position of slots[0]; written under Queue.mu, as it is linked

	// Guarded by Queue.mu.
	next  *segment[T]              // the one that follows in the queue
	below weak.Pointer[segment[T]] // the one that follows in Queue.surplus
	self  weak.Pointer[segment[T]] // zero until first needed

	slots [segmentSlots]slot[T]
}

// A slot passes one value from a position's producer to its consumer.
type slot[T any] struct {
	// state is a mark. One from an earlier position means "empty", so a reused
	// segment needs no reset.
	state atomic.Uint64
	value T // the producer's, and the consumer's once the state is full
}

// A slot goes from empty to full or skipped, and from either to spent.
const (
	empty   = iota
	full    // the producer came first, and left the value
	skipped // the consumer came first, and will not be back
	spent   // both are done with the slot
)

func mark(pos, stage uint64) uint64 { return pos<<2 | stage }

// settle moves an empty slot to the given stage. Of a position's producer and
// consumer, it succeeds for the first that calls it.
func (s *slot[T]) settle(pos, stage uint64) bool {
	old := s.state.Load()
	return old <= mark(pos, empty) && s.state.CompareAndSwap(old, mark(pos, stage))
}

// spend is the last touch of the slot for this position.
func (s *slot[T]) spend(pos uint64) {
	var zero T
	s.value = zero
	s.state.Store(mark(pos, spent))
}

// at returns the slot of pos, or nil if s does not cover it.
func (s *segment[T]) at(pos uint64) *slot[T] {
	if i := pos - s.base.Load(); i < segmentSlots {
		return &s.slots[i]
	}
	return nil
}

func (s *segment[T]) allSpent() bool {
	base := s.base.Load()
	for i := range s.slots {
		if s.slots[i].state.Load() != mark(base+uint64(i), spent) {
			return false
		}
	}
	return true
}

// extend links a segment that starts at pos, unless another producer has.
func (q *Queue[T]) extend(pos uint64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	last := q.tail.seg.Load()
	if last.base.Load()+segmentSlots != pos {
		return
	}
	s := q.spare
	if s != nil {
		q.spare = nil
	} else if s = q.surplus.Value(); s != nil {
		q.surplus = s.below
	} else {
		s = new(segment[T])
	}
	s.base.Store(pos)
	last.next = s
	q.tail.seg.Store(s)
}

// retire moves head to the segment that starts at pos, unless another consumer
// has. The caller saw tail beyond pos, so that segment exists.
func (q *Queue[T]) retire(pos uint64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	left := q.head.seg.Load()
	if left.base.Load()+segmentSlots != pos {
		return
	}
	q.head.seg.Store(left.next)
	left.next = nil

	s := q.cooling
	q.cooling = left
	switch {
	case s == nil || !s.allSpent(): // a caller is stalled in it: leave it to the collector
	case q.spare == nil:
		q.spare = s
	default:
		s.below, q.surplus = q.surplus, s.weak()
	}
}

// weak returns a weak pointer to s. Making one is slow, so s keeps it.
func (s *segment[T]) weak() weak.Pointer[segment[T]] {
	if s.self == (weak.Pointer[segment[T]]{}) {
		s.self = weak.Make(s)
	}
	return s.self
}
