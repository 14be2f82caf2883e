package engine

// Many pools belong to something that lives for one message. Giving such a pool a
// PerP for each P would cost more than it ever saves. So a store with one bin
// begins young: it keeps one value, under Store.mu. It gets its PerPs when it has to
// keep a second, has had youngCalls, or has lived to see a sweep.
const youngCalls = 32

// young is the state of a young store. Store.mu guards it.
type young[T any] struct {
	item                      Item[T]
	bin                       *Bin[T] // nil before the first call
	full                      bool
	calls, hits, misses, puts uint8
}

// lockYoung reports whether the store is young, and if so, returns with s.mu held.
//
//go:norace
func (s *Store[T]) lockYoung(b *Bin[T]) bool {
	if !s.beginsYoung || b.Has(0) {
		return false
	}
	s.mu.Lock()
	if b.Has(0) || s.young.calls == youngCalls {
		s.mu.Unlock()
		return false
	}
	s.young.bin = b
	s.young.calls++
	return true
}

// getYoung is Get in a young store. done is false if it is not one.
//
//go:norace
func (s *Store[T]) getYoung(b *Bin[T]) (it Item[T], ok, done bool) {
	if !s.lockYoung(b) {
		return it, false, false
	}
	y := &s.young
	if it, ok = y.item, y.full; ok {
		y.item, y.full = Item[T]{}, false
		y.hits++
	} else {
		y.misses++
	}
	s.mu.Unlock()
	return it, ok, true
}

// putYoung keeps a value that was asked for, if the store is young and has none.
//
//go:norace
func (s *Store[T]) putYoung(b *Bin[T], it Item[T]) (done bool) {
	if !s.lockYoung(b) {
		return false
	}
	y := &s.young
	if done = !y.full && y.puts < y.hits+y.misses; done {
		y.item, y.full = it, true
		y.puts++
	}
	s.mu.Unlock()
	if done && !s.awake.Load() {
		s.upkeep.Wake()
	}
	return done
}

// endYouth gives a young store its PerPs, so that the caller need know nothing of
// youth. The caller holds s.mu.
//
//go:norace
func (s *Store[T]) endYouth() {
	if b := s.young.bin; b != nil {
		s.growLocked(b, 0)
	}
}

// inherit moves what a young store has to the first of its PerPs, which nobody
// else can reach yet. The caller holds s.mu.
//
//go:norace
func (s *Store[T]) inherit(b *Bin[T], p *PerP[T]) {
	y := s.young
	s.young = young[T]{}
	p.counts[hit], p.counts[Miss], p.counts[kept] = uint64(y.hits), uint64(y.misses), uint64(y.puts)
	if y.full {
		p.addShared(y.item, s.uniformSize, y.item.Size)
	}
	b.report(p)
}
