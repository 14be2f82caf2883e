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
// replaces all its values once an IdleTimeout, if they have been used enough for
// that to cost only one Get in getsPerReplacement.
const (
	measuredPuts       = 1024
	measuredPutsOnDrop = 4096
	getsPerReplacement = 32
	hiddenWeight       = 512 << 10 // assumed of an unasked value with storage that cannot be seen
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

// turnoverDue reports, at a sweep, whether to let go of all idle values. If so, it
// sees to those that are in use. They cannot be told from their replacements, so
// it has a few times their number dropped at Put.
//
//go:norace
func (s *Store[T]) turnoverDue(sweeps uint32) bool {
	s.mu.Lock()
	b := s.lastUsed
	s.mu.Unlock()
	if b == nil {
		return false
	}
	t := &b.state.turnover
	if t.toReplace.Store(0); !t.metHidden.Load() || sweeps-t.sweep < lifespan {
		return false
	}
	st := s.Stats()
	affordable := int64(st.Gets-t.gets)/getsPerReplacement - int64(st.Idle)
	if affordable < 0 {
		return false
	}
	t.gets, t.sweep = st.Gets, sweeps
	t.metHidden.Store(false)
	t.toReplace.Store(min(affordable, 4*int64(st.Gets-st.Puts)))
	return true
}
