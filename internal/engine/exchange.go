package engine

// keep puts a value in the caller's hand, after changing it for an empty one if
// need be. A value that no hand may hold goes on the shelf.
//
//go:norace
func (s *Store[T]) keep(b *Bin[T], it Item[T]) {
	l := s.enter(b)
	done := l.push(it)
	if !done && it.Size <= s.maxHandSize && s.dealing() {
		done = s.freshHand(l, it.Size) && l.push(it)
	}
	if !done {
		s.keepOnShelf(l, it)
	}
	l.leave()
}

//go:norace
func (s *Store[T]) keepOnShelf(l *Local[T], it Item[T]) {
	paid := s.budget.take(it.Size)
	if !paid && s.stow(l) { // which frees the hand's unused credit
		paid = s.budget.take(it.Size)
	}
	if !paid {
		l.counts[overBudget]++
		return
	}
	l.shelveOne(it, s.uniformSize)
	l.counts[kept]++
}

// take finds a value in the caller's hand, on its shelf or on another P's.
//
//go:norace
func (s *Store[T]) take(b *Bin[T]) (it Item[T], ok bool) {
	l := s.enter(b)
	if it, ok = l.takeSlot(); !ok {
		it, ok = l.pop()
	}
	if !ok {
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
	if b == nil {
		return Item[T]{}, false
	}
	n, bytes := s.handLimits(l)
	switch {
	case b.age > 0 || !s.dealing() || b.bytes() > s.busyHandBytes:
		return s.takeOne(from)
	case b.n > n || b.bytes() > bytes: // a busy P's; this one may yet prove as busy
		l.exchanges = min(l.exchanges+1, busyExchanges)
		return s.takeOne(from)
	}
	s.stow(l)
	want := bytes
	if s.budget.max != 0 {
		want = max(b.bytes(), l.appetite)
	}
	credit, ok := s.budget.advance(b.bytes(), b.bytes(), want)
	if !ok {
		return s.takeOne(from)
	}
	s.deal(l, from.unshelve(&from.shelf), cellsFor(n, bytes, b.bytes()/b.n), credit)
	if from != l && l.spare != nil {
		from.recycle(l.empty(0, s.uniformSize)) // a P that only puts would otherwise allocate batches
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

// dealing reports whether hands may be dealt now.
//
//go:norace
func (s *Store[T]) dealing() bool { return hands && s.awake.Load() }
