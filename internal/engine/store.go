// Package engine keeps idle values for the memory pools.
//
// A [Store] has one [Bin] for each kind of value that it must keep apart. A bin
// has a [PerP] for each P, the scheduler's processor, with three places for values:
//
//   - The [Slot] holds one pointer, and the private stack holds one batch. Only
//     their P touches them, while pinned. They are the fast path: no lock, no
//     atomic write, no shared cache line.
//   - The shared list holds batches behind the PerP's lock. Its P swaps whole
//     batches with it, and so does any other P that has run out.
//
// Nobody waits for a pinned section to end. To age or clear a private stack, the
// store takes away the pointer to its batch and never looks inside: an operation
// under way finishes on the batch that it had, and the next one finds it gone.
// The stack's counts stay with its P, so they come out right either way.
//
// What is kept is decided on the slow path, by a rule in each of these files:
//
//	sweep.go     values that nobody has used lately go
//	demand.go    values that nobody asked for are kept only up to a few MiB
//	outsize.go   values far larger than their uses need are replaced
//	estimate.go  both of those, for values whose size the pool is not told
//	budget.go    MaxBytes
//
// Every function that touches a store is marked go:norace; see package race.
package engine

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/proc"
	"github.com/repool/repool/internal/race"
	"github.com/repool/repool/internal/upkeep"
)

const (
	// privateStacks reports whether a P may keep values to itself. If not, all
	// are in the shared lists.
	privateStacks = proc.Exclusive && !check.Enabled

	// Inline reports whether a pool may try the slot and the private stack itself
	// before it calls the store.
	Inline = privateStacks && !race.Enabled
)

// Config says how much a store keeps, and for how long.
type Config struct {
	Slots       bool          // every value is a single non-nil pointer, so it may use a Slot
	OneBin      bool          // it will only ever be given one bin
	Unchecked   bool          // a checked build does not hold values back
	UniformSize int           // the size of every value; 0: they vary
	StackBytes  int           // most bytes in one private stack, unless its P is busy
	SmallSize   int           // values up to this size need no call of Outsized
	MaxBytes    int64         // most bytes in all; 0: no limit
	IdleTimeout time.Duration // negative: values never expire
}

// A Store holds idle values. It must not be copied or move after Init.
//
// Many pools are made, used once and dropped, so Init allocates nothing that such
// a pool does not need.
type Store[T any] struct {
	// Set by Init.
	slots          bool
	beginsYoung    bool
	uniformSize    int
	smallSize      int
	maxStackedSize int // of a value that starts a private stack
	stackBytes     int
	busyStackBytes int
	budget         *budget        // nil without MaxBytes
	quarantine     *quarantine[T] // nil unless the store is checked
	upkeep         upkeep.Member

	// awake is set while sweeps are certain to come. The fast path is opened only
	// then, so a Put that must ask for sweeps always takes the slow path.
	awake  atomic.Bool
	sweeps atomic.Uint32

	// mu guards the next two fields. It is held to give a bin more PerPs, and to
	// visit all of a bin's PerPs.
	mu       sync.Mutex
	lastUsed *Bin[T] // the bins that were ever used, linked from the latest
	young    young[T]

	unasked atomic.Int64 // the part of the allowance that is spent; see demand.go
}

// Init prepares the store.
//
//go:norace
func (s *Store[T]) Init(c Config) {
	s.uniformSize, s.smallSize = c.UniformSize, c.SmallSize
	s.maxStackedSize, s.stackBytes, s.busyStackBytes = c.StackBytes, c.StackBytes, busyFactor*c.StackBytes
	s.slots = Inline && c.Slots && c.MaxBytes == 0 && c.UniformSize <= maxSlotSize
	s.beginsYoung = Inline && c.OneBin && c.MaxBytes == 0
	if c.MaxBytes > 0 {
		s.budget = newBudget(c.MaxBytes)
		// A stack that may hold only a few values is not worth its batch, so under
		// a small budget all values are shared.
		share := c.MaxBytes / int64(8*runtime.GOMAXPROCS(0))
		s.maxStackedSize = int(min(int64(s.maxStackedSize), share/8))
		s.stackBytes = int(min(int64(s.stackBytes), share))
		s.busyStackBytes = int(min(int64(s.busyStackBytes), share))
	}
	if check.Enabled && !c.Unchecked {
		s.quarantine = new(quarantine[T])
	}
	s.upkeep.Init(s, sweepPeriod(c.IdleTimeout))
}

// An Item is an idle value.
type Item[T any] struct {
	Ticket check.Ticket // empty unless the build is checked
	Value  T
	Size   int
}

// Get takes a value from b or, failing that, from one of the other bins.
//
//go:norace
func (s *Store[T]) Get(b *Bin[T], others ...Bin[T]) (it Item[T], ok bool) {
	if it, ok, done := s.getYoung(b); done {
		return it, ok
	}
	s.advanceQuarantine()
	race.Disable()
	if len(others) == 0 || b.mayHave() {
		it, ok = s.take(b, len(others) == 0)
	}
	for i := 0; !ok && i < len(others); i++ {
		if other := &others[i]; other.mayHave() {
			if !s.mayBorrow(b) {
				break
			}
			it, ok = s.take(other, false)
		}
	}
	race.Enable()
	if !ok && len(others) > 0 {
		s.Count(b, Miss)
	}
	return it, ok
}

// Put keeps a value in b, unless nobody asked for it or it would exceed the
// budget.
//
//go:norace
func (s *Store[T]) Put(b *Bin[T], it Item[T]) {
	if Inline {
		if i := proc.Pin(); b.Has(i) {
			p := b.At(i)
			if p.CanFill(it.Size) {
				p.SetSize(it.Size)
				p.Fill(*(*unsafe.Pointer)(unsafe.Pointer(&it.Value)))
				proc.Unpin()
				return
			}
			if cells := p.Cells(); cells != nil && p.CanPush(cells, it.Size) {
				p.Push(cells, it.Value, it.Size)
				proc.Unpin()
				return
			}
		}
		proc.Unpin()
	}
	if s.putYoung(b, it) {
		return
	}
	race.Disable()
	s.finishPut(b, s.enter(b), it, placement{weight: it.Size, stacked: it.Size})
}

// finishPut keeps a value if it can, leaves p and ends the caller's race.Disable.
//
//go:norace
func (s *Store[T]) finishPut(b *Bin[T], p *PerP[T], it Item[T], how placement) {
	kept := s.keep(b, p, it, how)
	b.leave(p)
	if check.Enabled && kept && s.quarantine != nil {
		s.quarantine.add(b, it)
	}
	awake := s.awake.Load()
	race.Enable()
	if kept && !awake {
		race.Apart(s.upkeep.Wake)
	}
	s.advanceQuarantine()
}
