package engine

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"unsafe"
)

// A PerP is one P's part of a bin. On a 64-bit machine it fills 256 bytes, and the
// fast path touches only the first 64.
type PerP[T any] struct {
	Slot

	// stack is the private stack's length in its low byte, and the values popped
	// from it above that. As one word, a push or a pop is one store, and others can
	// read both figures as of one moment. Only the P writes it, while pinned. After
	// a sweep has let go of the stack, it has the length that the stack had.
	stack counter

	// These are written under mu, and read by the P without it.
	cells  Cells  // only the P sets it, or looks inside; anyone may take it away
	limit  uint32 // most values in the private stack
	credit uint32 // most bytes in it

	// Only the P uses these, while pinned. In a portable build mu guards them.
	sizes     *sizeHistory // nil before the first large value
	skipIdle  bool         // see outsize.go
	measuring measuring

	hasShared atomic.Bool // shared != nil; written under mu, read without it

	mu           sync.Mutex // guards the rest
	superseded   bool       // the bin has a longer array of PerPs now
	slotWasFull  bool       // at the last tally
	slotAge      uint8      // sweeps since the slot was last filled or opened
	talliedLen   uint8      // the private stack's length at the last tally
	exchanges    uint32     // private stacks installed since the last sweep
	wantedCredit uint32     // what the last empty private stack asked the budget for
	slotSwept    uint32     // values that sweeps cleared since the last tally, or more: a Take may have won the race
	private      *batch[T]  // the private stack. If cells is nil it is parked, until its P comes by or it expires
	shared       *batch[T]  // newest first; none is empty
	spare        *batch[T]  // empty batches
	sharedLen    int
	sharedBytes  int64
	largestAsked int    // the most bytes in an awaited value that took the slow path since the last sweep
	drains       uint32 // times that the shared list has run out, since its values were last replaced
	counts       counts // up to the last tally
	reportedLent int64  // the part of Gets less Puts that the bin's demand includes

	// These seldom change. They come last since the runtime may shift an array of
	// PerPs by a word, into the cache line of the next P's fast path.
	older *PerP[T] // this P's part of the superseded array, until it has taken that over
	index int      // of the P; never changes
	_     [1]uint64
}

// Cells points to the first cell of a batch.
type Cells = unsafe.Pointer

// maxStackLen is the most that the low byte of PerP.stack can count.
const maxStackLen = 1<<8 - 1

// The fast path is made of the methods below, a [Slot] and a [View]. A pool spells
// out the steps between them, because the compiler inlines nothing that holds both
// proc.Pin and proc.Unpin. They call no generic function, since even inlined that
// leaves a check of its dictionary behind.

// Cells returns the private stack, or nil. The caller is pinned to p's P, and
// stays so until it has finished with the stack.
//
//go:norace
func (p *PerP[T]) Cells() Cells { return p.cells }

// CanPop reports whether the private stack holds a value.
//
//go:norace
func (p *PerP[T]) CanPop() bool { return uint8(p.stack) != 0 }

// Pop takes a value from the private stack.
//
//go:norace
func (p *PerP[T]) Pop(cells Cells) (v T, size int) {
	top := (*[2]cell[T])(unsafe.Add(cells, (uintptr(uint8(p.stack))-1)*unsafe.Sizeof(cell[T]{})))
	p.stack.add(1<<8 - 1)
	v, top[0].value = top[0].value, v
	return v, top[1].below - top[0].below
}

// HasCell reports whether the private stack has room for a value of the store's
// UniformSize.
//
//go:norace
func (p *PerP[T]) HasCell() bool { return uint32(uint8(p.stack)) < p.limit }

// PushUniform adds a value of the store's UniformSize to the private stack.
//
//go:norace
func (p *PerP[T]) PushUniform(cells Cells, v T) {
	free := (*cell[T])(unsafe.Add(cells, uintptr(uint8(p.stack))*unsafe.Sizeof(cell[T]{})))
	p.stack.add(1)
	free.value = v
}

// CanPush reports whether the private stack has room for a value of any size.
//
//go:norace
func (p *PerP[T]) CanPush(cells Cells, size int) bool {
	n := uint8(p.stack)
	return uint32(n) < p.limit && uint((*cell[T])(unsafe.Add(cells, uintptr(n)*unsafe.Sizeof(cell[T]{}))).below+size) <= uint(p.credit)
}

// Push adds a value of any size to the private stack.
//
//go:norace
func (p *PerP[T]) Push(cells Cells, v T, size int) {
	free := (*[2]cell[T])(unsafe.Add(cells, uintptr(uint8(p.stack))*unsafe.Sizeof(cell[T]{})))
	free[1].below = free[0].below + size
	p.stack.add(1)
	free[0].value = v
}

// stackLen returns the number of values that are in the private stack, or were
// when it expired. Anyone may call it.
//
//go:norace
func (p *PerP[T]) stackLen() int { return int(uint8(p.stack.load())) }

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
func (c *counter) set(n counter) { c.add(n - *c) }

//go:norace
func (c *counter) load() uint64 { return atomic.LoadUint64((*uint64)(c)) }
