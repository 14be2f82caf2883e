package engine

import (
	"github.com/repool/repool/internal/race"
	"github.com/repool/repool/internal/registry"
)

// An Event is something that a store counts.
type Event int

// The exported events are for a Get or Put that its pool settles by itself.
const (
	Miss       Event = iota // a Get that found nothing
	TooLarge                // a Put over MaxSize
	Dropped                 // a Put not kept for a reason other than size or budget
	hit                     // a Get from a shelf
	kept                    // a Put to a shelf
	overBudget              // a Put over MaxBytes
	expired                 // an idle value let go
	dealtIn                 // a value that entered a hand, but not by a Put
	movedOut                // a value that left a hand or slot, but not by a Get
	events
)

// Count records an event.
//
//go:norace
func (s *Store[T]) Count(e Event) {
	race.Disable()
	l := s.enter(&s.bins[0])
	l.counts[e]++
	l.leave()
	race.Enable()
}

// Stats adds up the store's counts. They are exact if it is at rest.
//
//go:norace
func (s *Store[T]) Stats() (st registry.MemoryStats) {
	race.Disable()
	var counts [events]uint64
	st.Idle, st.IdleBytes = s.held.size()
	s.mu.Lock()
	for i := range s.bins {
		locals := s.bins[i].lockAll()
		for _, l := range locals {
			for e := range events {
				counts[e] += l.counts[e]
			}
			counts[hit] += l.out.load()
			counts[kept] += l.in.load()
			counts[hit] += l.takes.load()
			counts[kept] += l.fills.load()
			counts[expired] += l.slotExpired()
			if l.slotFull() {
				st.Idle++
				st.IdleBytes += int64(l.size)
			}
			st.Idle += l.shelved
			st.IdleBytes += l.shelfBytes
			if n := l.inHand(); l.dealt != nil {
				n = min(n, l.dealt.capacity())
				st.Idle += n
				st.IdleBytes += int64(l.dealt.cells[n].below)
			} else {
				counts[expired] += uint64(n)
			}
		}
		unlockAll(locals)
	}
	s.mu.Unlock()
	if b := &s.budget; b.max != 0 {
		// Bins are read one after another, so bytes freed in one and spent in the
		// next are counted twice. The budget knows a bound that holds right now.
		st.IdleBytes = min(st.IdleBytes, b.max-b.free.Load())
	}
	race.Enable()

	st.Hits = counts[hit] - counts[movedOut]
	st.Gets = st.Hits + counts[Miss]
	st.DropsBySize = counts[TooLarge]
	st.DropsByBudget = counts[overBudget]
	st.Drops = st.DropsBySize + st.DropsByBudget + counts[Dropped]
	st.Puts = st.Drops + counts[kept] - counts[dealtIn]
	st.Expired = counts[expired]
	return st
}
