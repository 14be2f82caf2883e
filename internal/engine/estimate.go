package engine

import (
	"sync/atomic"

	"github.com/repool/repool/internal/race"
)

// A pool may not be told the size of values that can grow. It estimates their size
// on the slow path, and the store keeps each P there for measuredPuts after each
// sweep, and for longer while it finds something to drop.
//
// Some storage cannot be seen at all, such as a map's. A store that has met any
// replaces its values once an IdleTimeout, those that have been used enough for that
// to cost only one of their Gets in getsPerReplacement.
const (
	measuredPuts       = 4096
	measuredPutsOnDrop = 1 << 16
	getsPerReplacement = 32
	hiddenWeight       = 128 << 10 // assumed of an unasked value with storage that cannot be seen
)

// An Estimate is what a value is seen to hold.
type Estimate struct {
	Size   int
	Hidden bool // it may hold any amount more
	Use    Use
}

// measuring is one P's count of the Puts that it has estimated.
type measuring struct {
	sweep uint32 // the store's sweeps, plus one, when left was last renewed
	left  uint32
	puts  uint32
}

//go:norace
func (m *measuring) on() bool { return m.left > 0 }

// turnover is the state of a store's replacement of values that it cannot see.
type turnover struct {
	toReplace atomic.Int64 // Puts to drop
	metHidden atomic.Bool  // since the last turnover

	// Only sweeps use these, one at a time.
	gets  uint64 // the store's Gets at the last turnover
	sweep uint32 // and its sweeps
}

// PutEstimated is the slow path of Put in a store with a UniformSize and one bin,
// whose values hold more than that.
//
//go:norace
func (s *Store[T]) PutEstimated(b *Bin[T], it Item[T], e Estimate) {
	if s.putYoung(b, it) {
		return
	}
	race.Disable()
	p := s.enter(b)
	m, t := &p.measuring, &b.state.turnover
	if sweep := s.sweeps.Load() + 1; m.sweep != sweep {
		m.sweep, m.left = sweep, max(m.left, measuredPuts)
	}
	how := placement{weight: e.Size, stacked: e.Size, slowPath: m.on()}
	if e.Hidden {
		how.weight = max(e.Size, hiddenWeight)
		if !t.metHidden.Load() {
			t.metHidden.Store(true)
		}
	}

	drop := e.Hidden && t.toReplace.Load() > 0 && t.toReplace.Add(-1) >= 0
	if m.on() {
		drop = drop || e.Size > s.smallSize && s.judge(b, p, m.puts, e.Size, e.Use)
		m.left--
		m.puts++
	}
	if !drop {
		s.finishPut(b, p, it, how)
		return
	}
	if m.on() {
		m.left = measuredPutsOnDrop
	}
	p.counts[Dropped]++
	b.leave(p)
	race.Enable()
}

// turnOver replaces, at a sweep, the values that may hold hidden storage.
//
// A shared list that keeps running out has only busy values, and all of them go. One
// that does not holds a reserve for bursts, which waits until it has served as many.
// Values in use cannot be told from their replacements, so a few times their number
// are dropped at Put.
//
//go:norace
func (s *Store[T]) turnOver(sweeps uint32) {
	s.mu.Lock()
	if b := s.lastUsed; b != nil {
		t := &b.state.turnover
		if t.toReplace.Store(0); t.metHidden.Load() && sweeps-t.sweep >= lifespan {
			all := b.lockAll()
			s.replace(b, all, sweeps)
			unlockAll(all)
		}
	}
	s.mu.Unlock()
}

//go:norace
func (s *Store[T]) replace(b *Bin[T], all []PerP[T], sweeps uint32) {
	t := &b.state.turnover
	gets, lent := uint64(0), b.state.demand.lent.Load()
	for i := range all {
		c := all[i].currentCounts()
		gets += c.gets()
		lent += int64(c.gets()-c.puts()) - all[i].reportedLent
	}
	affordable := int64(gets-t.gets) / getsPerReplacement
	if affordable <= 0 {
		return
	}
	for i := range all {
		p := &all[i]
		p.expireSlot(0)
		if n, _ := p.idle(); p.drains == getsPerReplacement {
			s.expireStack(p, 0)
			s.expireShared(p, 0)
			p.drains, affordable = 0, affordable-int64(n)
		}
	}
	t.gets, t.sweep = gets, sweeps
	t.metHidden.Store(false)
	t.toReplace.Store(min(affordable, 4*lent))
}
