package upkeep

import (
	"slices"
	"sync"
	"time"
	"weak"
)

// schedules lists the pools that are awake.
var schedules scheduleSet

type scheduleSet struct {
	// visiting is held while a schedule's members are taken out to be visited, so
	// that one visit misses none for another. It is taken before a Member's lock.
	visiting sync.Mutex

	mu       sync.Mutex // guards the rest, and the schedules; taken after a Member's lock
	byPeriod map[time.Duration]*schedule
	watching bool // a sentinel is waiting to be collected
}

// A schedule is the pools that are swept at the same period. A pool that joins has
// its first sweep early, and each later one at least a period after the last.
type schedule struct {
	period  time.Duration
	timer   *time.Timer // nil if the period is 0, or all members joined in bubbles
	members []weak.Pointer[Member]
	purgeAt int // the number of members at which the collected ones are removed
}

// join adds a member, unless ref is zero, and reports whether the sweeps that its
// period calls for are certain to come.
func (set *scheduleSet) join(period time.Duration, ref weak.Pointer[Member]) bool {
	set.mu.Lock()
	defer set.mu.Unlock()
	s := set.byPeriod[period]
	if s == nil {
		if set.byPeriod == nil {
			set.byPeriod = make(map[time.Duration]*schedule)
		}
		s = &schedule{period: period}
		set.byPeriod[period] = s
	}
	if ref != (weak.Pointer[Member]{}) {
		s.members = append(s.members, ref)
	}
	set.watchCollections()
	return set.start(s)
}

// start starts the timer of s if it needs one, and reports false if it cannot.
// The caller holds set.mu.
func (set *scheduleSet) start(s *schedule) bool {
	if s.period == 0 || s.timer != nil {
		return true
	}
	realClock := onRealClock()
	if realClock {
		s.timer = time.AfterFunc(s.period, func() { set.sweep(s) })
	}
	return realClock
}

// onRealClock reports false in a synctest bubble.
func onRealClock() bool {
	now := time.Now()
	return now != now.Round(0) // only the real clock has a monotonic reading
}

func (set *scheduleSet) sweep(s *schedule) {
	set.visit(s, (*Member).sweep)
	set.mu.Lock()
	defer set.mu.Unlock()
	if set.byPeriod[s.period] == s {
		s.timer.Reset(s.period)
	}
}

// visit calls stays for each member of s that has not been collected, and keeps
// those for which it is true. It ends a schedule that has none left.
//
// A visit during a collection keeps an unreachable pool alive until the next, so
// members are not visited without a reason.
func (set *scheduleSet) visit(s *schedule, stays func(*Member) bool) {
	set.visiting.Lock()
	defer set.visiting.Unlock()
	set.mu.Lock()
	members := s.members
	s.members = nil
	set.mu.Unlock()

	members = slices.DeleteFunc(members, func(ref weak.Pointer[Member]) bool {
		m := ref.Value()
		return m == nil || !stays(m)
	})
	if len(members) < cap(members)/8 {
		members = append([]weak.Pointer[Member](nil), members...)
	}

	set.mu.Lock()
	defer set.mu.Unlock()
	s.members = append(members, s.members...)
	s.purgeAt = 2*len(members) + 64
	if len(s.members) == 0 && set.byPeriod[s.period] == s {
		delete(set.byPeriod, s.period)
		if s.timer != nil {
			s.timer.Stop()
		}
	}
}
