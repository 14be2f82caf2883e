package engine

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"unsafe"
)

// A Local is one P's part of a bin.
type Local[T any] struct {
	Slot

	// in and out count the values that have entered and left the hand, so their
	// difference is what it holds, or held when it expired. Only the local's P
	// writes them, while pinned. Others read them to report statistics.
	in, out counter

	// These are written under mu, and read by the local's P without it.
	hand     Hand    // only the local's P sets it, or looks inside; anyone may take it away
	limit    uintptr // most values in the hand
	credit   int     // most bytes in the hand
	appetite int     // the credit that the last fresh hand asked for

	index int // of the P; never changes

	_ [cacheLine - 112]byte // other Ps use what follows; on 64-bit machines, each part fills a line

	stocked atomic.Bool // shelf != nil; written under mu, read without it

	mu         sync.Mutex // guards the rest
	exchanges  uint32     // hands dealt since the last sweep
	dealt      *batch[T]  // the hand's batch. If hand is nil it is parked, until its P comes by or it expires
	shelf      *batch[T]  // newest first; none is empty
	spare      *batch[T]  // empty batches
	shelved    int        // values on the shelf
	shelfBytes int64
	counts     [events]uint64 // apart from what the counters above count
}

// cacheLine covers the largest line in common use, and pairs of smaller lines
// that are fetched together.
const cacheLine = 128

// A Hand points to the first cell of a batch.
type Hand = unsafe.Pointer

// The fast path is made of the methods below and a [View]. A pool spells out
// the steps between them, because the compiler inlines nothing that holds both
// proc.Pin and proc.Unpin. They call no generic function, since even inlined
// that leaves a check of its dictionary behind.

// Hand returns the hand, or nil. The caller is pinned to the local's P, and
// stays so until it has finished with the hand.
//
//go:norace
func (l *Local[T]) Hand() Hand { return l.hand }

// CanPop reports whether the hand holds a value.
//
//go:norace
func (l *Local[T]) CanPop() bool { return uintptr(l.in-l.out)*unsafe.Sizeof(cell[T]{}) != 0 }

// Pop takes a value from the hand.
//
//go:norace
func (l *Local[T]) Pop(h Hand) (v T, size int) {
	s := (*[2]cell[T])(unsafe.Add(h, uintptr(l.in-l.out)*unsafe.Sizeof(cell[T]{})-unsafe.Sizeof(cell[T]{})))
	l.out.add(1)
	v, s[0].value = s[0].value, v
	return v, s[1].below - s[0].below
}

// HasCell reports whether the hand has room for a value of the store's
// UniformSize.
//
//go:norace
func (l *Local[T]) HasCell() bool { return uintptr(l.in-l.out) < l.limit }

// PushUniform adds a value of the store's UniformSize to the hand.
//
//go:norace
func (l *Local[T]) PushUniform(h Hand, v T) {
	s := (*cell[T])(unsafe.Add(h, uintptr(l.in-l.out)*unsafe.Sizeof(cell[T]{})))
	l.in.add(1)
	s.value = v
}

// CanPush reports whether the hand has room for a value of any size.
//
//go:norace
func (l *Local[T]) CanPush(h Hand, size int) bool {
	n := uintptr(l.in - l.out)
	return n < l.limit && uint((*cell[T])(unsafe.Add(h, n*unsafe.Sizeof(cell[T]{}))).below+size) <= uint(l.credit)
}

// Push adds a value of any size to the hand.
//
//go:norace
func (l *Local[T]) Push(h Hand, v T, size int) {
	s := (*[2]cell[T])(unsafe.Add(h, uintptr(l.in-l.out)*unsafe.Sizeof(cell[T]{})))
	s[1].below = s[0].below + size
	l.in.add(1)
	s[0].value = v
}

// inHand returns the number of values in the hand, or that were in it. If the
// local's P is at work, it may be too high.
//
//go:norace
func (l *Local[T]) inHand() int {
	out := l.out.load()
	return int(l.in.load() - out)
}

// A counter has one writer at a time. A machine word can be read whole without
// an atomic instruction; a 32-bit machine needs one.
type counter uint64

//go:norace
func (c *counter) add(n counter) {
	if bits.UintSize == 64 {
		*c += n
	} else {
		atomic.AddUint64((*uint64)(c), uint64(n))
	}
}

//go:norace
func (c *counter) load() uint64 { return atomic.LoadUint64((*uint64)(c)) }
