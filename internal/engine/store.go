// Package engine keeps idle values for the memory pools.
//
// A [Store] has one [Bin] for each kind of value that it must keep apart. A bin
// has a [Local] for each P, and a local has two tiers:
//
//   - The hand is one batch of values that only its P touches, while pinned.
//     With the [Slot] in front of it, that is the fast path: no lock, no atomic
//     write, no shared cache line.
//   - The shelf is a stack of batches behind the local's lock. Its P swaps whole
//     batches with it, and so does any other P that has run out. Together the
//     shelves are the pool's shared depot.
//
// Nobody waits for a pinned section to end. To age or clear a hand, the store
// takes away the pointer to its batch and never looks inside: an operation under
// way finishes on the batch that it had, and the next one finds the hand gone.
// The hand's counts stay with its P, so they come out right either way.
//
// Every function that touches a store is marked go:norace; see package race.
package engine

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/proc"
	"github.com/repool/repool/internal/race"
	"github.com/repool/repool/internal/upkeep"
)

const (
	// hands reports whether values may sit in hands. If not, all use the shelves.
	hands = proc.Exclusive && !check.Enabled

	// Inline reports whether a pool may try [Local.Pop] and [Local.Push] itself
	// before it calls the store.
	Inline = hands && !race.Enabled
)

// Config says how much a store keeps, and for how long.
type Config struct {
	Slots       bool          // every value is a single non-nil pointer, so it may use a Slot
	UniformSize int           // the size of every value; 0: they vary
	HandBytes   int           // most bytes in one hand, unless its P is busy
	MaxBytes    int64         // most bytes in all; 0: no limit
	IdleTimeout time.Duration // negative: values never expire
}

// A Store holds idle values. It must not be copied or move after Init.
type Store[T any] struct {
	// Set by Init.
	bins          []Bin[T]
	slots         bool
	uniformSize   int
	maxHandSize   int // of a value that starts a hand
	handBytes     int
	busyHandBytes int
	keeper        *upkeep.Keeper

	// awake is set while sweeps are certain to come. Hands are dealt only then,
	// so a Put that must wake the keeper always takes the slow path.
	awake  atomic.Bool
	sweeps atomic.Uint32

	// mu is held to add locals to a bin, and to visit all of a bin's locals.
	mu sync.Mutex

	budget budget
	held   quarantine[T] // used in checked builds only
}

// Init prepares the store to keep values in bins, which it takes over.
//
//go:norace
func (s *Store[T]) Init(bins []Bin[T], c Config) {
	s.bins, s.uniformSize = bins, c.UniformSize
	s.maxHandSize, s.handBytes, s.busyHandBytes = c.HandBytes, c.HandBytes, busyFactor*c.HandBytes
	s.slots = Inline && c.Slots && c.MaxBytes == 0 && c.UniformSize <= maxSlotSize
	if c.MaxBytes > 0 {
		s.budget.init(c.MaxBytes)
		// A hand that may hold only a few values is not worth its batch, so under
		// a small budget all values use the shelves.
		share := c.MaxBytes / int64(8*runtime.GOMAXPROCS(0))
		s.maxHandSize = int(min(int64(s.maxHandSize), share/8))
		s.handBytes = int(min(int64(s.handBytes), share))
		s.busyHandBytes = int(min(int64(s.busyHandBytes), share))
	}
	race.Apart(func() { s.keeper = upkeep.New(s, sweepPeriod(c.IdleTimeout)) })
}

// An Item is an idle value.
type Item[T any] struct {
	Ticket check.Ticket // empty unless the build is checked
	Value  T
	Size   int
}

// Get takes a value from bin first or, failing that, from the bins after it up
// to last.
//
//go:norace
func (s *Store[T]) Get(first, last int) (it Item[T], ok bool) {
	if check.Enabled {
		s.advance()
	}
	race.Disable()
	for i := first; !ok && i <= max(first, last); i++ {
		if b := &s.bins[i]; b.mayHave() {
			if i > first && !s.bins[first].mayBorrow() {
				break
			}
			it, ok = s.take(b)
		}
	}
	race.Enable()
	if !ok {
		s.Count(Miss)
	}
	return it, ok
}

// Sweeps returns how many sweeps there have been, modulo 2³².
//
//go:norace
func (s *Store[T]) Sweeps() uint32 {
	race.Disable()
	n := s.sweeps.Load()
	race.Enable()
	return n
}

// Put keeps a value in a bin, unless that would exceed the budget.
//
//go:norace
func (s *Store[T]) Put(bin int, it Item[T]) {
	if b := &s.bins[bin]; Inline {
		if p := proc.Pin(); b.Has(p) {
			l := b.At(p)
			if h := l.Hand(); h != nil && l.CanPush(h, it.Size) {
				l.Push(h, it.Value, it.Size)
				proc.Unpin()
				return
			}
		}
		proc.Unpin()
	}
	race.Disable()
	if check.Enabled {
		s.hold(&s.bins[bin], it)
	} else {
		s.keep(&s.bins[bin], it)
	}
	awake := s.awake.Load()
	race.Enable()
	if !awake {
		race.Apart(s.keeper.Wake)
	}
	if check.Enabled {
		s.advance()
	}
}
