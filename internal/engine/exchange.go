package engine

import "github.com/repool/repool/internal/race"

// keep puts a value in the caller's hand, after changing it for an empty one if
// need be. A value that no hand may hold goes on the shelf.
//
//go:norace
func (s *Store[T]) keep(b *Bin[T], it Item[T]) {
	l := s.enter(b)
	switch {
	case l.push(it):
	case s.fitsHand(it.Size) && s.freshHand(l, it.Size):
		l.push(it)
	case s.budget.take(it.Size) || s.stow(l) && s.budget.take(it.Size):
		l.shelveOne(it)
		l.counts[kept]++
	default:
		l.counts[overBudget]++
	}
	l.leave()
}

// take finds a value in the caller's hand, on its shelf or on another P's.
//
//go:norace
func (s *Store[T]) take(b *Bin[T]) (it Item[T], ok bool) {
	if b.locals.Load() == nil {
		return it, false
	}
	l := s.enter(b)
	if it, ok = l.pop(); !ok {
		it, ok = s.refill(l, l)
	}
	if ok {
		l.leave()
		return it, true
	}

	// The others' locks can only be tried: the caller is pinned, and has one.
	locals, busy := b.all(), false
	for i := 1; !ok && i < len(locals); i++ {
		switch other := locals[(l.index+i)%len(locals)]; {
		case !other.stocked.Load():
		case other.mu.TryLock():
			it, ok = s.refill(l, other)
			other.mu.Unlock()
		default:
			busy = true
		}
	}
	l.leave()

	for i := 0; busy && !ok && i < len(locals); i++ {
		if other := locals[i]; other.stocked.Load() {
			other.mu.Lock()
			it, ok = s.takeOne(other)
			other.mu.Unlock()
		}
	}
	return it, ok
}

// refill takes a value from the shelf of from, for an entered local whose hand
// is empty. If it can, it makes that value's whole batch the new hand. An aged
// batch stays: it would pass for fresh, and its surplus would never expire.
//
//go:norace
func (s *Store[T]) refill(l, from *Local[T]) (Item[T], bool) {
	b := from.shelf
	if b == nil || b.age > 0 || !s.fitsHand(b.bytes) {
		return s.takeOne(from)
	}
	s.stow(l)
	credit, ok := s.budget.advance(b.bytes, b.bytes, s.handBytes)
	if !ok {
		return s.takeOne(from)
	}
	s.deal(l, from.unshelve(&from.shelf), credit)
	if from != l && l.spare != nil {
		from.recycle(l.empty()) // a P that only puts would otherwise allocate batches
	}
	return l.pop()
}

// takeOne takes a value from the shelf of a locked local.
//
//go:norace
func (s *Store[T]) takeOne(l *Local[T]) (it Item[T], ok bool) {
	if l.shelf == nil {
		return it, false
	}
	it = l.unshelveOne()
	s.budget.give(it.Size)
	l.counts[hit]++
	return it, true
}

//go:norace
func (s *Store[T]) fitsHand(bytes int) bool {
	return hands && bytes <= s.handBytes && s.awake.Load()
}

// freshHand gives an entered local an empty hand with room for need bytes.
//
//go:norace
func (s *Store[T]) freshHand(l *Local[T], need int) bool {
	s.stow(l)
	credit, ok := s.budget.advance(0, need, s.handBytes)
	if ok {
		s.deal(l, l.empty(), credit)
	}
	return ok
}

// deal makes b the hand of an entered local that has none.
//
//go:norace
func (s *Store[T]) deal(l *Local[T], b *batch[T], credit int) {
	l.n, l.room, l.credit = b.n, credit-b.bytes, credit
	l.hand.Store(b)
	for reach := &s.keeper.Reach; ; {
		if old := reach.Load(); int(old) > l.index || reach.CompareAndSwap(old, int32(l.index+1)) {
			return
		}
	}
}

// stow moves an entered local's hand, parked or not, to its shelf, and reports
// whether there was one.
//
//go:norace
func (s *Store[T]) stow(l *Local[T]) bool {
	l.park()
	b := l.parked
	if b == nil {
		l.counts[expired] += uint64(l.n)
		l.n = 0
		return false
	}
	b.n, b.bytes = l.n, l.credit-l.room
	s.budget.settle(l.credit, b.bytes)
	l.parked, l.n, l.room, l.credit = nil, 0, 0, 0
	if b.n > 0 {
		l.shelve(b)
	} else {
		l.recycle(b)
	}
	return true
}

// park takes the hand of a locked local out of its P's reach.
//
//go:norace
func (l *Local[T]) park() {
	if b := l.hand.Load(); b != nil {
		l.parked = b
		l.hand.Store(nil)
	}
}

// push is Push for an entered local.
//
//go:norace
func (l *Local[T]) push(it Item[T]) bool {
	ok := l.Push(it.Value, it.Size)
	if race.Enabled && ok {
		given(&l.hand.Load().items[l.n-1])
	}
	return ok
}

// pop is Pop for an entered local.
//
//go:norace
func (l *Local[T]) pop() (Item[T], bool) {
	it, ok := l.Pop()
	if race.Enabled && ok {
		taken(&l.hand.Load().items[l.n])
	}
	return it, ok
}
