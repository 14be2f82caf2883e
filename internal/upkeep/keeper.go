// Package upkeep calls a pool back when it should let go of idle values: on a
// timer, and after a collection that finds memory short.
//
// It holds pools weakly and keeps no goroutine. With no pool awake, it does
// nothing at all.
package upkeep

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"weak"
)

// A Pool is what a [Keeper] tends.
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

// A Keeper tends one pool.
type Keeper struct {
	reach atomic.Int32 // the Ps that may hold values have indexes below this

	pool   func() Pool // nil once collected. Calling it delays that by a collection, so call it seldom
	period time.Duration

	mu    sync.Mutex // guards the rest; held during Rouse and Sweep
	state state
	timer *time.Timer
}

type state int

const (
	asleep  state = iota // the pool holds nothing
	pending              // woken in a synctest bubble: the next collection starts the timer
	awake
	stopped // the pool was collected
)

// New returns a sleeping keeper that will sweep pool every period, or never if
// that is 0.
func New[T any, P interface {
	*T
	Pool
}](pool P, period time.Duration) *Keeper {
	ref := weak.Make((*T)(pool))
	k := &Keeper{period: period, pool: func() Pool {
		if p := ref.Value(); p != nil {
			return P(p)
		}
		return nil
	}}
	runtime.AddCleanup((*T)(pool), (*Keeper).stop, k)
	return k
}

// Wake starts the upkeep of a pool that has begun to hold values. In a synctest
// bubble it leaves the timer to a later Wake or collection, since a timer made
// there would follow the bubble's clock and die with it.
func (k *Keeper) Wake() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.state == asleep {
		k.state = pending
		collections.add(k)
	}
	if _, ok := Now(); ok || k.period == 0 {
		k.start()
	}
}

// Reached notes that P p may hold values from now on. It never blocks, and may
// be called inside race.Disable.
//
//go:norace
func (k *Keeper) Reached(p int) {
	for old := k.reach.Load(); int(old) <= p && !k.reach.CompareAndSwap(old, int32(p+1)); {
		old = k.reach.Load()
	}
}

// Now returns the time, and false if that is a synctest bubble's fake time.
func Now() (now time.Time, ok bool) {
	now = time.Now()
	return now, now != now.Round(0) // only the real clock has a monotonic reading
}

// start moves a pending keeper on. The caller holds k.mu.
func (k *Keeper) start() {
	if k.state != pending {
		return
	}
	pool := k.pool()
	if pool == nil {
		return
	}
	k.state = awake
	pool.Rouse()
	if k.period > 0 {
		k.timer = time.AfterFunc(k.period, k.sweep)
	}
}

func (k *Keeper) sweep() {
	k.mu.Lock()
	defer k.mu.Unlock()
	pool := k.pool()
	switch {
	case pool == nil:
	case pool.Sweep():
		k.timer.Reset(k.period)
	default:
		k.state, k.timer = asleep, nil
		collections.remove(k)
	}
}

func (k *Keeper) stop() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.timer != nil {
		k.timer.Stop()
	}
	k.state = stopped
	collections.remove(k)
}

// collected runs after a collection, outside any bubble.
func (k *Keeper) collected(short bool, procs int32) {
	k.mu.Lock()
	k.start()
	k.mu.Unlock()

	shrunk := k.reach.Load() > procs
	if !short && !shrunk {
		return
	}
	switch pool := k.pool(); {
	case pool == nil:
	case short:
		pool.Clear()
	default:
		k.reach.Store(procs)
		pool.Reclaim()
	}
}
