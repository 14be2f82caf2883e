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
	// A Put that the sweep does not see finds awake unset, and asks for more sweeps.
	s.awake.Store(false)
	s.turnOver(s.sweeps.Add(1))
	if again = s.expire(lifespan, true); again {
		s.renewAllowance(unaskedRenewal)
	} else {
		s.renewAllowance(unaskedAllowance)
	}
	s.awake.Store(again)
	race.Enable()
	return again
}

// Clear lets go of every idle value.
//
//go:norace
func (s *Store[T]) Clear() {
	race.Disable()
	s.expire(0, false)
	s.renewAllowance(unaskedAllowance)
	race.Enable()
}

// expire ages every value, lets go of those older than maxAge, and reports
// whether any may be left.
//
//go:norace
func (s *Store[T]) expire(maxAge int, ageDemand bool) (left bool) {
	left = s.expireQuarantine(maxAge)
	s.mu.Lock()
	s.endYouth()
	for b := s.lastUsed; b != nil; b = b.state.next {
		all := b.lockAll()
		var gets uint64
		var unused int64
		for i := range all {
			for p := &all[i]; p != nil; p = p.older {
				s.expireStack(p, maxAge)
				unused += s.expireShared(p, maxAge)
				left = p.expireSlot(maxAge) || left || p.private != nil || p.shared != nil
				counts := p.currentCounts()
				gets += counts.gets()
			}
		}
		if ageDemand {
			b.state.demand.age(gets, unused)
		}
		unlockAll(all)
	}
	s.mu.Unlock()
	return left
}

//go:norace
func (s *Store[T]) expireStack(p *PerP[T], maxAge int) {
	p.parkStack()
	p.exchanges, p.wantedCredit, p.largestAsked = 0, 0, 0
	b := p.private
	if b == nil {
		return
	}
	// A stack that looks empty gets one period: a Push may be under way.
	if b.age++; b.age > maxAge || b.age > 1 && p.stackLen() == 0 {
		s.budget.settle(int(p.credit), 0)
		p.private = nil
	}
}

// expireShared returns about how many bytes it let go of.
//
//go:norace
func (s *Store[T]) expireShared(p *PerP[T], maxAge int) (bytes int64) {
	for link := &p.shared; *link != nil; {
		b := *link
		if b.age++; b.age <= maxAge {
			link = &b.next
			continue
		}
		p.removeBatch(link)
		p.counts[expired] += uint64(b.n)
		s.budget.give(b.bytes())
		bytes += s.held(b)
	}
	if p.private == nil && p.shared == nil {
		p.spare = nil
	} else if p.spare != nil {
		p.spare.next = nil // one is enough for the next private stack
	}
	return bytes
}

// Reclaim implements upkeep.Pool.
//
//go:norace
func (s *Store[T]) Reclaim() {
	race.Disable()
	s.mu.Lock()
	for b := s.lastUsed; b != nil; b = b.state.next {
		all := b.all()
		for i := runtime.GOMAXPROCS(0); i < len(all); i++ {
			p := &all[i]
			p.mu.Lock()
			// GOMAXPROCS changes only while the world is stopped, which a pin
			// prevents. So if the P does not exist, we may act for it.
			if proc.Pin(); i >= runtime.GOMAXPROCS(0) {
				s.takeOverOlder(p)
				s.shareAll(p, p)
				b.report(p)
			}
			proc.Unpin()
			p.mu.Unlock()
		}
	}
	s.mu.Unlock()
	race.Enable()
}
