// Package poolstats shows what every named pool of a process is doing.
//
// A pool of package repool, arena, workers or resource is listed when it has a
// Name: a memory pool from its first use, the others from New until they have shut
// down. Being listed costs a pool's fast path nothing, and does not keep the
// pool from being collected. [RegisterDB] and the other Register functions list
// pools from elsewhere.
//
// [Read] takes a snapshot. [Handler] serves it as a live page and as JSON:
//
//	mux.Handle("/debug/pools", poolstats.Handler())
//
// Importing this package registers no route and starts no goroutine.
package poolstats

import (
	"time"

	"github.com/repool/repool/internal/registry"
)

// A Snapshot holds the figures of every listed pool, each kind sorted by name.
// Pools are read one after another, and figures are exact for a pool at rest.
type Snapshot struct {
	Memory    []Pool[MemoryStats]
	Workers   []Pool[WorkerStats]
	Resources []Pool[ResourceStats]
}

// A Pool is the sum of the pools of one kind that share a name. Where one of
// them has no limit, neither has the sum.
//
// Its totals never go down from one snapshot to the next. They include pools of
// that name that have gone, also when for a while there was none; that is kept
// for the 10,000 names of each kind that fell out of use last.
type Pool[S any] struct {
	Name  string // valid UTF-8: other bytes are replaced with U+FFFD
	Count int    // how many pools bear the name now; at least 1
	Stats S
}

// MemoryStats describes a pool of values that may be dropped, such as a
// repool.Pool or an arena.Pool.
type MemoryStats struct {
	Gets          uint64 `json:"gets"`          // values handed out
	Hits          uint64 `json:"hits"`          // Gets that reused a value
	Puts          uint64 `json:"puts"`          // values given back
	Drops         uint64 `json:"drops"`         // Puts that were not kept, for any reason
	DropsBySize   uint64 `json:"dropsBySize"`   // Drops of values over MaxSize
	DropsByBudget uint64 `json:"dropsByBudget"` // Drops that kept the pool within MaxBytes
	Expired       uint64 `json:"expired"`       // idle values let go
	Idle          int    `json:"idle"`          // values held now
	IdleBytes     int64  `json:"idleBytes"`     // their size
}

// WorkerStats describes a pool of goroutines, such as a workers.Pool.
type WorkerStats struct {
	Max        int    `json:"max"`        // most tasks running at once; 0: no limit
	QueueLimit int    `json:"queueLimit"` // most tasks waiting; negative: no limit
	Workers    int    `json:"workers"`    // goroutines, busy or idle
	Running    int    `json:"running"`    // tasks running now
	Queued     int    `json:"queued"`     // tasks accepted and not yet started
	Blocked    int    `json:"blocked"`    // submitters that wait for room in the queue
	Completed  uint64 `json:"completed"`  // tasks that have finished, by a panic too
	Rejected   uint64 `json:"rejected"`   // tasks refused because the queue was full
	Panics     uint64 `json:"panics"`     // tasks that panicked
}

// ResourceStats describes a pool of things that must be closed, such as a
// resource.Pool or an sql.DB.
type ResourceStats struct {
	Max           int           `json:"max"`         // most resources at once; 0: no limit
	MinIdle       int           `json:"minIdle"`     // idle resources kept ready
	Open          int           `json:"open"`        // resources that exist: idle, in use, being pinged or closing
	Idle          int           `json:"idle"`        // resources ready to lend
	InUse         int           `json:"inUse"`       // resources lent
	Opening       int           `json:"opening"`     // calls of Open under way
	Waiting       int           `json:"waiting"`     // callers in line
	OldestLease   time.Duration `json:"oldestLease"` // how long the oldest lease has been held
	LastOpenError error         `json:"-"`           // the latest of OpenErrors; a later success does not clear it
	Acquires      uint64        `json:"acquires"`    // leases begun
	Waits         uint64        `json:"waits"`       // callers that got in line
	Timeouts      uint64        `json:"timeouts"`    // callers that gave up waiting
	Opens         uint64        `json:"opens"`       // Opens that succeeded
	OpenErrors    uint64        `json:"openErrors"`  // Opens that failed
	WaitTime      time.Duration `json:"waitTime"`    // the sum of all waits that have ended
	ClosedIdle    uint64        `json:"closedIdle"`  // resources closed for being idle too long
	ClosedOld     uint64        `json:"closedOld"`   // resources closed for their age
	Discards      uint64        `json:"discards"`    // resources closed as broken
	PingErrors    uint64        `json:"pingErrors"`  // resources closed because a Ping failed
}

// Read takes a snapshot. It is safe during any use of the pools, and from any
// number of goroutines.
func Read() Snapshot {
	return Snapshot{
		Memory: read(&registry.Memory, func(s registry.MemoryStats) MemoryStats { return MemoryStats(s) }),
		Workers: read(&registry.Workers, func(s registry.WorkerStats) WorkerStats {
			s.Max = max(s.Max, 0)
			return WorkerStats(s)
		}),
		Resources: read(&registry.Resources, func(s registry.ResourceStats) ResourceStats {
			s.Max = max(s.Max, 0)
			return ResourceStats(s)
		}),
	}
}

func read[R registry.Sample[R], S any](list *registry.List[R], convert func(R) S) []Pool[S] {
	rows := list.Read()
	pools := make([]Pool[S], len(rows))
	for i, row := range rows {
		pools[i] = Pool[S]{Name: row.Name, Count: row.Pools, Stats: convert(row.Stats)}
	}
	return pools
}
