package engine

import (
	"sync/atomic"
)

// A hand starts small, since other Ps cannot use what it holds. A P that keeps
// changing hands is moving values in bulk, and pays for a lock each time; after
// busyExchanges of them its hands are busyFactor times as large, until the next
// sweep. By then it has moved so many values that one hand's worth is under 1%.
const (
	handLen       = 32
	busyFactor    = 8
	busyExchanges = 1024
)

// handLimits returns the most values and bytes in a locked local's next hand.
//
//go:norace
func (s *Store[T]) handLimits(l *Local[T]) (n, bytes int) {
	if l.exchanges < busyExchanges {
		return handLen, s.handBytes
	}
	return busyFactor * handLen, s.busyHandBytes
}

// cellsFor returns how many cells to give a hand with those limits, for values of
// the given size. A long batch that stayed mostly empty would waste memory.
func cellsFor(n, bytes, size int) int {
	if size > 2*bytes/n {
		return handLen
	}
	return n
}

// freshHand gives an entered local an empty hand with room for size bytes, and
// reports whether the budget allowed it.
//
//go:norace
func (s *Store[T]) freshHand(l *Local[T], size int) bool {
	s.stow(l)
	n, bytes := s.handLimits(l)
	want := bytes
	if s.budget.max != 0 {
		// All bins share the credit, so a hand gets more only as it proves too small.
		want = min(bytes, 2*max(size, l.appetite))
	}
	credit, ok := s.budget.advance(0, size, want)
	if ok {
		n = cellsFor(n, bytes, size)
		s.deal(l, l.empty(n, s.uniformSize), n, credit)
		l.appetite = want
	}
	return ok
}

// deal makes b the hand of an entered local that has none. It may grow to n
// values and credit bytes.
//
//go:norace
func (s *Store[T]) deal(l *Local[T], b *batch[T], n, credit int) {
	switch {
	case b.capacity() < n:
		n = 0 // let the next Put change it for one of the right size
	case s.uniformSize > 0:
		n = min(n, credit/s.uniformSize)
	}
	l.dealt, l.hand, l.limit, l.credit = b, Hand(&b.cells[0]), uintptr(n), credit
	l.in.add(counter(b.n))
	l.counts[dealtIn] += uint64(b.n)
	l.exchanges = min(l.exchanges+1, busyExchanges)
}

// stow moves an entered local's hand, parked or not, to its shelf, and reports
// whether there was one.
//
//go:norace
func (s *Store[T]) stow(l *Local[T]) bool {
	b, n := l.dealt, l.inHand()
	l.dealt, l.hand = nil, nil
	if n > 0 {
		l.out.add(counter(n))
		l.counts[movedOut] += uint64(n)
	}
	if b == nil {
		l.counts[expired] += uint64(n)
		return false
	}
	b.n = n
	s.budget.settle(l.credit, b.bytes())
	if n > 0 {
		l.shelve(b)
	} else {
		l.recycle(b)
	}
	return true
}

// park takes the hand of a locked local out of its P's reach.
//
//go:norace
func (l *Local[T]) park() { atomic.StorePointer(&l.hand, nil) }

// push adds a value to the hand of an entered local, if it fits.
//
//go:norace
func (l *Local[T]) push(it Item[T]) bool {
	if l.hand == nil || !l.CanPush(l.hand, it.Size) {
		return false
	}
	l.dealt.given(l.inHand())
	l.Push(l.hand, it.Value, it.Size)
	return true
}

// pop takes a value from the hand of an entered local, if it has one.
//
//go:norace
func (l *Local[T]) pop() (it Item[T], ok bool) {
	if l.hand == nil || !l.CanPop() {
		return it, false
	}
	it.Value, it.Size = l.Pop(l.hand)
	l.dealt.taken(l.inHand())
	return it, true
}
