// Package watch finds the uses of pooled values after their Put, inside a test
// binary. Nothing imports it: package patch compiles its files into package
// testing, so they may import only what that does, and must avoid its names.
//
// A watched pool reuses nothing. Put marks the memory that the value owns, and
// the marks last until the collector frees that memory. The runtime calls [used]
// before each access to marked memory, on any goroutine. Put also shows the race
// detector a write, which finds a use that came earlier only by luck.
//
// Pools are used before this package is initialized, so its variables have no
// initializers.
package watch

import _ "unsafe" // for go:linkname

// A goroutineState is what the runtime keeps for each goroutine.
type goroutineState struct {
	_      bool
	making uint32 // the time for what is allocated inside a pool's New, or 0
	miss   uint32 // the last Get that returned nothing, in books.gets
	test   uint32 // in books.tests; inherited by new goroutines
}

// A birth is what the runtime keeps for each heap object.
type birth struct {
	time uint32 // the number of Gets before it was allocated, with madeByNew
	get  uint32 // its goroutine's last miss, or the Get that returned it, with the flags below
}

const (
	madeByNew = 1 << 31 // in birth.time: the New of that very Get allocated it

	lentByGet = 1 << 31 // in birth.get: a Get returned it
	lentAgain = 1 << 30 // in birth.get: several did, so New does not make its values
	getFlags  = lentByGet | lentAgain
)

// hideGoroutine keeps all that the goroutine does from the race detector and
// from [used], until showGoroutine. It returns nil, and does nothing, if the
// goroutine is hidden already or must not block.
//
//go:linkname hideGoroutine runtime.poolwatchHide
func hideGoroutine() *goroutineState

//go:linkname showGoroutine runtime.poolwatchShow
func showGoroutine()

// tickClock advances the time of births, and returns it.
//
//go:linkname tickClock runtime.poolwatchTick
func tickClock() uint32

// endNew sets goroutineState.making, on a goroutine that is not hidden.
//
//go:linkname endNew runtime.poolwatchEndNew
func endNew(making uint32)

//go:linkname earlyGetenv runtime.poolwatchGetenv
func earlyGetenv(name string) string

// quickCallers is runtime.Callers by frame pointers.
//
//go:linkname quickCallers runtime.poolwatchCallers
//go:noescape
func quickCallers(pcs []uintptr) int

// birthOf returns the birth of the object around addr, or nil outside the heap.
//
//go:linkname birthOf runtime.poolwatchBirthOf
func birthOf(addr uintptr) *birth

// markAt returns the id on a byte of the heap, or 0.
//
//go:linkname markAt runtime.poolwatchMarkAt
func markAt(addr uintptr) uint32

// markMemory puts an id, of at most mostMarks, on a part of an object. It also
// inverts the first flip bytes, which must hold no pointers.
//
//go:linkname markMemory runtime.poolwatchMark
func markMemory(addr, size uintptr, id uint32, flip uintptr)

const mostMarks = 1<<23 - 1

// restoreMemory undoes the inversion of the marked memory around addr, and with
// unmark the marks too.
//
//go:linkname restoreMemory runtime.poolwatchRestore
func restoreMemory(addr uintptr, unmark bool)

// probeMemory reports whether a write would race with an earlier access. If so,
// the race detector has printed its report.
//
//go:linkname probeMemory runtime.poolwatchProbe
func probeMemory(addr, size uintptr) (raced bool)
