// Package upkeep calls a pool back when it should let go of idle values: on a
// timer, and after a collection that finds memory short.
//
// It holds pools weakly and keeps no goroutine. Pools with the same period share
// one timer, so a pool's upkeep costs it a weak pointer and nothing else. With no
// pool awake, the package does nothing at all.
package upkeep

import (
	"sync"
	"sync/atomic"
	"time"
	"weak"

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
}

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
	var ref weak.Pointer[Member] // none, if it is listed
	if !m.listed {
		m.listed, ref = true, weak.Make(m)
	}
	if schedules.join(m.period, ref) {
		m.pool.Rouse()
	}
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
