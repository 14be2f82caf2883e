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
	// visiting is held during a sweep, and after a collection. It is taken before a
	// Member's lock.
	visiting sync.Mutex

	mu       sync.Mutex // guards the rest; taken after a Member's lock
	byPeriod map[time.Duration]*schedule
	watching bool // a sentinel is waiting to be collected
}

// A schedule is the pools that are swept at the same period. A pool that joins has
// its first sweep early, and each later one at least a period after the last.
type schedule struct {
	period time.Duration

	// Guarded by scheduleSet.mu.
	timer   *time.Timer // nil if the period is 0, or all members joined in bubbles
	cohorts []weak.Pointer[cohort]
	older   int     // how many of them were there after the last collection
	open    *cohort // has room, and is not among them

	// Guarded by scheduleSet.visiting.
	members []weak.Pointer[Member] // apart from those in cohorts
	purgeAt int                    // the number of members at which the collected ones are removed
}

// join adds a member, unless it is listed, and reports whether the sweeps that its
// period calls for are certain to come.
func (set *scheduleSet) join(m *Member, period time.Duration, listed bool) bool {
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
	if !listed {
		s.add(m)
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
	set.visiting.Lock()
	defer set.visiting.Unlock()
	set.disband(s, true)
	set.visit(s, (*Member).sweep)
	set.mu.Lock()
	defer set.mu.Unlock()
	if set.byPeriod[s.period] == s {
		s.timer.Reset(s.period)
	}
}

// visit calls stays for each member of s that has not been collected, and keeps
// those for which it is true. It ends a schedule that has none left. The caller
// holds set.visiting.
//
// A visit during a collection keeps an unreachable pool alive until the next, so
// members are not visited without a reason.
func (set *scheduleSet) visit(s *schedule, stays func(*Member) bool) {
	s.members = slices.DeleteFunc(s.members, func(ref weak.Pointer[Member]) bool {
		m := ref.Value()
		return m == nil || !stays(m)
	})
	if len(s.members) < cap(s.members)/8 {
		s.members = append([]weak.Pointer[Member](nil), s.members...)
	}
	s.purgeAt = 2*len(s.members) + 64

	set.mu.Lock()
	defer set.mu.Unlock()
	if len(s.members)+len(s.cohorts) == 0 && s.open == nil && set.byPeriod[s.period] == s {
		delete(set.byPeriod, s.period)
		if s.timer != nil {
			s.timer.Stop()
		}
	}
}
