package repool

// Stats says what a memory pool has done and what it holds. The figures are
// exact when the pool is at rest, and then
//
//	Puts - Drops == Hits + Expired + Idle
type Stats struct {
	Gets          uint64 // values handed out
	Hits          uint64 // Gets that reused a value
	Puts          uint64 // values given back, apart from nil ones
	Drops         uint64 // Puts not kept: the next two, and values that were not asked for, had grown too large or had no storage
	DropsBySize   uint64 // Drops of values over MaxSize
	DropsByBudget uint64 // Drops that kept the pool within MaxBytes
	Expired       uint64 // idle values let go: by IdleTimeout, under GOMEMLIMIT, by Clear or to be replaced
	Idle          int    // values held now
	IdleBytes     int64  // their size, counting capacity
}
