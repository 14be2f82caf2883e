package registry

// A busy pool's totals are read piece by piece, and a user's pool may report
// anything. Monitoring takes a total that falls, even by one, for a restart, and
// then counts all of it a second time. These methods keep that from happening.

// AtLeast implements [Sample].
func (s MemoryStats) AtLeast(t MemoryStats) MemoryStats {
	s.Gets = max(s.Gets, t.Gets)
	s.Hits = max(s.Hits, t.Hits)
	s.Puts = max(s.Puts, t.Puts)
	s.Drops = max(s.Drops, t.Drops)
	s.DropsBySize = max(s.DropsBySize, t.DropsBySize)
	s.DropsByBudget = max(s.DropsByBudget, t.DropsByBudget)
	s.Expired = max(s.Expired, t.Expired)
	return s
}

// AtLeast implements [Sample].
func (s WorkerStats) AtLeast(t WorkerStats) WorkerStats {
	s.Completed = max(s.Completed, t.Completed)
	s.Rejected = max(s.Rejected, t.Rejected)
	s.Panics = max(s.Panics, t.Panics)
	return s
}

// AtLeast implements [Sample].
func (s ResourceStats) AtLeast(t ResourceStats) ResourceStats {
	s.Acquires = max(s.Acquires, t.Acquires)
	s.Waits = max(s.Waits, t.Waits)
	s.Timeouts = max(s.Timeouts, t.Timeouts)
	s.Opens = max(s.Opens, t.Opens)
	s.OpenErrors = max(s.OpenErrors, t.OpenErrors)
	s.WaitTime = max(s.WaitTime, t.WaitTime)
	s.ClosedIdle = max(s.ClosedIdle, t.ClosedIdle)
	s.ClosedOld = max(s.ClosedOld, t.ClosedOld)
	s.Discards = max(s.Discards, t.Discards)
	s.PingErrors = max(s.PingErrors, t.PingErrors)
	return s
}
