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
	Dropped                 // a Put not kept for a reason other than MaxSize or MaxBytes
	hit                     // a Get that found a value
	kept                    // a Put that was not dropped
	overBudget              // a Put over MaxBytes
	expired                 // an idle value let go
	events
)

type counts [events]uint64

//go:norace
func (c *counts) gets() uint64 { return c[hit] + c[Miss] }

//go:norace
func (c *counts) puts() uint64 { return c[kept] + c[TooLarge] + c[overBudget] + c[Dropped] }

// Count records an event in b.
//
//go:norace
func (s *Store[T]) Count(b *Bin[T], e Event) {
	race.Disable()
	p := s.enter(b)
	p.counts[e]++
	b.leave(p)
	race.Enable()
}

// stackTraffic returns the pops and pushes since the last tally. A push is not
// counted when it happens: it shows in the stack's length.
//
//go:norace
func (p *PerP[T]) stackTraffic() (pops, pushes uint64) {
	stack := p.stack.load()
	pops = stack >> 8
	return pops, pops + uint64(uint8(stack)) - uint64(p.talliedLen)
}

// tally moves the fast path's counts to p.counts. The caller has entered p.
//
//go:norace
func (p *PerP[T]) tally() {
	p.tallyStack()
	p.counts[expired] += p.slotExpired()
	p.counts[hit] += uint64(p.takes)
	p.counts[kept] += uint64(p.fills)
	p.takes.set(0)
	p.fills.set(0)
	p.slotSwept, p.slotWasFull = 0, p.Peek() != nil
}

//go:norace
func (p *PerP[T]) tallyStack() {
	pops, pushes := p.stackTraffic()
	p.counts[hit] += pops
	p.counts[kept] += pushes
	p.talliedLen = uint8(p.stack)
	p.stack.set(counter(p.talliedLen))
}

// ownPuts returns the Puts of the caller's PerP, modulo 2³². It needs the pin and
// not the lock, since no other P counts a Put there.
//
//go:norace
func (p *PerP[T]) ownPuts() uint32 {
	_, pushes := p.stackTraffic()
	return uint32(p.counts.puts() + uint64(p.fills) + pushes)
}

// currentCounts returns the counts of a locked PerP, with the fast path's.
//
//go:norace
func (p *PerP[T]) currentCounts() counts {
	c := p.counts
	pops, pushes := p.stackTraffic()
	c[hit] += pops + p.takes.load()
	c[kept] += pushes + p.fills.load()
	c[expired] += p.slotExpired()
	if p.private == nil {
		c[expired] += uint64(p.stackLen())
	}
	return c
}

// idle returns what a locked PerP holds.
//
//go:norace
func (p *PerP[T]) idle() (n int, bytes int64) {
	n, bytes = p.sharedLen, p.sharedBytes
	if p.slotFull() {
		n, bytes = n+1, bytes+int64(p.size)
	}
	if stacked := p.stackLen(); p.private != nil {
		n, bytes = n+stacked, bytes+int64(p.private.cells[stacked].below)
	}
	return n, bytes
}

// Stats adds up the store's counts. They are exact if it is at rest.
//
//go:norace
func (s *Store[T]) Stats() (st registry.MemoryStats) {
	race.Disable()
	var total counts
	st.Idle, st.IdleBytes = s.quarantine.size()
	s.mu.Lock()
	s.endYouth()
	for b := s.lastUsed; b != nil; b = b.state.next {
		all := b.lockAll()
		for i := range all {
			for p := &all[i]; p != nil; p = p.older {
				n, bytes := p.idle()
				if st.IdleBytes += bytes; b.Parts {
					continue
				}
				st.Idle += n
				for e, n := range p.currentCounts() {
					total[e] += n
				}
			}
		}
		unlockAll(all)
	}
	s.mu.Unlock()
	if b := s.budget; b != nil {
		// Bins are read one after another, so bytes freed in one and spent in the
		// next are counted twice. The budget knows a bound that holds right now.
		st.IdleBytes = min(st.IdleBytes, b.max-b.free.Load())
	}
	race.Enable()

	st.Gets, st.Hits = total.gets(), total[hit]
	st.Puts, st.Drops = total.puts(), total.puts()-total[kept]
	st.DropsBySize, st.DropsByBudget = total[TooLarge], total[overBudget]
	st.Expired = total[expired]
	return st
}
