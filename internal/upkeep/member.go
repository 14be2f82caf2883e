// Package upkeep calls a pool back when it should let go of idle values: on a
// timer, and after a collection that finds memory short.
//
// It holds pools weakly and keeps no goroutine. Pools with the same period share
// one timer, and new pools share a weak pointer, so upkeep costs a short-lived pool
// next to nothing. With no pool awake, the package does nothing at all.
package upkeep

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/repool/repool/internal/race"
)

// A Pool is what a [Member] stands for.
type Pool interface {
	// Rouse tells the pool that sweeps are coming.
	Rouse()
	// Sweep ages the idle values and reports whether the pool needs another.
	// If not, the pool calls Wake when it next holds something.
	Sweep() (again bool)
	// Clear lets go of every idle value.
	Clear()
	// Reclaim shares out what Ps that no longer exist were holding.
	Reclaim()
}

// A Member is a pool's place in the upkeep. It must be a field of that pool.
type Member struct {
	// Set by Init.
	pool   Pool
	period time.Duration

	mu     sync.Mutex // guards listed; held during Rouse and Sweep
	listed bool       // in the schedule of its period

	cohort *cohort // guarded by scheduleSet.mu while the cohort is open, and then by its visiting
}

//go:norace
func (m *Member) setCohort(c *cohort) { m.cohort = c }

// Init prepares m to have pool swept every period, or never if that is 0.
//
//go:norace
func (m *Member) Init(pool Pool, period time.Duration) { m.pool, m.period = pool, period }

// Wake starts the upkeep of a pool that has begun to hold values. In a synctest
// bubble it leaves the start of a timer to a later Wake or collection, since a
// timer made there would follow the bubble's clock and die with it.
//
//go:norace
func (m *Member) Wake() {
	m.lock()
	if schedules.join(m, m.period, m.listed) {
		m.pool.Rouse()
	}
	m.listed = true
	m.unlock()
}

// Like the rest of its pool, a member is hidden from the race detector.

//go:norace
func (m *Member) lock() {
	race.Disable()
	m.mu.Lock()
	race.Enable()
}

//go:norace
func (m *Member) unlock() {
	race.Disable()
	m.mu.Unlock()
	race.Enable()
}

// sweep sweeps the pool, and reports whether it stays listed.
//
//go:norace
func (m *Member) sweep() bool {
	m.lock()
	again := m.pool.Sweep()
	m.listed = again
	m.unlock()
	return again
}

// collected tends the pool after a collection.
//
//go:norace
func (m *Member) collected(memoryShort bool) {
	if memoryShort {
		m.pool.Clear()
	} else {
		m.pool.Reclaim()
	}
}

// reach is above the index of every P that may hold values of any pool.
var reach atomic.Int32

// Reached notes that P p may hold values of the pool from now on. It never blocks,
// and may be called inside race.Disable.
//
//go:norace
func (*Member) Reached(p int) {
	for old := reach.Load(); int(old) <= p && !reach.CompareAndSwap(old, int32(p+1)); {
		old = reach.Load()
	}
}
