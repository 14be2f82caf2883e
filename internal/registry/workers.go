package registry

// Workers lists the named pools of package workers.
var Workers List[WorkerStats]

// WorkerStats is what package workers reports of a pool; see workers.Stats.
type WorkerStats struct {
	Max        int // negative: unlimited
	QueueLimit int // negative: unlimited
	Workers    int
	Running    int
	Queued     int
	Blocked    int
	Completed  uint64
	Rejected   uint64
	Panics     uint64
}

// Plus implements [Sample].
func (s WorkerStats) Plus(t WorkerStats) WorkerStats {
	s.Max = addLimits(s.Max, t.Max)
	s.QueueLimit = addLimits(s.QueueLimit, t.QueueLimit)
	s.Workers += t.Workers
	s.Running += t.Running
	s.Queued += t.Queued
	s.Blocked += t.Blocked
	s.Completed += t.Completed
	s.Rejected += t.Rejected
	s.Panics += t.Panics
	return s
}

// Totals implements [Sample].
func (s WorkerStats) Totals() WorkerStats {
	return WorkerStats{Completed: s.Completed, Rejected: s.Rejected, Panics: s.Panics}
}
