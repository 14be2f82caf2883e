package registry

import (
	"cmp"
	"time"
)

// Resources lists the named pools of package resource.
var Resources List[ResourceStats]

// ResourceStats is what package resource reports of a pool; see resource.Stats.
type ResourceStats struct {
	Max           int // negative: unlimited
	MinIdle       int
	Open          int
	Idle          int
	InUse         int
	Opening       int
	Waiting       int
	OldestLease   time.Duration
	LastOpenError error
	Acquires      uint64
	Waits         uint64 // Acquires that had to wait
	Timeouts      uint64 // Acquires that gave up
	Opens         uint64
	OpenErrors    uint64
	WaitTime      time.Duration
	ClosedIdle    uint64 // closes by IdleTimeout
	ClosedOld     uint64 // closes by MaxLifetime
	Discards      uint64 // closes of resources found broken
	PingErrors    uint64 // closes by a failed Ping
}

// Plus implements [Sample].
func (s ResourceStats) Plus(t ResourceStats) ResourceStats {
	s.Max = addLimits(s.Max, t.Max)
	s.MinIdle += t.MinIdle
	s.Open += t.Open
	s.Idle += t.Idle
	s.InUse += t.InUse
	s.Opening += t.Opening
	s.Waiting += t.Waiting
	s.OldestLease = max(s.OldestLease, t.OldestLease)
	s.LastOpenError = cmp.Or(s.LastOpenError, t.LastOpenError)
	s.Acquires += t.Acquires
	s.Waits += t.Waits
	s.Timeouts += t.Timeouts
	s.Opens += t.Opens
	s.OpenErrors += t.OpenErrors
	s.WaitTime += t.WaitTime
	s.ClosedIdle += t.ClosedIdle
	s.ClosedOld += t.ClosedOld
	s.Discards += t.Discards
	s.PingErrors += t.PingErrors
	return s
}

// Totals implements [Sample].
func (s ResourceStats) Totals() ResourceStats {
	return ResourceStats{
		Acquires: s.Acquires, Waits: s.Waits, Timeouts: s.Timeouts,
		Opens: s.Opens, OpenErrors: s.OpenErrors, WaitTime: s.WaitTime,
		ClosedIdle: s.ClosedIdle, ClosedOld: s.ClosedOld, Discards: s.Discards, PingErrors: s.PingErrors,
	}
}
