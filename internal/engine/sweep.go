package engine

import (
	"runtime"
	"time"

	"github.com/repool/repool/internal/proc"
	"github.com/repool/repool/internal/race"
)

// lifespan is how many whole periods between sweeps make up IdleTimeout. A
// value goes at the sweep after those, so within 1.5 times IdleTimeout.
const lifespan = 2

func sweepPeriod(idleTimeout time.Duration) time.Duration {
	if idleTimeout < 0 {
		return 0
	}
	return max(idleTimeout/lifespan+1, time.Millisecond)
}

// Rouse implements upkeep.Pool.
//
//go:norace
func (s *Store[T]) Rouse() {
	race.Disable()
	s.awake.Store(true)
	race.Enable()
}

// Sweep implements upkeep.Pool.
//
//go:norace
func (s *Store[T]) Sweep() (again bool) {
	race.Disable()
	// A Put that the sweep does not see finds awake unset, and wakes the keeper.
	s.awake.Store(false)
	s.sweeps.Add(1)
	again = s.expire(lifespan)
	s.awake.Store(again)
	race.Enable()
	return again
}

// Clear lets go of every idle value.
//
//go:norace
func (s *Store[T]) Clear() {
	race.Disable()
	s.expire(0)
	race.Enable()
}

// expire ages every value, lets go of those older than maxAge, and reports
// whether any may be left.
//
//go:norace
func (s *Store[T]) expire(maxAge int) (left bool) {
	left = s.expireHeld(maxAge)
	s.mu.Lock()
	for i := range s.bins {
		locals := s.bins[i].lockAll()
		for _, l := range locals {
			s.expireHand(l, maxAge)
			s.expireShelf(l, maxAge)
			left = l.expireSlot(maxAge) || left || l.dealt != nil || l.shelf != nil
		}
		unlockAll(locals)
	}
	s.mu.Unlock()
	return left
}

//go:norace
func (s *Store[T]) expireHand(l *Local[T], maxAge int) {
	l.park()
	l.exchanges, l.appetite = 0, 0
	b := l.dealt
	if b == nil {
		return
	}
	// A hand that looks empty gets one period: a Push may be under way.
	if b.age++; b.age > maxAge || b.age > 1 && l.inHand() == 0 {
		s.budget.settle(l.credit, 0)
		l.dealt = nil
	}
}

//go:norace
func (s *Store[T]) expireShelf(l *Local[T], maxAge int) {
	for link := &l.shelf; *link != nil; {
		b := *link
		if b.age++; b.age <= maxAge {
			link = &b.next
			continue
		}
		l.unshelve(link)
		l.counts[expired] += uint64(b.n)
		s.budget.give(b.bytes())
	}
	if l.dealt == nil && l.shelf == nil {
		l.spare = nil
	} else if l.spare != nil {
		l.spare.next = nil // one is enough for the next hand
	}
}

// Reclaim implements upkeep.Pool.
//
//go:norace
func (s *Store[T]) Reclaim() {
	race.Disable()
	for i := range s.bins {
		locals := s.bins[i].all()
		for _, l := range locals[min(runtime.GOMAXPROCS(0), len(locals)):] {
			l.mu.Lock()
			// GOMAXPROCS changes only while the world is stopped, which a pin
			// prevents. So if the P does not exist, we may act for it.
			if proc.Pin(); l.index >= runtime.GOMAXPROCS(0) {
				s.stow(l)
				if it, ok := l.takeSlot(); ok {
					l.counts[movedOut]++
					l.shelveOne(it, s.uniformSize)
				}
			}
			proc.Unpin()
			l.mu.Unlock()
		}
	}
	race.Enable()
}

// lockAll locks the bin's locals, so that no batch moves between them. The
// caller holds Store.mu.
//
//go:norace
func (b *Bin[T]) lockAll() []*Local[T] {
	locals := b.all()
	for _, l := range locals {
		l.mu.Lock()
	}
	return locals
}

//go:norace
func unlockAll[T any](locals []*Local[T]) {
	for _, l := range locals {
		l.mu.Unlock()
	}
}
