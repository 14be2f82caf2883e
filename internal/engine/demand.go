package engine

import (
	"sync/atomic"

	"github.com/repool/repool/internal/race"
)

// A bin awaits one Put for each of its Gets. Any other value is unasked: it
// was made elsewhere, or grew out of another bin. A store keeps those only within
// an allowance, which is enough to fill a pool in advance. Each sweep renews a part
// of it, so unasked values add up to 12 MiB at most before the first ones expire.
const (
	unaskedAllowance = 8 << 20
	unaskedRenewal   = 2 << 20
	leastWeight      = 64 // a value's cell is not free
)

// demand is the Puts that a bin awaits.
type demand struct {
	// lent is Gets less Puts, never below 0. Each P reports its part when it takes
	// the slow path, so the figure is off by at most one private stack for each P.
	lent atomic.Int64

	lastCall atomic.Uint32 // of Repeats

	gets [lifespan + 1]uint64 // the bin's Gets at its last sweeps, oldest first; guarded by Store.mu
}

// unreported returns what a locked PerP has to add to its bin's demand.
//
//go:norace
func (p *PerP[T]) unreported() int64 {
	return int64(p.counts.gets()-p.counts.puts()) - p.reportedLent
}

// awaited returns the Puts that the bin is owed, as an entered PerP sees it.
//
//go:norace
func (b *Bin[T]) awaited(p *PerP[T]) int64 { return b.state.demand.lent.Load() + p.unreported() }

// report adds a locked PerP's Gets and Puts to the bin's demand.
//
//go:norace
func (b *Bin[T]) report(p *PerP[T]) {
	n := p.unreported()
	p.reportedLent += n
	for lent := &b.state.demand.lent; n != 0; {
		if old := lent.Load(); old == 0 && n < 0 || lent.CompareAndSwap(old, max(old+n, 0)) {
			return
		}
	}
}

// Lent returns about how many of the bin's values are in use.
//
//go:norace
func (b *Bin[T]) Lent() (n int64) {
	race.Disable()
	if b.Has(0) {
		n = b.state.demand.lent.Load()
	}
	race.Enable()
	return n
}

// age is told the bin's Gets so far, and the bytes that a sweep has found unused. A
// value may be in use for any time, so a bin goes on awaiting it. But if much has come
// that nobody used, old Gets were evidently never to be put, and it forgets them. It
// is called with all of the bin's PerPs locked.
//
//go:norace
func (d *demand) age(gets uint64, unused int64) {
	if unused > unaskedAllowance {
		d.lent.Store(min(d.lent.Load(), int64(gets-d.gets[0])))
	}
	for i := range lifespan {
		d.gets[i] = d.gets[i+1]
	}
	d.gets[lifespan] = gets
}

// Repeats reports whether it has been called for b before, within an IdleTimeout.
//
//go:norace
func (s *Store[T]) Repeats(b *Bin[T]) bool {
	race.Disable()
	if !b.Has(0) {
		s.grow(b, 0)
	}
	now := s.sweeps.Load() + lifespan + 1 // so that 0 is long ago
	repeats := now-b.state.demand.lastCall.Swap(now) <= lifespan
	race.Enable()
	return repeats
}

// allowUnasked reports whether to keep an unasked value of the given size. With a
// budget, the user has said how much is welcome.
//
//go:norace
func (s *Store[T]) allowUnasked(size int) bool {
	if s.budget != nil {
		return true
	}
	for {
		old, weight := s.unasked.Load(), int64(max(size, leastWeight))
		if weight > unaskedAllowance-old {
			return false
		}
		if s.unasked.CompareAndSwap(old, old+weight) {
			return true
		}
	}
}

// renewAllowance gives back up to n bytes of the allowance for unasked values.
//
//go:norace
func (s *Store[T]) renewAllowance(n int64) { withdraw(&s.unasked, 0, int(n)) }
