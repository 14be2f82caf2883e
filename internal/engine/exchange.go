package engine

import "github.com/repool/repool/internal/check"

// A placement says how to keep a value.
type placement struct {
	weight   int  // the bytes that it may hold, should nobody have asked for it
	stacked  int  // the bytes to reckon with for each value of a private stack that it starts
	slowPath bool // leave the fast path closed, so that the store sees the next Put too
}

// keep finds a place for a value in an entered PerP, and reports whether it did.
// In a checked store it only pays for the value, which the caller then holds back.
//
// Only a value that was asked for opens the fast path. So that cannot fill up with
// values that nobody wants, although it checks nothing.
//
//go:norace
func (s *Store[T]) keep(b *Bin[T], p *PerP[T], it Item[T], how placement) bool {
	asked := b.awaited(p) > 0
	if asked {
		p.largestAsked = max(p.largestAsked, how.weight)
	} else if !s.allowUnasked(max(how.weight, p.largestAsked)) { // either may be the one too many
		p.counts[Dropped]++
		return false
	}
	if asked && !b.Parts && s.keepPrivate(b, p, it, how) {
		return true
	}

	paid := s.budget.take(it.Size)
	if !paid && s.shareStack(p, p) { // which frees the stack's unused credit
		paid = s.budget.take(it.Size)
	}
	if !paid {
		p.counts[overBudget]++
		return false
	}
	if !check.Enabled || s.quarantine == nil {
		p.addShared(it, s.uniformSize, how.stacked)
	}
	p.counts[kept]++
	return true
}

// keepPrivate puts a value in the slot or the private stack of an entered PerP,
// after changing a full stack for an empty one.
//
//go:norace
func (s *Store[T]) keepPrivate(b *Bin[T], p *PerP[T], it Item[T], how placement) bool {
	open := s.fastPathAllowed() && !how.slowPath
	if s.slots {
		if open {
			p.openSlot(s.uniformSize)
		}
		if p.fillSlot(it) {
			return true
		}
	}
	return p.push(it) || open && how.stacked <= s.maxStackedSize && s.emptyStack(b, p, how.stacked) && p.push(it)
}

// take finds a value in the caller's PerP, or in another's shared list.
//
//go:norace
func (s *Store[T]) take(b *Bin[T], countMiss bool) (it Item[T], ok bool) {
	p := s.enter(b)
	if it, ok = p.takeSlot(); !ok {
		it, ok = p.pop()
	}
	look := !ok && !p.skipIdle
	if p.skipIdle = false; look {
		it, ok = s.refill(b, p, p)
	}

	// The others' locks can only be tried: the caller is pinned, and has one.
	all, busy := b.all(), false
	for i := 1; look && !ok && i < len(all); i++ {
		switch other := &all[(p.index+i)%len(all)]; {
		case !other.hasShared.Load():
		case other.mu.TryLock():
			it, ok = s.refill(b, p, other)
			other.mu.Unlock()
		default:
			busy = true
		}
	}
	if !ok && busy {
		b.leave(p)
		if it, ok = s.waitForShared(b); ok {
			return it, true
		}
		p = s.enter(b)
	}
	if !ok && countMiss {
		p.counts[Miss]++
	}
	b.leave(p)
	return it, ok
}

// waitForShared takes a value from any shared list, waiting for its lock.
//
//go:norace
func (s *Store[T]) waitForShared(b *Bin[T]) (it Item[T], ok bool) {
	all := b.all()
	for i := 0; !ok && i < len(all); i++ {
		if p := &all[i]; p.hasShared.Load() {
			p.mu.Lock()
			if it, ok = s.takeOne(p, p); ok {
				b.report(p)
			}
			p.mu.Unlock()
		}
	}
	return it, ok
}

// refill takes a value from the shared list of from, for an entered PerP whose
// private stack is empty. If it can, it makes that value's whole batch the new
// stack. An aged batch stays: it would pass for fresh, and its surplus would never
// expire.
//
//go:norace
func (s *Store[T]) refill(bin *Bin[T], p, from *PerP[T]) (Item[T], bool) {
	b := from.shared
	if b == nil {
		return Item[T]{}, false
	}
	n, bytes := s.stackLimits(p)
	held := s.held(b)
	switch {
	case b.age > 0 || bin.Parts || !s.fastPathAllowed() || p.measuring.on() || held > int64(s.busyStackBytes):
		return s.takeOne(p, from)
	case b.n > n || held > int64(bytes): // a busy P's; this one may yet prove as busy
		p.exchanges = min(p.exchanges+1, busyExchanges)
		return s.takeOne(p, from)
	}
	s.shareStack(p, p)
	want := bytes
	if s.budget != nil {
		want = max(b.bytes(), int(p.wantedCredit))
	}
	credit, ok := s.budget.advance(b.bytes(), b.bytes(), want)
	if !ok {
		return s.takeOne(p, from)
	}
	s.installStack(bin, p, from.removeBatch(&from.shared), cellsFor(n, bytes, int(held)/b.n), credit)
	if from != p && p.spare != nil {
		from.recycle(p.emptyBatch(0, s.uniformSize)) // a P that only puts would otherwise allocate batches
	}
	return p.pop()
}

// held returns the bytes that a shared batch is thought to hold.
//
//go:norace
func (s *Store[T]) held(b *batch[T]) int64 {
	if s.uniformSize > 0 {
		return int64(b.n) * int64(max(b.valueSize, s.uniformSize))
	}
	return int64(b.bytes())
}

// takeOne takes a value from the shared list of from, and counts a hit for p. Both
// are locked.
//
//go:norace
func (s *Store[T]) takeOne(p, from *PerP[T]) (it Item[T], ok bool) {
	if from.shared == nil {
		return it, false
	}
	it = from.removeShared()
	s.budget.give(it.Size)
	p.counts[hit]++
	return it, true
}

// fastPathAllowed reports whether slots and private stacks may be opened now.
//
//go:norace
func (s *Store[T]) fastPathAllowed() bool { return privateStacks && s.awake.Load() }
