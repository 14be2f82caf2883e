package registry

// Memory lists the named pools of package repool.
var Memory List[MemoryStats]

// MemoryStats has the fields of repool.Stats, which documents them.
type MemoryStats struct {
	Gets          uint64
	Hits          uint64
	Puts          uint64
	Drops         uint64
	DropsBySize   uint64
	DropsByBudget uint64
	Expired       uint64
	Idle          int
	IdleBytes     int64
}

// Plus implements [Sample].
func (s MemoryStats) Plus(t MemoryStats) MemoryStats {
	s.Gets += t.Gets
	s.Hits += t.Hits
	s.Puts += t.Puts
	s.Drops += t.Drops
	s.DropsBySize += t.DropsBySize
	s.DropsByBudget += t.DropsByBudget
	s.Expired += t.Expired
	s.Idle += t.Idle
	s.IdleBytes += t.IdleBytes
	return s
}

// Totals implements [Sample].
func (s MemoryStats) Totals() MemoryStats {
	s.Idle, s.IdleBytes = 0, 0
	return s
}
