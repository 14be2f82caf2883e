package engine

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/repool/repool/internal/race"
)

// batchLen is the most values in a hand, and so the most that one P can keep
// from the others.
const batchLen = 32

// A batch is a stack of values that were all put between the same two sweeps.
// Values never move between batches.
type batch[T any] struct {
	items [batchLen]Item[T]

	// Guarded by the lock of the local that has the batch.
	n, bytes int // while on a shelf; a hand's are in its Local
	age      int // sweeps since its values were put
	next     *batch[T]
}

// A Local is one P's part of a bin.
type Local[T any] struct {
	// Only the local's P writes these, while pinned. Others read them to
	// report statistics.
	hits, puts counter // of Pop and Push
	n          int     // values in the hand; they count as expired if it is gone
	room       int     // bytes that the hand may still take

	// hand is written under mu. Only the local's P sets it to a batch, or looks
	// inside that; anyone may take it away.
	hand atomic.Pointer[batch[T]]

	index int // of the P; never changes

	_ [cacheLine - 48]byte // other Ps use what follows

	stocked atomic.Bool // shelf != nil; written under mu, read without it

	mu         sync.Mutex // guards the rest
	credit     int        // room plus the bytes in the hand
	parked     *batch[T]  // the hand after a sweep, until its P comes by or it expires
	shelf      *batch[T]  // newest first; none is empty
	spare      *batch[T]  // empty batches
	shelved    int        // values on the shelf
	shelfBytes int64
	counts     [events]uint64 // all but those of Pop and Push

	_ [8]byte // makes the size a multiple of cacheLine on 64-bit machines
}

// cacheLine covers the largest line in common use, and pairs of smaller lines
// that are fetched together.
const cacheLine = 128

// Pop takes a value from the hand. The caller is pinned to the local's P.
//
//go:norace
func (l *Local[T]) Pop() (it Item[T], ok bool) {
	if b, i := l.hand.Load(), l.n-1; b != nil && uint(i) < batchLen {
		it, b.items[i] = b.items[i], it
		l.n = i
		l.room += it.Size
		l.hits.add()
		return it, true
	}
	return
}

// Push adds a value to the hand, if it fits. The caller is pinned to the
// local's P.
//
//go:norace
func (l *Local[T]) Push(v T, size int) bool {
	if b, i := l.hand.Load(), l.n; b != nil && uint(i) < batchLen && size <= l.room {
		b.items[i] = Item[T]{Value: v, Size: size}
		l.n = i + 1
		l.room -= size
		l.puts.add()
		return true
	}
	return false
}

// A counter has one writer at a time. A machine word can be read whole without
// an atomic instruction; a 32-bit machine needs one.
type counter uint64

//go:norace
func (c *counter) add() {
	if bits.UintSize == 64 {
		*c++
	} else {
		atomic.AddUint64((*uint64)(c), 1)
	}
}

//go:norace
func (c *counter) load() uint64 { return atomic.LoadUint64((*uint64)(c)) }

// given and taken tell the race detector that a value passed through a slot.
// They are called inside race.Disable.

//go:norace
func given[T any](slot *Item[T]) {
	race.Enable()
	race.Release(unsafe.Pointer(slot))
	race.Disable()
}

//go:norace
func taken[T any](slot *Item[T]) {
	race.Enable()
	race.Acquire(unsafe.Pointer(slot))
	race.Disable()
}
